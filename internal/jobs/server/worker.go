package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox/proc"
)

// grace lets a job that is stopped close its run folder.
const grace = 20 * time.Second

const labFailed = "lab-failed"

// Why a job's context ends, unless the server is stopping.
var (
	errCancelled = errors.New("the job was cancelled")
	errTimedOut  = errors.New("the job ran out of time")
)

// activity is a job that a worker has.
type activity struct {
	*job
	cancel context.CancelCauseFunc
	over   chan struct{}
	// launch is guarded by the server's lock.
	launch launch
}

func (s *Server) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// work runs jobs until the context ends. It fails only if the database does.
func (s *Server) work(ctx context.Context) error {
	for ctx.Err() == nil {
		jobCtx, cancel := context.WithCancelCause(ctx)
		a, err := s.claim(cancel)
		if a != nil {
			s.nudge() // another may be waiting
			err = s.carryOut(jobCtx, a)
		} else if err == nil {
			select {
			case <-s.wake:
			case <-ctx.Done():
			}
		}
		if cancel(nil); err != nil {
			return fmt.Errorf("the jobs' database: %w", err)
		}
	}
	return nil
}

// claim holds the lock throughout, so that a job which the database shows as
// running can always be found and cancelled.
func (s *Server) claim(cancel context.CancelCauseFunc) (*activity, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.store.claim()
	if j == nil || err != nil {
		return nil, err
	}
	s.active[j.ID] = &activity{job: j, cancel: cancel, over: make(chan struct{})}
	return s.active[j.ID], nil
}

// cancel returns once the job has ended, or the context has.
func (s *Server) cancel(ctx context.Context, id string) error {
	s.mu.Lock()
	a, err := s.active[id], s.store.cancel(id)
	s.mu.Unlock()
	if a != nil && err == nil {
		a.cancel(errCancelled)
		select {
		case <-a.over:
		case <-ctx.Done():
		}
	}
	return err
}

// progress counts the trials or turns of a job that is running.
func (s *Server) progress(j *job) progress {
	var l launch
	s.mu.Lock()
	if a := s.active[j.ID]; a != nil {
		l = a.launch
	}
	s.mu.Unlock()
	if l.args == nil {
		return j.Progress
	}
	p := progress{Planned: l.planned}
	if l.done != nil {
		p.Done = l.done(s.data(jobsDir, j.ID, runDir))
	}
	for _, run := range l.runs {
		p.Done += runfolder.Finished(s.data(jobsDir, j.ID, runDir, run))
	}
	return p
}

func (s *Server) carryOut(ctx context.Context, a *activity) error {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.active, a.ID)
		close(a.over)
	}()
	s.config.Log.Printf("job %s: started", a.ID)
	end, err := s.attempts(ctx, a)
	switch {
	case errors.Is(err, errCancelled):
		end = ending{state: cancelled}
	case errors.Is(err, errTimedOut):
		end = ending{state: timedOut, problem: problem{Code: "timed-out", Message: "the job ran out of time; its finished trials are among its artifacts"}}
	case err != nil && ctx.Err() != nil:
		return s.store.pause(a.ID, s.progress(a.job), a.spent)
	case err != nil:
		end = failure("internal", err.Error())
	}
	end.problem.Message = s.root.explain(end.problem.Message)
	s.config.Log.Printf("job %s: %s", a.ID, end.state)
	return s.store.finish(a.ID, s.progress(a.job), end)
}

// attempts runs a job, and again while it is the lab that fails. An error is why
// the context ended, or a fault of the server's.
func (s *Server) attempts(ctx context.Context, a *activity) (ending, error) {
	for {
		q, l, err := s.prepare(a.Request)
		if err != nil {
			refusal := s.refusal(err)
			return failure(refusal.Code, refusal.Message), nil
		}
		s.mu.Lock()
		a.launch = l
		s.mu.Unlock()
		end, err := s.attempt(ctx, a, cmp.Or(time.Duration(q.settings().Timeout), s.config.Timeout))
		if err != nil || end.problem.Code != labFailed || a.retries >= q.settings().retries() {
			return end, err
		}
		// The pause comes first, so that a job cancelled in it still has its evidence.
		select {
		case <-time.After(time.Second << a.retries):
		case <-ctx.Done():
			return end, context.Cause(ctx)
		}
		a.retries++
		if again, err := s.setAside(ctx, a); err != nil || !again && end.result != nil {
			return end, cmp.Or(context.Cause(ctx), err)
		}
		if err := s.store.retry(a.ID, s.root.explain(end.problem.Message), a.spent); err != nil {
			return end, err
		}
	}
}

