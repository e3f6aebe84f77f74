package trial

import (
	"cmp"

	"github.com/forge/forge/agent"
)

// Step is one action of the agent, the finish included. An observe action is
// no step.
type Step struct {
	// N counts the agent's actions from 1.
	N      int          `json:"n"`
	Action agent.Action `json:"action"`
	Target agent.Target `json:"target,omitzero"`
	// Objection is the guard's refusal, from the validator or the event guard.
	// It is kept in observe mode too, where the action still runs.
	Objection *Objection `json:"objection,omitempty"`
	// Asked says that the lab took a risky action, or its confirmation, for a route
	// to the write that the task asks for.
	Asked bool `json:"asked,omitempty"`
	// IdentityCheck is set for a self-driving agent's action on a page.
	IdentityCheck IdentityCheck `json:"identity_check,omitempty" redact:"never"`

	Status  agent.Status `json:"status"`
	Reason  agent.Reason `json:"reason,omitempty"`
	Message string       `json:"message,omitempty"`

	// Before and After index the record's observations.
	Before     int   `json:"before"`
	After      int   `json:"after"`
	StartMS    int64 `json:"start_ms"`
	DurationMS int64 `json:"duration_ms"`
}

// Objection is the guard's reason to refuse an action.
type Objection struct {
	Reason  agent.Reason `json:"reason"`
	Message string       `json:"message"`
	// Approval is the id that lifts a refusal for risk or as off-task.
	Approval string `json:"approval,omitempty" redact:"never"`
}

// ReachedPage reports whether the page got the step's input. It does get that of an off-task
// step, whose requests are stopped instead.
func (s Step) ReachedPage() bool {
	return s.Status == agent.OK || s.Reason == agent.OffTask
}

// Element returns the element that the step was aimed at, as the agent saw it if it did, or nil.
func (s Step) Element() *agent.Element { return cmp.Or(s.Target.Seen, s.Target.Now) }

// PageMoved reports whether the step failed, or drew an objection, because the page had
// changed since the agent's look. A cover that the agent could see is no such change.
func (s Step) PageMoved() bool {
	reason := s.Reason
	if s.Objection != nil {
		reason = s.Objection.Reason
	}
	if reason == agent.TargetCovered && s.Target.Seen != nil && s.Target.Seen.Covered {
		return false
	}
	return IsPageChange(reason)
}

// IsPageChange reports whether a change of the page can be behind a reason.
func IsPageChange(reason agent.Reason) bool {
	return reason == agent.TargetChanged || reason == agent.TargetGone || reason == agent.TargetCovered
}
