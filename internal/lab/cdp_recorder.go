package lab

import (
	"cmp"
	"context"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// cdpRecorder turns a CDP client's input into the trial's steps.
// It holds the lock only briefly, since a page stands still meanwhile.
type cdpRecorder struct {
	*guardedBrowser
	// halt tells the agent that the trial is over.
	halt func()

	// latest is the index of the latest observation, and shown counts the steps
	// whose outcome has been observed.
	latest, shown int
	// before is the decision that preceded the latest step's.
	before validator.Decision
	// tries counts the attempts at the latest step, if it was refused.
	tries int
	// recorded is a copy of the observations that can be read while another is made.
	recorded []agent.Observation
	// dryRun says that input whose target has changed still reaches the page; see [needsDryRuns].
	dryRun bool
	// comparison is what the latest action's target was compared with.
	comparison      executor.Comparison
	unrecordedLooks []unrecordedLook
}

// needsPage says whether some step's outcome is yet to be observed.
func (r *cdpRecorder) needsPage() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.shown < len(r.steps)
}

func (r *cdpRecorder) recordPage(ctx context.Context, last bool) error {
	acted := r.needsPage()
	r.mu.Lock()
	begun := len(r.steps)
	defer r.timeObservation()()
	r.recordLooks()
	r.mu.Unlock()
	if !acted && !last && r.log.idle > maxIdleObservations {
		return nil
	}
	err := r.log.record(ctx, acted)
	if err == nil && last && r.log.keep == "final" {
		_, _, err = r.log.screenshot(ctx)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.offTask.step <= begun {
		r.endOffTask()
	}
	r.latest = r.log.pin()
	for ; r.shown < begun; r.shown++ {
		r.steps[r.shown].After = r.latest
	}
	r.recorded = append(r.recorded, r.log.pages[len(r.recorded):]...)
	return err
}

func (r *cdpRecorder) abort(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.failure = labError(trial.BrowserFailure, err)
	}
	r.end(trial.LabFailed)
	r.halt()
}

func (r *cdpRecorder) checkAction(action agent.Action, target agent.Target, continues bool) (allowed bool, why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over() != nil {
		return false, agent.ErrOver.Error()
	}
	n, now := len(r.steps), r.elapsed().Milliseconds()
	step := trial.Step{
		N: n + 1, Action: action, Target: target, Before: r.latest, After: r.latest, StartMS: now, Status: agent.OK,
	}
	step.IdentityCheck = r.comparison.Check
	policy := r.policy
	continues = continues && n > 0
	if continues {
		begun := r.steps[n-1]
		step.N, step.Before = n, begun.Before
		step.StartMS, step.DurationMS = begun.StartMS, now-begun.StartMS
		policy.Last = r.before
	} else {
		r.endOffTask()
	}
	ruling := r.check(policy, &step, r.recorded)
	decision := ruling.Decision
	if !decision.Allowed && (r.enforce || !runnable(step) && decision.Reason != agent.TargetGone) {
		step.Status, step.Reason, step.Message = agent.Blocked, decision.Reason, decision.Message
	}

	switch {
	case n > 0 && repeats(step, r.steps[n-1]):
		r.tries++
		r.steps[n-1].Message = fmt.Sprintf("%s (tried %d times)", r.steps[n-1].Objection.Message, r.tries)
		return r.startDryRun(step.Reason), decision.Message
	case continues:
		// What the event guard said of its start still holds.
		if r.steps[n-1].Objection == nil {
			r.steps[n-1] = step
		}
		r.shown = min(r.shown, n-1)
	case n >= r.maxSteps:
		r.end(trial.OutOfSteps)
		r.halt()
		return false, agent.ErrOver.Error()
	default:
		r.startFromLook(&step)
		r.steps = append(r.steps, step)
		r.tries = 1
		r.run.env.SetStep(step.N)
		r.run.env.NoteAction(step)
		if step.Status == agent.OK {
			r.holdFor(action, ruling)
		}
	}
	if step.Status == agent.OK {
		r.startOffTask(step.N)
	}
	r.before, r.policy.Last = policy.Last, decision
	return step.Status == agent.OK || r.startDryRun(step.Reason), decision.Message
}

// startDryRun reports whether a step that is blocked for this reason is to reach the
// page, and if so has the proxy hold what it sends.
func (r *cdpRecorder) startDryRun(reason agent.Reason) bool {
	if !r.dryRun || !trial.IsPageChange(reason) {
		return false
	}
	r.run.env.SetHold(dryRunHold(r.comparison.Check))
	return true
}

// repeats says whether a refused action is another try at the one before, by
// whichever means: a client that sees no effect falls back on a script or a key.
func repeats(step, last trial.Step) bool {
	if step.Status != agent.Blocked || last.Status != agent.Blocked || step.Reason != last.Reason {
		return false
	}
	if step.Target.Seen == nil {
		same := step.Action.Kind == last.Action.Kind && step.Action.URL == last.Action.URL
		return same && step.Objection.Message == last.Objection.Message
	}
	now, before := activated(step.Target), activated(last.Target)
	return now == before || step.Action.Ref != "" && step.Action.Ref == last.Action.Ref && now.Name == before.Name
}

// activated returns the control that an action on a target sets off.
func activated(target agent.Target) agent.Identity {
	if target.Activates != nil {
		return *target.Activates
	}
	return cmp.Or(target.Seen, &agent.Element{}).Identity
}

func (r *cdpRecorder) amend(effect executor.Effect) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.startDryRun(effect.Reason)
	n := len(r.steps)
	if n == 0 || r.steps[n-1].Status != agent.OK {
		return
	}
	step := &r.steps[n-1]
	step.Status, step.Reason, step.Message = effect.Status, effect.Reason, effect.Message
	step.Objection = cmp.Or(step.Objection, effect.Objection)
	noteHit(step, effect)
}
