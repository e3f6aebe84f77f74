package repair

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/internal/tune/repair/snapshot"
	"github.com/forge/forge/trial"
)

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
	j.result = Result{Version: 1, Task: o.Task, Check: o.Check, Agent: o.Backend.Name, Strategy: o.Strategy,
		Sandbox: o.Sandbox.String(), Out: o.Out}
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
	if err := j.readSource(ctx); err != nil {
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
	j.result.Before = &before
	if before.Passed() {
		return refuse(CheckPasses, "the check already passes, so it could not show a repair; give a --check that fails because of the bug")
	}
	program := strings.Fields(j.Check)[0]
	if before.Exit == 127 && !strings.ContainsAny(program, "=('\"") {
		if found, err := j.Sandbox.run(ctx, j.work.dir,
			[]string{"sh", "-c", `command -v "$0"`, program}); err != nil || !found.Passed() {
			return cmp.Or(err, refuse(CheckNotRunnable,
				"the sandbox has no %s to run the check with; install it with --setup, or where the sandbox finds it: in the --container-image, or on PATH for a local one", program))
		}
	}
	return j.play(ctx)
}

func (j *job) readSource(ctx context.Context) (err error) {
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
			j.learnSecrets(filepath.Join(j.Repo, left.Path))
		}
	}
	return nil
}

// learnSecrets notes the values in a file of secrets, so that none comes back in a patch.
// One that the staged files hold too, such as "postgres", is no secret.
func (j *job) learnSecrets(path string) {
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
		value = strings.Trim(value, " \t\r\n\"',")
		if !redact.IsSecret(strings.Trim(name, " \""), value) {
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
