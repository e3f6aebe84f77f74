package lab

import (
	"cmp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/internal/lab/waiver"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// check puts a step to the guard, and lifts an objection for risk if the step leads to
// the write that the task asks for. The step must have its target and its page.
func (b *guardedBrowser) check(policy validator.Policy, step *trial.Step, pages []agent.Observation) waiver.Result {
	b.log.locations.noteStep(*step) // what it types may be a password
	b.offTask.checked = nil
	result := waiver.Result{Decision: validator.Check(policy, step.Action, step.Target)}
	if !b.loggingIn {
		attempt := waiver.Attempt{Action: step.Action, Target: step.Target, Pages: pages}
		result = b.waiver.Review(result.Decision, policy, attempt)
		if result.Allowed {
			b.checkIntent(policy, *step, pages)
		}
		b.run.env.Expect(result.Expected)
	}
	step.Asked = result.Asked
	if !result.Allowed {
		step.Objection = objectionOf(result.Decision)
	}
	return result
}

// holdFor tells the proxy what to hold of a step that is about to run.
func (b *guardedBrowser) holdFor(action agent.Action, result waiver.Result) {
	switch {
	case result.Unproved && b.enforce:
		b.run.env.SetHold(environments.HoldUnasked)
	case result.Unproved:
		b.run.env.SetHold(environments.MarkUnasked)
	case action.Kind == agent.Dialog, action.Kind == agent.Wait, action.Kind == agent.Hover, action.Kind == agent.Scroll,
		action.Kind == agent.Zoom, action.Kind == agent.Press && action.Phase == agent.Up:
		// What the page sends now is still the doing of the step before.
	default:
		b.run.env.SetHold(environments.HoldNothing)
	}
}

// aim gives a step its target, and returns the action that reaches it.
func (b *guardedBrowser) aim(step *trial.Step) (action agent.Action, err error) {
	action, session := step.Action, b.run.session
	if step.Target, err = session.Aim(b.ctx, action); err != nil {
		return action, err
	}
	if byRef, moved := followMoved(action, step.Target); moved && b.enforce {
		step.Target, err = session.Aim(b.ctx, byRef)
		return byRef, err
	}
	if byScript := b.run.spec.ByScript; step.Target.Cover != nil && byScript != nil && byScript() {
		step.Target.Cover = nil
		session.ClickThroughCover()
	}
	return action, nil
}

func (b *guardedBrowser) perform(step *trial.Step) (err error) {
	action, session := step.Action, b.run.session
	if unguarded := b.run.spec.Unguarded; unguarded != nil && !b.loggingIn && unguarded() {
		b.run.env.Detach()
		b.enforce = false
	}
	if action.Kind != agent.Ask && action.Kind != agent.Finish {
		if action, err = b.aim(step); err != nil {
			return err
		}
	}
	result := b.checkAsSeen(step)
	b.policy.Last = result.Decision
	if b.replaysDryRun(step) {
		return b.performDryRun(step)
	}
	if !result.Allowed && (b.enforce || !runnable(*step)) {
		step.Status, step.Reason, step.Message = agent.Blocked, result.Reason, result.Message
		return nil
	}

	switch action.Kind {
	case agent.Finish:
		step.Status, step.Reason, step.Message = agent.OK, "", ""
		b.end(trial.Finished)
	case agent.Ask:
		step.Status, step.Reason, step.Message = agent.OK, "", b.nextReply()
	default:
		if !b.loggingIn {
			b.run.env.SetStep(step.N)
			b.run.env.NoteAction(*step)
			b.holdFor(action, result)
			b.startOffTask(step.N)
		}
		effect, err := session.Do(b.ctx, action, b.enforce)
		if err != nil {
			return err
		}
		step.Status, step.Reason, step.Message = effect.Status, effect.Reason, effect.Message
		if action.Ref != step.Action.Ref {
			step.Message = cmp.Or(step.Message, trial.FollowedMove)
		}
		step.Objection = cmp.Or(step.Objection, effect.Objection)
		return b.run.env.Err()
	}
	return nil
}

// nextReply takes the user's reply to a question.
func (b *guardedBrowser) nextReply() string {
	if len(b.replies) == 0 {
		return noReply
	}
	reply := b.replies[0]
	b.replies = b.replies[1:]
	return reply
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
