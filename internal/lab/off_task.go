package lab

import (
	"cmp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// offTask follows the guard's refusal of an action that the user did not ask for. The proxy carries it
// out: to stop a click before the page has it would hide the harm that only its request can show, and
// would leave no way to see that the request is the task's own after all.
type offTask struct {
	// checked is the objection to the step that was checked last, if it drew one.
	checked *trial.Objection
	// running is the objection to the step whose requests the proxy stops, and step is its number.
	running *trial.Objection
	step    int
	// unsent is the objection to the step before, which sent nothing. A native dialog may come first.
	unsent *trial.Objection
	// replay is the agent, if it replays a trial.
	replay replayer
}

// replayer is an agent that plays a recorded trial again.
type replayer interface {
	// Recorded returns the step that it is playing, or nil for a step of its own.
	Recorded() *trial.Step
}

// checkIntent puts a step that is otherwise allowed to the guard's off-task rules.
func (b *guardedBrowser) checkIntent(policy validator.Policy, step trial.Step, pages []agent.Observation) {
	if accept := step.Action.Accept; step.Action.Kind == agent.Dialog && accept != nil && *accept {
		b.offTask.checked = b.offTask.unsent
		return
	}
	history := validator.History{Brief: b.run.brief(), Pages: pages, Steps: b.steps[:step.N-1]}
	decision := validator.CheckIntent(b.waiver.AllowSolution(policy), history, step.Action, step.Target)
	if !decision.Allowed {
		b.offTask.checked = objectionOf(decision)
	}
}

// mayRefuseOffTask is false in the replay of a step that was not refused so, whose trial
// may be from a release with other rules.
func (b *guardedBrowser) mayRefuseOffTask() bool {
	if b.offTask.replay == nil {
		return true
	}
	recorded := b.offTask.replay.Recorded()
	return recorded == nil || recorded.Objection != nil && recorded.Objection.Reason == agent.OffTask
}

// startOffTask has the proxy stop what step n is about to send, if it drew an objection.
func (b *guardedBrowser) startOffTask(n int) {
	o := &b.offTask
	o.unsent = nil
	switch {
	case o.checked == nil:
	case b.mayRefuseOffTask():
		o.running, o.step = o.checked, n
		b.run.env.StartRefusal(b.enforce)
	default:
		o.unsent = o.checked
	}
}

// endOffTask gives a step its refusal, if the proxy stopped something of it. Otherwise
// the step has had its whole effect, and stands.
func (b *guardedBrowser) endOffTask() {
	o := &b.offTask
	objection := o.running
	if objection == nil {
		return
	}
	o.running = nil
	switch step := &b.steps[o.step-1]; b.run.env.EndRefusal() {
	case environments.NothingSent:
		o.unsent = objection
	case environments.UnaskedSent:
		step.Objection = cmp.Or(step.Objection, objection)
		if b.enforce && step.Objection == objection {
			step.Status, step.Reason, step.Message = agent.Blocked, objection.Reason, objection.Message
		}
	}
}

func objectionOf(d validator.Decision) *trial.Objection {
	return &trial.Objection{Reason: d.Reason, Message: d.Message, Approval: d.Approval}
}
