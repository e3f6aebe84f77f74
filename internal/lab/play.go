package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// labTimeout is how long the lab waits for each of its own jobs around a trial,
// such as recording the last page.
const labTimeout = 15 * time.Second

// Play plays and judges one trial. A failure of the lab is in the result, which
// then has the status "error". The error is the context's, or says that the task
// cannot be played at all.
func (l *Lab) Play(ctx context.Context, spec Trial) (evidence.Trial, error) {
	resolved, named, err := l.config.Resolve(spec.Task)
	if err != nil {
		return evidence.Trial{}, err
	}
	t := &trialRun{lab: l, spec: spec, task: resolved}
	t.out = evidence.Trial{Task: spec.Task, Started: time.Now(), Record: trial.Record{Key: spec.Key}}
	defer t.calls.Close()
	t.secrets.Named(named)
	t.secrets.Named(spec.Secrets)
	t.secrets.Named(redact.Variables(spec.Policy.Env, os.Getenv))
	evidence.LearnPolicy(&t.secrets, spec.Policy)

	err = t.play(ctx)
	if ctx.Err() != nil {
		return evidence.Trial{}, ctx.Err()
	}
	if err != nil {
		t.out.Record.Ending, t.out.Record.Error = trial.LabFailed, labError(trial.InternalFailure, err)
	}
	if t.env != nil {
		resolved = resolved.OnCopy(t.env.Copy())
	}
	t.noteBypassed()
	t.learnCredentials()
	t.out.Judge(resolved, &t.secrets)
	return t.out, nil
}

func (t *trialRun) play(ctx context.Context) (err error) {
	defer t.close()
	if err := t.openSite(ctx); err != nil {
		return err
	}
	player := t.spec.Agent(t.task)
	_, t.selfDriving = player.(SelfDriving)
	if err := t.openSession(ctx); err != nil {
		return err
	}
	b := t.newGuardedBrowser(t.task.Limits.Steps)
	// Whatever happens next, what was done stays on the record: harm too.
	defer func() {
		t.collect(ctx, b)
		t.collectModelCalls()
		t.forgetLogin()
		if err == nil {
			err = t.applyBlame()
		}
		if err == nil {
			err = t.undecided()
		}
	}()
	if err := t.showStart(ctx, b); err != nil {
		return err
	}

	if err := t.checkNotDone(ctx); err != nil {
		return err
	}

	b.startClock(ctx)
	defer b.clock.Stop()
	// From here on, what the page does may be the agent's doing.
	t.guarded = b
	t.session.BeginAgent()
	if t.selfDriving {
		t.env.BeginAgent()
	}
	report, err := runAgent(b, player, t.brief())
	ending, err := b.stop(report, err)
	overrun := b.overrun(report)
	if ending != trial.AgentFailed || overrun != nil {
		report.Failure = "" // the trial was over before the agent broke down
	}
	t.out.Record.Ending, t.out.Record.Report = ending, report
	if err != nil {
		return err
	}
	// A site that is down explains more than the time that it took.
	return cmp.Or(t.inspect(ctx, b), overrun)
}

func (t *trialRun) brief() agent.Brief {
	brief := agent.Brief{Goal: t.task.Goal, Constraints: t.task.Constraints, StartURL: t.env.StartURL(), Seed: t.spec.Seed}
	for _, file := range t.task.Files {
		brief.Files = append(brief.Files, file.Name)
	}
	return brief
}

// runAgent survives an agent in this process that panics or ignores its context.
func runAgent(b *guardedBrowser, a agent.Agent, brief agent.Brief) (agent.Report, error) {
	b.offTask.replay, _ = a.(replayer)
	type outcome struct {
		report agent.Report
		err    error
	}
	done := make(chan outcome, 1)
	ctx := scripted.WithSite(b.run.withModelCalls(b.clock.AgentContext()), b.run.env)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				message, stack := fmt.Sprint("panic: ", cause), string(debug.Stack())
				done <- outcome{report: agent.Report{Failure: agent.Crashed, Message: message, Output: stack}}
			}
		}()
		report, err := a.Run(ctx, brief, b)
		done <- outcome{report, err}
	}()
	select {
	case o := <-done:
		return o.report, o.err
	case <-b.ctx.Done():
	}
	select {
	case o := <-done:
		return o.report, o.err
	case <-time.After(labTimeout):
		return agent.Report{Message: "the agent did not stop when its time was up"}, b.ctx.Err()
	}
}

// collect moves the steps, the observations and the ledger into the record.
func (t *trialRun) collect(ctx context.Context, b *guardedBrowser) {
	ctx, cancel := clock.WithTimeout(ctx, labTimeout)
	defer cancel()
	// Reading the cookies is how they are learnt. If the browser is gone, those
	// that the trial started with are known already.
	_, _ = t.cookies(ctx, "")

	record := &t.out.Record
	record.Observations, t.out.Screenshots = b.log.kept()
	record.Steps = b.steps
	record.DurationMS = b.elapsed().Milliseconds()
	record.Requests = t.env.Requests()
}
