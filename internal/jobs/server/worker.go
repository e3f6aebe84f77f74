package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/forge/forge/internal/runs/runfolder"
)

// grace lets a job that is stopped close its run folder.
const grace = 20 * time.Second

const labFailed = "lab-failed"

// Why a job's context ends, unless the server is stopping.
var (
	errCancelled = errors.New("the job was cancelled")
	errTimedOut  = errors.New("the job ran out of time")
)

// activeJob is a job that a worker has.
type activeJob struct {
	*job
	cancel context.CancelCauseFunc
	over   chan struct{}
	// invocation is guarded by the server's lock.
	invocation invocation
}

func (s *Server) wakeWorker() {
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
			s.wakeWorker() // another may be waiting
			err = s.runJob(jobCtx, a)
		} else if err == nil {
			select {
			case <-s.wake:
			case <-ctx.Done():
			}
		}
		cancel(nil)
		if err != nil {
			return fmt.Errorf("the jobs' database: %w", err)
		}
	}
	return nil
}

// claim holds the lock throughout, so that a job which the database shows as
// running can always be found and cancelled.
func (s *Server) claim(cancel context.CancelCauseFunc) (*activeJob, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.store.claim()
	if j == nil || err != nil {
		return nil, err
	}
	s.active[j.ID] = &activeJob{job: j, cancel: cancel, over: make(chan struct{})}
	return s.active[j.ID], nil
}

// cancel returns once the job has ended, or the context has.
func (s *Server) cancel(ctx context.Context, id string) error {
	s.mu.Lock()
	a := s.active[id]
	err := s.store.cancel(id)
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
	var l invocation
	s.mu.Lock()
	if a := s.active[j.ID]; a != nil {
		l = a.invocation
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

func (s *Server) runJob(ctx context.Context, a *activeJob) error {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.active, a.ID)
		close(a.over)
	}()
	s.config.Log.Printf("job %s: started", a.ID)
	end, err := s.runWithRetries(ctx, a)
	switch {
	case errors.Is(err, errCancelled):
		end = ending{state: cancelled}
	case errors.Is(err, errTimedOut):
		end = ending{state: timedOut, problem: problem{Code: "timed-out",
			Message: "the job ran out of time; its finished trials are among its artifacts"}}
	case err != nil && ctx.Err() != nil:
		return s.store.pause(a.ID, s.progress(a.job), a.spent)
	case err != nil:
		end = failure("internal", err.Error())
	}
	end.problem.Message = s.root.forClient(end.problem.Message)
	s.config.Log.Printf("job %s: %s", a.ID, end.state)
	return s.store.finish(a.ID, s.progress(a.job), end)
}

// runWithRetries runs a job, and again while it is the lab that fails. An error is why
// the context ended, or a fault of the server's.
func (s *Server) runWithRetries(ctx context.Context, a *activeJob) (ending, error) {
	for {
		q, l, err := s.prepare(a.Request)
		if err != nil {
			refusal := s.refusal(err)
			return failure(refusal.Code, refusal.Message), nil
		}
		s.mu.Lock()
		a.invocation = l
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
		if err := s.store.retry(a.ID, s.root.forClient(end.problem.Message), a.spent); err != nil {
			return end, err
		}
	}
}

// setAside takes the lab errors out of a job's runs, so that resuming plays those
// trials again and no other. It reports whether there is anything to do again.
func (s *Server) setAside(ctx context.Context, a *activeJob) (again bool, err error) {
	out := s.data(jobsDir, a.ID, runDir)
	// A comparison that has spent its budget plays nothing more, and would only
	// lose the errors that count against its verdict.
	if record, err := runfolder.ReadAB(out); err == nil && record.Stop.Budget() {
		return false, nil
	}
	for _, run := range a.invocation.runs {
		if dir := filepath.Join(out, run); runfolder.Exists(dir) {
			n, err := runfolder.SetAsideLabErrors(ctx, dir, s.data(jobsDir, a.ID, fmt.Sprint("before-retry-", a.retries), run))
			if err != nil {
				return false, err
			}
			again = again || n > 0
		}
	}
	return again || len(a.invocation.runs) == 0, nil
}
