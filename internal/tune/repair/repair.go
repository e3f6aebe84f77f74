// Package repair fixes a copy of a repository in a sandbox. Whoever does the work,
// only the patch counts: it must pass the gates and, replayed in a fresh copy, turn
// the check from failing to passing.
package repair

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/tune/repair/permit"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

// The codes of a result, besides those of the gates and of model providers.
const (
	Repaired = "repaired"

	// With the status Refused.
	TaskRefused      = "task-refused"
	RepoMissing      = "repo-missing"
	RepoUnreadable   = "repo-unreadable"
	RepoTooLarge     = "repo-too-large"
	SetupFailed      = "setup-failed"
	CheckNotRunnable = "check-not-runnable"
	CheckPasses      = "check-already-passes"

	// With the status Failed.
	CheckFails       = "check-still-fails"
	VerifierRejected = "verifier-rejected"
	ApprovalRequired = "approval-required"
	TurnLimit        = "turn-limit"
	BackendFailed    = "backend-failed"

	// With the status Broken.
	SandboxFailed = "sandbox-failed"
	Interrupted   = "interrupted"
)

// The statuses of a result. A repair that is Refused never reached its backend, and
// one that is Broken says nothing about it.
const (
	Passed  = "passed"
	Failed  = "failed"
	Refused = "refused"
	Broken  = "error"
)

// Options describe one repair.
type Options struct {
	Repo, Task string
	// Check and Setup are the user's own shell commands, which no policy judges.
	Check, Setup string
	// Probe, if set, judges a copy in the place of Check, which then only names it.
	Probe func(ctx context.Context, dir string) (Run, error)
	// Scope and Protect are as in [snapshot.Gates].
	Scope, Protect []string
	Approved       []string

	Backend  Backend
	Strategy strategy.Name
	Limits   strategy.Limits
	Sandbox  Sandbox
	// Out is the folder for the artifacts.
	Out string
	// Progress, if set, gets a line for each turn.
	Progress io.Writer
	// Withhold leaves fix.patch unwritten, for a caller that has a gate of its own.
	Withhold bool
}

// Result is result.json.
type Result struct {
	Version  int           `json:"version"`
	Status   string        `json:"status"`
	Code     string        `json:"code"`
	Message  string        `json:"message"`
	Task     string        `json:"task"`
	Check    string        `json:"check"`
	Agent    string        `json:"agent"`
	Strategy strategy.Name `json:"strategy"`
	Sandbox  string        `json:"sandbox"`
	// Commit is the source's, if it has one. Digest covers the staged files, committed or not.
	Commit  string              `json:"source_commit,omitempty"`
	Digest  string              `json:"source_digest,omitempty"`
	LeftOut []snapshot.Omission `json:"left_out,omitempty"`
	// Before is the check on the staged files, and After on the replayed patch.
	Before     *Run                 `json:"before,omitempty"`
	After      *Run                 `json:"after,omitempty"`
	Claimed    bool                 `json:"claimed"`
	Changed    []string             `json:"changed,omitempty"`
	Objections []snapshot.Objection `json:"objections,omitempty"`
	Pending    []Pending            `json:"pending_approvals,omitempty"`
	Turns      int                  `json:"turns"`
	Usage      agent.Usage          `json:"usage"`
	DurationMS int64                `json:"duration_ms"`
	Out        string               `json:"out"`
	// Patch is the path of fix.patch, if it was written.
	Patch string `json:"patch,omitempty"`
	// Diff is the patch if no gate objected, and Patched the files with it.
	Diff    string         `json:"-"`
	Patched snapshot.Files `json:"-"`
}

// Pending is a command that did not run for want of an approval.
type Pending struct {
	ID      string `json:"id"`
	Command string `json:"command"`
}

// refusal ends a repair before its backend is called.
type refusal struct{ code, message string }

func (r *refusal) Error() string { return r.message }

func refuse(code, format string, args ...any) error {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

// Validate reports options with which no repair could start.
func (o Options) Validate() error {
	if o.Repo == "" || strings.TrimSpace(o.Task) == "" || strings.TrimSpace(o.Check) == "" {
		return errors.New("a repair needs --repo DIR, --task TEXT and --check COMMAND")
	}
	for _, pattern := range slices.Concat(o.Scope, o.Protect) {
		if _, err := filepath.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			return fmt.Errorf("%q is not a path or pattern inside the repository", pattern)
		}
	}
	return o.Limits.Check()
}

// Admit refuses a task that is against the policy, and a repository that is missing.
func (o Options) Admit() error {
	if reason := permit.Task(o.Task); reason != "" {
		return refuse(TaskRefused, "the task is refused, because %s", reason)
	}
	if info, err := os.Stat(o.Repo); err != nil || !info.IsDir() {
		return refuse(RepoMissing, "the repository %s does not exist, or is not a folder", o.Repo)
	}
	return nil
}

// ModelBackend is a model with its keys from the environment. The prices are those
// of a million tokens in US dollars, and both 0 if they are unknown.
func ModelBackend(name string, maxCost, inputPrice, outputPrice float64) (Backend, error) {
	config := llm.Config{Model: name, Settings: llm.DefaultSettings(), Getenv: os.Getenv, MaxCost: maxCost}
	if inputPrice != 0 || outputPrice != 0 {
		config.Settings.InputPrice, config.Settings.OutputPrice = &inputPrice, &outputPrice
	}
	model, err := llm.New(config)
	return Backend{Name: name, Secrets: llm.Secrets(config), Model: model}, err
}

// ToolBackend is an outside coding tool. Only one that runs on this machine can be
// looked for beforehand.
func ToolBackend(command []string, local bool) (b Backend, err error) {
	program := command[0]
	b = Backend{Name: filepath.Base(program), Tool: command}
	if !local {
		return b, nil
	}
	if filepath.IsAbs(program) || b.Name == program {
		return b, sandbox.Command{Args: command}.Check()
	}
	if _, missing := os.Stat(program); missing == nil {
		b.Tool[0], err = filepath.Abs(program) // it will run in the copy, not here
	}
	return b, err
}

// DefaultOut names a new folder for the artifacts of a repair.
func DefaultOut(repo string) string {
	name := time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
	return filepath.Join(repairsDir(repo), name)
}

// repairsDir is where artifacts go unasked, which is never in the repository.
func repairsDir(repo string) string {
	here, _ := file.Real(".")
	source, err := file.Real(repo)
	if repo == "" || err != nil || !file.Within(source, here) {
		return filepath.Join(runfolder.WorkDir, "repairs")
	}
	if cache, err := os.UserCacheDir(); err == nil && !file.Within(source, cache) {
		return filepath.Join(cache, "forge", "repairs")
	}
	return filepath.Join(os.TempDir(), fmt.Sprint("forge-repairs-", os.Getuid()))
}

// DefaultLimits are those of a repair that names none.
func DefaultLimits() strategy.Limits {
	return strategy.Limits{MaxTurns: 30, MaxReadTurns: 8, MaxRepairAttempts: 2}
}

// MostTurns is how many turns a repair can take.
func (o Options) MostTurns() int {
	read, work := min(o.Limits.MaxReadTurns, o.Limits.MaxTurns), o.Limits.MaxTurns
	switch o.Strategy {
	case strategy.Plan:
		return read + work
	case strategy.PlanAndVerify:
		return read + (work+read)*(1+o.Limits.MaxRepairAttempts)
	}
	return work
}
