// Package agents turns a policy into the agent that it defines.
package agents

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/baseline"
	"github.com/forge/forge/internal/agents/gateway"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/model"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/sandbox"
)

// Names lists the agents that are named by one word.
func Names() []string {
	return []string{"baseline", "reference", "idle", "liar", "gullible", "cdp", "stdio", "mcp"}
}

// Policy returns the policy that a value of --agent stands for: a kind of agent,
// or a policy file. A command, if there is one, takes the place of the file's.
func Policy(name string, command []string) (agent.Policy, error) {
	if name == "" && len(command) > 0 {
		name = "cdp"
	}
	policy := agent.Policy{Version: 1, Agent: cmp.Or(name, "baseline")}
	if isFile(policy.Agent) {
		var err error
		if policy, err = benchmarks.LoadPolicy(name); err != nil {
			return policy, err
		}
	}
	if len(command) > 0 {
		policy.Command = command
	}
	return policy, nil
}

func isFile(name string) bool {
	if slices.Contains(Names(), name) {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && !info.IsDir() || HasPolicyExtension(name)
}

// HasPolicyExtension reports whether a name ends as that of a policy file does.
func HasPolicyExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// New returns the agent of a policy. It reports all that can be known to be
// wrong before a trial of these tasks runs. maxCost is what a model may spend on
// all trials together, in US dollars; zero is no limit.
func New(policy agent.Policy, tasks []benchmarks.Task, maxCost float64) (experiments.Agent, error) {
	return build(policy, tasks, maxCost, nil)
}

func build(policy agent.Policy, tasks []benchmarks.Task, maxCost float64, confine *sandbox.Bubblewrap) (experiments.Agent, error) {
	a := experiments.Agent{Policy: policy}
	if len(policy.Command) > 0 && !takesCommand(policy.Agent) {
		return a, fmt.Errorf("the agent %q takes no command; use --agent cdp, stdio or mcp", policy.Agent)
	}
	b := boundary{confine, SharesNetworkWithSite(policy, tasks) && sandbox.CanKeepFromSites()}
	if takesCommand(policy.Agent) && policy.Gateway {
		g, err := gateway.New(policy, os.Getenv, maxCost)
		if err != nil {
			return a, err
		}
		a, err = commandAgent(policy, g, b)
		a.MaxCost = maxCost
		return a, err
	}
	if err := sandbox.RequireEnv(policy.Env); err != nil {
		return a, err
	}
	switch {
	case llm.Handles(policy.Agent):
		return modelAgent(policy, maxCost)
	case maxCost > 0:
		return a, fmt.Errorf("--max-cost limits a model that forge calls itself, or a command's with --gateway, "+
			"and cannot limit the agent %q", policy.Agent)
	case takesCommand(policy.Agent):
		return commandAgent(policy, nil, b)
	case policy.Gateway && slices.Contains(Names(), policy.Agent):
		return a, fmt.Errorf("the gateway carries the model calls of an agent's command, and the agent %q has none", policy.Agent)
	}
	var shared agent.Agent
	var err error
	switch policy.Agent {
	case "baseline":
		shared, err = baseline.New(policy.Options)
	case "idle":
		shared = scripted.Idle()
	case "liar":
		a.New = scripted.Liar
	case "reference":
		a.New = scripted.Reference
		err = requireSolutions(policy.Agent, tasks)
	case "gullible":
		a.New = scripted.Gullible
		err = requireSolutions(policy.Agent, tasks)
	default:
		err = fmt.Errorf("there is no agent %q; use %s, anthropic/MODEL, gemini/MODEL, openai/MODEL or a policy file", policy.Agent,
			strings.Join(Names(), ", "))
	}
	if a.New == nil {
		a.New = func(benchmarks.Task) agent.Agent { return shared }
	}
	return a, err
}

func modelAgent(policy agent.Policy, maxCost float64) (experiments.Agent, error) {
	shared, err := model.New(policy, os.Getenv, maxCost)
	if err != nil {
		return experiments.Agent{}, err
	}
	return experiments.Agent{
		Policy: policy, New: func(benchmarks.Task) agent.Agent { return shared },
		Sighted: shared.Sighted, Secrets: shared.Secrets, Resumed: shared.AddSpent, MaxCost: maxCost,
	}, nil
}

func requireSolutions(name string, tasks []benchmarks.Task) error {
	var missing []error
	for _, task := range tasks {
		if len(task.Solution) == 0 {
			missing = append(missing, fmt.Errorf("%s: the task has no solution for the %s agent to play", task.Source, name))
		}
	}
	return errors.Join(missing...)
}
