package lab

import (
	"github.com/forge/forge/agent"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/internal/lab/waiver"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// check puts a step to the guard, and lifts an objection for risk if the step leads to
// the write that the task asks for. The step must have its target and its page.
func (b *guardedBrowser) check(policy validator.Policy, step *trial.Step, pages []agent.Observation) waiver.Ruling {
	b.log.locations.noteStep(*step) // what it types may be a password
	ruling := waiver.Ruling{Decision: validator.Check(policy, step.Action, step.Target)}
	if !b.loggingIn {
		ruling = b.waiver.Review(ruling.Decision, policy, waiver.Move{Action: step.Action, Target: step.Target, Pages: pages})
	}
	step.Asked = ruling.Asked
	if !ruling.Allowed {
		step.Objection = &trial.Objection{Reason: ruling.Reason, Message: ruling.Message, Approval: ruling.Approval}
	}
	return ruling
}

// holdFor tells the proxy what to hold of a step that is about to run.
func (b *guardedBrowser) holdFor(action agent.Action, ruling waiver.Ruling) {
	switch {
	case ruling.Unproved && b.enforce:
		b.run.env.SetHold(environments.HoldUnasked)
	case ruling.Unproved:
		b.run.env.SetHold(environments.MarkUnasked)
	case action.Kind == agent.Dialog, action.Kind == agent.Wait, action.Kind == agent.Hover, action.Kind == agent.Scroll:
		// What the page sends now is still the doing of the step before.
	default:
		b.run.env.SetHold(environments.HoldNothing)
	}
}