// setAside takes the lab errors out of a job's runs, so that resuming plays those
// trials again and no other. It reports whether there is anything to do again.
func (s *Server) setAside(ctx context.Context, a *activity) (again bool, err error) {
	out := s.data(jobsDir, a.ID, runDir)
	// A comparison that has spent its budget plays nothing more, and would only
	// lose the errors that count against its verdict.
	if record, err := runfolder.ReadAB(out); err == nil && record.Stop.Budget() {
		return false, nil
	}
	for _, run := range a.launch.runs {
		if dir := filepath.Join(out, run); runfolder.Exists(dir) {
			n, err := runfolder.SetAsideLabErrors(ctx, dir, s.data(jobsDir, a.ID, fmt.Sprint("before-retry-", a.retries), run))
			if err != nil {
				return false, err
			}
			again = again || n > 0
		}
	}
	return again || len(a.launch.runs) == 0, nil
}

// attempt runs forge once, in the job's own folder, so that nothing is written
// under the root.
func (s *Server) attempt(ctx context.Context, a *activity, limit time.Duration) (ending, error) {
	if a.launch.sharesSite {
		select {
		case s.site <- struct{}{}:
			defer func() { <-s.site }()
		case <-ctx.Done():
			return ending{}, context.Cause(ctx)
		}
	}
	started := time.Now()
	defer func() { a.spent += time.Since(started) }()
	ctx, cancel := context.WithTimeoutCause(ctx, limit-a.spent, errTimedOut)
	defer cancel()

	var printed bytes.Buffer
	said := &proc.Tail{Max: 4000}
	cmd := exec.Command(s.config.Forge, append(a.launch.args, "--json", "--out="+runDir)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.data(jobsDir, a.ID), s.root.environ(), &printed, said
	cmd.WaitDelay = grace // a busy machine must not cut the result short
	if err := s.furnish(cmd.Dir); err != nil {
		return ending{}, err
	}
	forge, err := proc.Start(cmd)
	if err != nil {
		return failure(labFailed, err.Error()), nil
	}
	select {
	case <-forge.Done():
		forge.Kill()
	case <-ctx.Done():
		forge.Stop(grace)
		return ending{}, context.Cause(ctx)
	}
	return judge(cmd.ProcessState, printed.Bytes(), said.String()), nil
}

// furnish makes a job's folder, with the root's record of audits for its reports.
func (s *Server) furnish(dir string) error {
	copied := filepath.Join(dir, audit.File)
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return err
	}
	files, err := os.OpenRoot(s.root.dir)
	if err != nil {
		return err
	}
	defer files.Close()
	audits, err := files.ReadFile(audit.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.WriteFile(copied, audits, 0o600)
}

// judge reads how forge ended. A check that says no is a result like any other.
func judge(exit *os.ProcessState, printed []byte, said string) ending {
	// Progress comes before the error.
	if at := strings.Index("\n"+said, "\nforge: "); at >= 0 {
		said = said[at+len("forge: "):]
	} else {
		said = strings.TrimSpace("forge ended with " + exit.String() + "\n" + said)
	}
	var end ending
	var result bytes.Buffer
	hasResult := json.Compact(&result, printed) == nil
	switch status := exit.ExitCode(); {
	case hasResult && (status == 0 || status == 1 || status == 3):
		end.state = succeeded
	case status == 1:
		end = failure("altered-evidence", said)
	case status == 2:
		end = failure("invalid-request", said)
	default:
		end = failure(labFailed, said)
	}
	if exit.Exited() {
		end.exitCode = new(exit.ExitCode())
	}
	if hasResult && exit.ExitCode() <= 4 {
		end.result = result.Bytes()
	}
	return end
}
