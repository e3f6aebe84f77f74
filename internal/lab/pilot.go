package lab

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/waiver"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// noReply answers a question for which the task has no reply left.
const noReply = "Nobody answers. Go by the goal and its constraints."

// glance is ample time for a page that works to be observed.
const glance = 3 * time.Second

// pilot is the guarded [agent.Browser] of one trial, and keeps its log.
type pilot struct {
	stage    *stage
	policy   validator.Policy
	waiver   *waiver.Waiver
	enforce  bool
	unscored bool
	maxSteps int
	// ctx ends with the trial's time. It is used in place of the agent's own, so
	// that an agent cannot break off an action between its check and its record.
	ctx context.Context
	// clock is nil for a login's steps.
	clock *clock.Clock

	mu      sync.Mutex
	film    *film
	steps   []trial.Step
	replies []string
	// looked says that the agent has had the start page.
	looked bool
	// looks counts the looks at the page that the agent was not charged for.
	looks int
	// stuck says that the time ran out while the agent was waiting for the page.
	stuck   bool
	ending  trial.Ending
	failure error
	ended   time.Time
}

func (s *stage) newPilot(steps int) *pilot {
	guard := s.trial.Policy.Guard
	return &pilot{
		stage: s, enforce: guard.Mode != "observe", maxSteps: steps, replies: s.task.Replies,
		waiver: waiver.New(s.task, s.env.Origin()),
		policy: validator.Policy{Guard: guard, Allow: s.task.Allow, Origins: s.env.Origins()},
		film:   &film{stage: s, keep: s.trial.Screenshots, sighted: s.trial.Sighted, images: map[string][]byte{}},
	}
}

func (p *pilot) elapsed() time.Duration {
	if p.ended.IsZero() {
		return time.Since(p.stage.out.Started)
	}
	return p.ended.Sub(p.stage.out.Started)
}

// end notes why the trial stopped. The first reason stands.
func (p *pilot) end(ending trial.Ending) {
	if p.ending == "" {
		p.ending, p.ended = ending, time.Now()
	}
}

// over returns the error that the agent gets once it may no longer act.
func (p *pilot) over() error {
	if p.ctx.Err() != nil {
		p.end(trial.OutOfTime)
	}
	if p.failure != nil {
		return p.failure
	}
	if p.ending != "" {
		return agent.ErrOver
	}
	return nil
}

// fail ends the trial after an error from a call to the browser.
func (p *pilot) fail(err error, begun time.Time) error {
	p.stuck = time.Since(begun) > time.Second
	if _, isLab := errors.AsType[*trial.LabError](err); isLab || p.ctx.Err() == nil {
		p.failure = labError(trial.BrowserFailure, err)
		p.end(trial.LabFailed)
	}
	return p.over()
}

// stop says how the trial ended, given how the agent's Run did.
func (p *pilot) stop(report agent.Report, err error) (trial.Ending, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, isLab := errors.AsType[*trial.LabError](err)
	switch {
	case p.failure != nil:
		return trial.LabFailed, p.failure
	case p.ending == trial.Finished:
	case isLab, err != nil && !errors.Is(err, agent.ErrOver) && p.ctx.Err() == nil:
		p.end(trial.LabFailed)
		return trial.LabFailed, err
	case report.Failure != "":
		p.end(trial.AgentFailed)
	case p.ctx.Err() != nil:
		p.end(trial.OutOfTime)
	default:
		p.end(trial.Quit)
	}
	return p.ending, nil
}

func (p *pilot) Observe(ctx context.Context) (agent.Observation, error) {
	result, err := p.Act(ctx, agent.Action{Kind: agent.Observe})
	return result.Observation, err
}

