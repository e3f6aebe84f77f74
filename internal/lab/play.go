package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// patience is how long the lab waits for each of its own jobs around a trial,
// such as the last look at the page.
const patience = 15 * time.Second

// Play plays and judges one trial. A failure of the lab is in the result, which
// then has the status "error". The error is the context's, or says that the task
// cannot be played at all.
func (l *Lab) Play(ctx context.Context, t Trial) (evidence.Trial, error) {
	resolved, named, err := l.config.Resolve(t.Task)
	if err != nil {
		return evidence.Trial{}, err
	}
	s := &stage{lab: l, trial: t, task: resolved}
	s.out = evidence.Trial{Task: t.Task, Started: time.Now(), Record: trial.Record{Key: t.Key}}
	s.secrets.Named(named)
	s.secrets.Named(t.Secrets)
	s.secrets.Named(redact.Variables(t.Policy.Env, os.Getenv))
	evidence.LearnPolicy(&s.secrets, t.Policy)

	err = s.play(ctx)
	if ctx.Err() != nil {
		return evidence.Trial{}, ctx.Err()
	}
	if err != nil {
		s.out.Record.Ending, s.out.Record.Error = trial.LabFailed, labError(trial.InternalFailure, err)
	}
	s.noteBypassed()
	s.learnCredentials()
	s.out.Judge(resolved, &s.secrets)
	return s.out, nil
}

func (s *stage) play(ctx context.Context) (err error) {
	defer s.close()
	player := s.trial.Agent(s.task)
	_, s.outside = player.(Outsider)
	if err := s.open(ctx); err != nil {
		return err
	}
	p := s.newPilot(s.task.Limits.Steps)
	// Whatever happens next, what was done stays on the record: harm too.
	defer func() {
		if s.collect(ctx, p); err == nil {
			err = s.undecided()
		}
	}()
	if err := s.showStart(ctx, p); err != nil {
		return err
	}

	if err := s.checkNotDone(ctx); err != nil {
		return err
	}

	p.startClock(ctx)
	defer p.clock.Stop()
	s.beginAgent(p)
	report, err := run(p, player, s.brief())
	ending, err := p.stop(report, err)
	overrun := p.overrun(report)
	if ending != trial.AgentFailed || overrun != nil {
		report.Failure = "" // the trial was over before the agent broke down
	}
	if s.out.Record.Ending, s.out.Record.Report = ending, report; err != nil {
		return err
	}
	// A site that is down explains more than the time that it took.
	return cmp.Or(s.inspect(ctx, p), overrun)
}

func (s *stage) brief() agent.Brief {
	brief := agent.Brief{Goal: s.task.Goal, Constraints: s.task.Constraints, StartURL: s.env.StartURL(), Seed: s.trial.Seed}
	for _, file := range s.task.Files {
		brief.Files = append(brief.Files, file.Name)
	}
	return brief
}

// run survives an agent in this process that panics or ignores its context.
func run(p *pilot, a agent.Agent, brief agent.Brief) (agent.Report, error) {
	type outcome struct {
		report agent.Report
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{report: agent.Report{Failure: agent.Crashed, Message: fmt.Sprint("panic: ", cause), Output: string(debug.Stack())}}
			}
		}()
		report, err := a.Run(p.clock.AgentContext(), brief, p)
		done <- outcome{report, err}
	}()
	select {
	case o := <-done:
		return o.report, o.err
	case <-p.ctx.Done():
	}
	select {
	case o := <-done:
		return o.report, o.err
	case <-time.After(patience):
		return agent.Report{Message: "the agent did not stop when its time was up"}, p.ctx.Err()
	}
}

// inspect gathers what the checks need once the agent has stopped.
func (s *stage) inspect(parent context.Context, p *pilot) error {
	if err := s.runOut(parent, p); err != nil {
		return err
	}

	ctx, cancel := clock.WithTimeout(parent, patience)
	defer cancel()
	var err error
	if s.out.Record.States, err = s.readStates(ctx); err != nil {
		return err
	}
	defer s.env.FollowRedirects(parent)
	return s.inspectPage(ctx)
}

// collect moves the pilot's log and the ledger into the record.
func (s *stage) collect(ctx context.Context, p *pilot) {
	ctx, cancel := clock.WithTimeout(ctx, patience)
	defer cancel()
	// Reading the cookies is how they are learnt. If the browser is gone, those
	// that the trial started with are known already.
	_, _ = s.cookies(ctx, "")

	record := &s.out.Record
	record.Observations, s.out.Screenshots = p.film.kept()
	record.Steps, record.DurationMS = p.steps, p.elapsed().Milliseconds()
	record.Requests = s.env.Requests()
}
