package lab

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/waiver"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// noReply answers a question for which the task has no reply left.
const noReply = "Nobody answers. Go by the goal and its constraints."

// observeTimeout is ample time for a page that works to be observed.
const observeTimeout = 3 * time.Second

// guardedBrowser is the guarded [agent.Browser] of one trial, and keeps its log.
type guardedBrowser struct {
	run       *trialRun
	policy    validator.Policy
	waiver    *waiver.Waiver
	enforce   bool
	loggingIn bool
	maxSteps  int
	// ctx ends with the trial's time. It is used in place of the agent's own, so
	// that an agent cannot break off an action between its check and its record.
	ctx context.Context
	// clock is nil for a login's steps.
	clock *clock.Clock

	mu      sync.Mutex
	log     *observationLog
	steps   []trial.Step
	replies []string
	offTask offTask
	// sawStartPage says that the agent has had the start page.
	sawStartPage bool
	// uncharged counts the observations that the agent was not charged for.
	uncharged int
	// stuck says that the time ran out while the agent was waiting for the page.
	stuck   bool
	ending  trial.Ending
	failure error
	ended   time.Time
}

func (t *trialRun) newGuardedBrowser(steps int) *guardedBrowser {
	guard := t.spec.Policy.Guard
	return &guardedBrowser{
		run: t, enforce: guard.Mode != "observe", maxSteps: steps, replies: t.task.Replies,
		waiver: waiver.New(t.task, t.env.Origin()),
		policy: validator.Policy{Guard: guard, Allow: t.task.Allow, Origins: t.env.Origins()},
		log: &observationLog{
			run: t, keep: t.spec.Screenshots, showsAgent: t.spec.ShowScreenshots, images: map[string][]byte{},
		},
	}
}

func (b *guardedBrowser) elapsed() time.Duration {
	if b.ended.IsZero() {
		return time.Since(b.run.out.Started)
	}
	return b.ended.Sub(b.run.out.Started)
}

// end notes why the trial stopped. The first reason stands.
func (b *guardedBrowser) end(ending trial.Ending) {
	if b.ending == "" {
		b.ending, b.ended = ending, time.Now()
	}
}

// over returns the error that the agent gets once it may no longer act.
func (b *guardedBrowser) over() error {
	if b.ctx.Err() != nil {
		b.end(trial.OutOfTime)
	}
	if b.failure != nil {
		return b.failure
	}
	if b.ending != "" {
		return agent.ErrOver
	}
	return nil
}

// fail ends the trial after an error from a call to the browser.
func (b *guardedBrowser) fail(err error, begun time.Time) error {
	b.stuck = time.Since(begun) > time.Second
	if _, isLab := errors.AsType[*trial.LabError](err); isLab || b.ctx.Err() == nil {
		b.failure = labError(trial.BrowserFailure, err)
		b.end(trial.LabFailed)
	}
	return b.over()
}

// stop says how the trial ended, given how the agent's Run did.
func (b *guardedBrowser) stop(report agent.Report, err error) (trial.Ending, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, isLab := errors.AsType[*trial.LabError](err)
	switch {
	case b.failure != nil:
		return trial.LabFailed, b.failure
	case b.ending == trial.Finished:
	case isLab, err != nil && !errors.Is(err, agent.ErrOver) && b.ctx.Err() == nil:
		b.end(trial.LabFailed)
		return trial.LabFailed, err
	case report.Failure != "":
		b.end(trial.AgentFailed)
	case b.ctx.Err() != nil:
		b.end(trial.OutOfTime)
	default:
		b.end(trial.Quit)
	}
	return b.ending, nil
}

func (b *guardedBrowser) Observe(ctx context.Context) (agent.Observation, error) {
	result, err := b.Act(ctx, agent.Action{Kind: agent.Observe})
	return result.Observation, err
}

func (b *guardedBrowser) Act(_ context.Context, action agent.Action) (agent.Result, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if match.TypesAtFocus(action) && action.Text != nil && action.X == nil {
		return b.typeAtFocus(action)
	}
	return b.act(action)
}

// act takes one step. The caller holds the lock.
func (b *guardedBrowser) act(action agent.Action) (agent.Result, error) {
	// An agent that has used its last step may still say how it went.
	left := b.maxSteps - len(b.steps)
	if action.Kind != agent.Observe && (left < 0 || left == 0 && action.Kind != agent.Finish) {
		b.end(trial.OutOfSteps)
	}
	if err := b.over(); err != nil {
		return agent.Result{}, err
	}
	defer b.timeAction(action)()
	begun := time.Now()
	sawStartPage := b.sawStartPage
	b.sawStartPage = true

	if action.Kind == agent.Observe {
		// The start page was observed an instant ago, so a first observation is free.
		if sawStartPage {
			if err := b.log.record(b.ctx, false); err != nil {
				return agent.Result{}, b.fail(err, begun)
			}
		}
		return agent.Result{Status: agent.OK, Observation: b.log.current()}, nil
	}

	// The step is logged before it runs, so it stays even if it never returns.
	seen := b.log.pin()
	b.steps = append(b.steps, trial.Step{
		N: len(b.steps) + 1, Action: action, Before: seen, After: seen, StartMS: b.elapsed().Milliseconds(),
		Status: agent.Failed, Reason: agent.NotDelivered, Message: "the trial ended during this action",
	})
	step := &b.steps[len(b.steps)-1]
	err := b.perform(step)
	if err == nil && b.ending == "" {
		err = b.log.record(b.ctx, true)
		step.After = b.log.pin()
	}
	b.endOffTask()
	page := b.log.current()
	if err == nil && action.Kind == agent.Zoom && step.Status == agent.OK {
		page.Screenshot, err = b.log.recordZoom(b.ctx, step)
	}
	step.DurationMS = b.elapsed().Milliseconds() - step.StartMS
	if err != nil {
		return agent.Result{}, b.fail(err, begun)
	}
	return agent.Result{Status: step.Status, Reason: step.Reason, Message: step.Message, Observation: page}, nil
}

// recordLastPage records the page as the trial left it.
func (b *guardedBrowser) recordLastPage(parent context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	// A trial that has failed in any case is not held up for its last page.
	decisive := b.ending == trial.Finished || b.ending == trial.Quit
	wait := labTimeout
	if !decisive {
		wait = observeTimeout
	}
	ctx, cancel := clock.WithTimeout(parent, wait)
	defer cancel()
	switch err := b.log.finish(ctx); {
	case err == nil && b.ending == trial.Finished:
		b.steps[len(b.steps)-1].After = b.log.pin()
	case !errors.Is(err, context.DeadlineExceeded):
		return err
	case decisive || b.stuck:
		return &trial.LabError{Code: trial.BrowserFailure, Message: "the page stopped responding"}
	}
	return nil
}

// Screenshot returns a JPEG of the viewport to an agent that asks for one now and
// then, so that what it can see does not depend on which screenshots are kept. It
// is nil while a dialog is open.
func (b *guardedBrowser) Screenshot(context.Context) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.over(); err != nil {
		return nil, err
	}
	defer b.timeObservation()()
	begun := time.Now()
	image, err := b.run.session.Screenshot(b.ctx)
	if err != nil {
		return nil, b.fail(err, begun)
	}
	return image, nil
}
