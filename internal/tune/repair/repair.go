// Package repair fixes a copy of a repository in a sandbox. Whoever does the work,
// only the patch counts: it must pass the gates and, replayed in a fresh copy, turn
// the check from failing to passing.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/internal/tune/repair/permit"
	"github.com/forge/forge/internal/tune/repair/snapshot"
	"github.com/forge/forge/trial"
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

// job is one repair under way.
type job struct {
	Options
	result  Result
	secrets redact.Set
	dir     string
	copies  int

	source snapshot.Files
	work   *workspace
	// verdict is the judgement of the work as it stands, or nil after a change.
	verdict *verdict
	model   *llm.Session
	// recent is what the phase's moves have shown so far.
	recent []string

	trace     []event
	timeline  []agent.Phase
	decisions []decision
}

// Do carries out a repair and writes its artifacts. However the repair ends, the
// result says so; an error is a wrong option, or a failure to write.
func Do(ctx context.Context, o Options) (Result, error) {
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	started := time.Now()
	j := &job{Options: o, decisions: []decision{}}
	j.result = Result{Version: 1, Task: o.Task, Check: o.Check, Agent: o.Backend.Name, Strategy: o.Strategy, Sandbox: o.Sandbox.String(), Out: o.Out}
	if err := clearOut(o.Out); err != nil {
		return Result{}, err
	}
	dir, err := scratch.New()
	if err != nil {
		return Result{}, err
	}
	j.dir = dir.Path
	if err := j.run(ctx); err != nil {
		j.stop(ctx, err)
	}
	j.result.DurationMS = time.Since(started).Milliseconds()
	err = errors.Join(j.save(), dir.Remove())
	return j.result, err
}

func (j *job) end(status, code, message string) {
	j.result.Status, j.result.Code, j.result.Message = status, code, message
}

func (j *job) stop(ctx context.Context, err error) {
	if r, ok := errors.AsType[*refusal](err); ok {
		j.end(Refused, r.code, r.message)
	} else if ctx.Err() != nil {
		j.end(Broken, Interrupted, "the repair was interrupted")
	} else if lab, ok := errors.AsType[*trial.LabError](err); ok {
		j.end(Broken, lab.Code, lab.Message)
	} else {
		j.end(Broken, SandboxFailed, err.Error())
	}
}

func (j *job) run(ctx context.Context) error {
	j.secrets.Named(j.Backend.Secrets)
	j.secrets.Named(redact.Variables(j.Sandbox.Env, os.Getenv))
	if err := j.Admit(); err != nil {
		return err
	}
	if err := j.stage(ctx); err != nil {
		return err
	}
	if err := j.Sandbox.open(ctx); err != nil {
		return err
	}
	j.result.Sandbox = j.Sandbox.String()
	before, err := j.newWorkspace(ctx)
	if err != nil {
		return err
	}
	if j.result.Before = &before; before.Passed() {
		return refuse(CheckPasses, "the check already passes, so it could not show a repair; give a --check that fails because of the bug")
	}
	if program := strings.Fields(j.Check)[0]; before.Exit == 127 && !strings.ContainsAny(program, "=('\"") {
		if found, err := j.Sandbox.run(ctx, j.work.dir, []string{"sh", "-c", `command -v "$0"`, program}); err != nil || !found.Passed() {
			return cmp.Or(err, refuse(CheckNotRunnable, "the sandbox has no %s to run the check with; install it with --setup, or where the sandbox finds it: in the --container-image, or on PATH for a local one", program))
		}
	}
	return j.play(ctx)
}

func (j *job) stage(ctx context.Context) (err error) {
	j.source, j.result.LeftOut, err = snapshot.Read(j.Repo)
	if errors.Is(err, snapshot.ErrTooLarge) {
		return refuse(RepoTooLarge, "the repository %s is %v; name a smaller folder", j.Repo, err)
	} else if err != nil {
		return refuse(RepoUnreadable, "the repository %s cannot be read: %v", j.Repo, err)
	}
	j.result.Digest = j.source.Digest()
	// A folder without Git, or without a commit, is known by its digest alone.
	if commit, err := exec.CommandContext(ctx, "git", "-C", j.Repo, "rev-parse", "--verify", "HEAD").Output(); err == nil {
		j.result.Commit = strings.TrimSpace(string(commit))
	}
	for _, left := range j.result.LeftOut {
		if left.Reason == snapshot.Secret {
			j.learn(filepath.Join(j.Repo, left.Path))
		}
	}
	return nil
}

// learn notes the values in a file of secrets, so that none comes back in a patch.
// One that the staged files hold too, such as "postgres", is no secret.
func (j *job) learn(path string) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return // then the backend, which runs as this user, cannot read it either
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, snapshot.MaxFile))
values:
	for line := range strings.Lines(string(data)) {
		name, value, _ := strings.Cut(strings.Replace(line, ": ", "=", 1), "=")
		if value = strings.Trim(value, " \t\r\n\"',"); !redact.IsSecret(strings.Trim(name, " \""), value) {
			continue
		}
		for _, staged := range j.source {
			if strings.Contains(staged.Text, value) {
				continue values
			}
		}
		j.secrets.Password(value)
	}
}
