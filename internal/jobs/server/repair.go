package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/tune/repair"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

type repairRequest struct {
	common
	Repo     string   `json:"repo" jsonschema:"a folder under the root"`
	Task     string   `json:"task" jsonschema:"what is wrong"`
	Check    string   `json:"check_file" jsonschema:"a file under the root, with the shell command that fails now and passes once it is repaired; needs forge serve --trust"`
	Agent    string   `json:"agent" jsonschema:"anthropic/MODEL, gemini/MODEL or openai/MODEL"`
	Setup    string   `json:"setup_file,omitempty" jsonschema:"a file under the root, with the shell command that prepares each copy"`
	Strategy string   `json:"strategy,omitempty" jsonschema:"direct, plan or plan-and-verify"`
	Sandbox  string   `json:"sandbox,omitempty" jsonschema:"container, the default, or local"`
	Image    string   `json:"container_image,omitempty" jsonschema:"an image that the server's engine holds"`
	Network  bool     `json:"allow_sandbox_network,omitempty" jsonschema:"give the container a network"`
	Scope    []string `json:"scope,omitempty" jsonschema:"the only files, folders or patterns that may change"`
	Approve  []string `json:"approve_command_ids,omitempty" jsonschema:"ids of commands that may run"`
	MaxTurns *int     `json:"max_turns,omitempty" jsonschema:"turns for the executor, and for each repairer"`
	Attempts *int     `json:"max_repair_attempts,omitempty" jsonschema:"how often work that the verifier turns down is redone"`
	MaxCost  float64  `json:"max_cost,omitempty" jsonschema:"what the model may spend, in US dollars; needs the prices"`
	Input    float64  `json:"input_price,omitempty" jsonschema:"US dollars for a million tokens to the model"`
	Output   float64  `json:"output_price,omitempty" jsonschema:"US dollars for a million tokens from the model"`
}

func (q *repairRequest) prepare(r *root) (invocation, error) {
	name, err := strategy.Parse(q.Strategy)
	switch {
	case err != nil:
		return invocation{}, err
	case q.Repo == "" || q.Task == "" || q.Check == "" || !llm.Handles(q.Agent):
		return invocation{}, errors.New(`a job of the kind repair needs "repo", "task", "check_file", and a model as "agent"`)
	case q.Sandbox != "" && q.Sandbox != "container" && q.Sandbox != "local":
		return invocation{}, errors.New(`"sandbox" must be container or local`)
	case min(q.MaxCost, q.Input, q.Output) < 0, q.MaxCost > 0 && min(q.Input, q.Output) == 0:
		return invocation{}, errors.New(`"max_cost" needs "input_price" and "output_price", and none can be negative`)
	}
	check, err := r.commandIn(q.Check)
	if err != nil {
		return invocation{}, err
	}
	setup, err := r.commandIn(q.Setup)
	if err != nil {
		return invocation{}, err
	}
	limits := repair.DefaultLimits()
	limits.MaxTurns = *cmp.Or(q.MaxTurns, &limits.MaxTurns)
	limits.MaxRepairAttempts = *cmp.Or(q.Attempts, &limits.MaxRepairAttempts)
	limits.MaxReadTurns = min(limits.MaxReadTurns, limits.MaxTurns)
	o := repair.Options{Task: q.Task, Check: check, Scope: q.Scope, Strategy: name, Limits: limits}
	if o.Repo, err = r.path(q.Repo); err != nil {
		return invocation{}, err
	}
	for _, own := range r.private {
		if real, err := r.resolveInside(o.Repo); err != nil || file.Within(real, own) && !isLeftOut(real, own) {
			return invocation{}, refuse("outside-root", "%s holds the server's own files, so it cannot be repaired", q.Repo)
		}
	}
	if err := errors.Join(o.Validate(), o.Admit()); err != nil {
		return invocation{}, err
	}
	if _, err := llm.New(llm.Config{Model: q.Agent, Settings: llm.DefaultSettings(), Getenv: os.Getenv}); err != nil {
		return invocation{}, err
	}
	args := append([]string{"repair", "--overwrite"}, flags(map[string]any{
		"repo": o.Repo, "task": q.Task, "check": check, "agent": q.Agent, "setup": setup, "strategy": q.Strategy,
		"sandbox": q.Sandbox, "container-image": q.Image, "allow-sandbox-network": q.Network, "scope": strings.Join(q.Scope, ","),
		"approve-command-id": strings.Join(q.Approve, ","), "max-turns": q.MaxTurns, "max-repair-attempts": q.Attempts,
		"max-cost":    q.MaxCost,
		"input-price": q.Input, "output-price": q.Output,
	})...)
	return invocation{args: args, planned: o.MostTurns(), done: repair.Turns}, nil
}

const maxCommandBytes = 64 << 10

// commandIn returns the shell command that a file holds, or none for no file.
func (r *root) commandIn(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	path, err := r.path(name)
	if err == nil {
		err = r.checkCommand(name, []string{path})
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxCommandBytes {
		return "", fmt.Errorf("%s must be a file of at most %d KiB that holds a shell command", name, maxCommandBytes>>10)
	}
	data, err := os.ReadFile(path)
	return strings.TrimSpace(string(file.Normalize(data))), err
}

// isLeftOut reports whether staging a repository leaves out a path below it.
func isLeftOut(repo, path string) bool {
	below := strings.Split(strings.TrimPrefix(path, repo), string(filepath.Separator))
	return slices.ContainsFunc(below, func(name string) bool { return snapshot.ByName(name) != "" })
}