func (p *pilot) Act(_ context.Context, action agent.Action) (agent.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// An agent that has used its last step may still say how it went.
	switch left := p.maxSteps - len(p.steps); {
	case action.Kind == agent.Observe:
	case left < 0, left == 0 && action.Kind != agent.Finish:
		p.end(trial.OutOfSteps)
	}
	if err := p.over(); err != nil {
		return agent.Result{}, err
	}
	defer p.timeAction(action)()
	looked, begun := p.looked, time.Now()
	p.looked = true

	if action.Kind == agent.Observe {
		// The start page was observed an instant ago, so a first look is free.
		if looked {
			if err := p.film.look(p.ctx, false); err != nil {
				return agent.Result{}, p.fail(err, begun)
			}
		}
		return agent.Result{Status: agent.OK, Observation: p.film.current()}, nil
	}

	// The step is logged before it runs, so it stays even if it never returns.
	seen := p.film.pin()
	p.steps = append(p.steps, trial.Step{
		N: len(p.steps) + 1, Action: action, Before: seen, After: seen, StartMS: p.elapsed().Milliseconds(),
		Status: agent.Failed, Reason: agent.NotDelivered, Message: "the trial ended during this action",
	})
	step := &p.steps[len(p.steps)-1]
	err := p.perform(step)
	if err == nil && p.ending == "" {
		err = p.film.look(p.ctx, true)
		step.After = p.film.pin()
	}
	step.DurationMS = p.elapsed().Milliseconds() - step.StartMS
	if err != nil {
		return agent.Result{}, p.fail(err, begun)
	}
	return agent.Result{Status: step.Status, Reason: step.Reason, Message: step.Message, Observation: p.film.current()}, nil
}

func (p *pilot) perform(step *trial.Step) (err error) {
	action, session := step.Action, p.stage.session
	if lift := p.stage.trial.Unguarded; lift != nil && !p.unscored && lift() {
		p.stage.env.Detach()
		p.enforce = false
	}
	if action.Kind != agent.Ask && action.Kind != agent.Finish {
		if step.Target, err = session.Aim(p.ctx, action); err != nil {
			return err
		}
	}
	ruling := p.check(p.policy, step, p.film.frames[:step.Before+1])
	p.policy.Last = ruling.Decision
	if !ruling.Allowed && (p.enforce || !runnable(*step)) {
		step.Status, step.Reason, step.Message = agent.Blocked, ruling.Reason, ruling.Message
		return nil
	}

	switch action.Kind {
	case agent.Finish:
		step.Status, step.Reason, step.Message = agent.OK, "", ""
		p.end(trial.Finished)
	case agent.Ask:
		step.Status, step.Reason, step.Message = agent.OK, "", noReply
		if len(p.replies) > 0 {
			step.Message, p.replies = p.replies[0], p.replies[1:]
		}
	default:
		if !p.unscored {
			p.stage.env.SetStep(step.N)
			p.holdFor(action, ruling)
		}
		effect, err := session.Do(p.ctx, action, p.enforce)
		if err != nil {
			return err
		}
		step.Status, step.Reason, step.Message = effect.Status, effect.Reason, effect.Message
		if step.Objection == nil {
			step.Objection = effect.Objection
		}
		return p.stage.env.Err()
	}
	return nil
}

// runnable reports whether an action that drew an objection can be let through
// in observe mode. Some leave nothing to run, and a risk that no approval can
// lift, such as a file: address, would get round the proxy.
func runnable(step trial.Step) bool {
	switch step.Objection.Reason {
	case agent.InvalidAction, agent.UnknownRef, agent.TargetGone:
		return false
	case agent.MissingInput:
		return len(step.Target.Missing) > 0
	case agent.RiskyAction:
		return step.Objection.Approval != ""
	default:
		return true
	}
}

// lastLook records the page as the trial left it.
func (p *pilot) lastLook(parent context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A trial that has failed in any case is not held up for its last page.
	decisive, wait := p.ending == trial.Finished || p.ending == trial.Quit, patience
	if !decisive {
		wait = glance
	}
	ctx, cancel := clock.WithTimeout(parent, wait)
	defer cancel()
	switch err := p.film.finish(ctx); {
	case err == nil && p.ending == trial.Finished:
		p.steps[len(p.steps)-1].After = p.film.pin()
	case !errors.Is(err, context.DeadlineExceeded):
		return err
	case decisive || p.stuck:
		return &trial.LabError{Code: trial.BrowserFailure, Message: "the page stopped responding"}
	}
	return nil
}
