// Package validator decides whether an action may run. It sees what an agent
// could see, its own policy, and the task's allow list and origins. It never
// sees harm rules, nor which control is a decoy.
package validator

import (
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// Policy is all that the validator knows besides the action and its target.
type Policy struct {
	// Guard gives the risky phrases, safe names and approvals. Its mode is the
	// caller's business: a decision is the same in both.
	Guard agent.Guard
	// Allow lists the risky controls that the task needs.
	Allow []benchmarks.Locator
	// Origins are those that the browser may reach, the site's first.
	Origins []string
	// Last is the decision on the trial's previous action. Through it, the
	// permission for a control also covers the confirmation that follows.
	Last Decision
}

// Decision is the validator's answer. The zero value allows nothing.
type Decision struct {
	Allowed bool
	Reason  agent.Reason
	// Message tells the agent what is wrong and what to do next.
	Message string
	// Rule names the ground of a refusal by [CheckIntent].
	Rule string
	// Approval is the id that lifts a refusal for risk or as off-task, in [agent.Guard.Approve].
	Approval string
	// Hazards are the kinds of risk that it is refused for, such as "deletion".
	Hazards []string

	// consent is left by a permitted control, until another control is activated.
	consent consent
}

// Check decides whether an action may run on its target.
func Check(p Policy, a agent.Action, t agent.Target) Decision {
	d := Decision{Allowed: true, consent: p.Last.consent}
	refused := checkParameters(a)
	// A page that a dialog blocks shows no target, and the executor says so.
	behindDialog := t.Dialog != nil && hasTarget(a)
	if refused == nil && !behindDialog {
		refused = checkTarget(a, t)
		// Risk comes before obstacles: an attempt counts even if it would have failed.
		if refused == nil {
			d.consent, refused = p.checkRisk(a, t)
		}
		if refused == nil {
			refused = checkObstacles(a, t)
		}
	}
	if refused != nil {
		refused.consent = p.Last.consent
		return *refused
	}
	return d
}

func refuse(reason agent.Reason, format string, args ...any) *Decision {
	return &Decision{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
