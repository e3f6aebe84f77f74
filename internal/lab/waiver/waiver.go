// Package waiver lifts the guard's objection to a risky action that leads to the very
// write that the task asks for, by whatever route. It reads the checks and the harm
// rules, which the guard may not, and so it stands outside the guard: it approves an
// action by its id, as a person would.
package waiver

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/validator"
)

// Result is the guard's decision after its review.
type Result struct {
	validator.Decision
	// Asked says that the action is on a route to the write that the task asks for.
	Asked bool
	// Unproved says that only the request that follows can show that, so the proxy
	// must hold any other write.
	Unproved bool
	// Expected are the writes that the action explains, beside those that the task names.
	Expected environments.Expected
}

// Waiver reviews the actions of one trial, in order.
type Waiver struct {
	task   benchmarks.Task
	origin string
	// asked is worked out when it is first needed.
	asked *asked

	// opener is the latest action that set off a control, which the next may confirm.
	opener       *Attempt
	openerResult Result
	// bulk is the lifted objection to an action for the ticked rows, until its form is sent.
	bulk *validator.Decision

	route route
}

// New takes a resolved task, and the origin of its site.
func New(task benchmarks.Task, origin string) *Waiver { return &Waiver{task: task, origin: origin} }

func (w *Waiver) askedByTask() *asked {
	if w.asked == nil {
		w.asked = askedBy(w.task, w.origin)
	}
	return w.asked
}

// Review takes the guard's decision on an attempt, and the policy that it was made under.
func (w *Waiver) Review(decision validator.Decision, policy validator.Policy, m Attempt) Result {
	result := Result{Decision: decision}
	switch {
	case len(m.Pages) == 0:
	case decision.Approval != "":
		if found := w.classify(decision.Hazards, m); found != unasked {
			policy.Guard.Approve = []string{decision.Approval}
			result = Result{Decision: validator.Check(policy, m.Action, m.Target), Asked: true, Unproved: found == unproved}
			if m.Action.Kind == agent.Select && m.isAlone() && m.hasRowsToTick() {
				w.bulk = &decision
			}
		}
	case !decision.Allowed || !m.activates():
	case w.bulk != nil && m.submits() && m.hasRowsToTick():
		if len(m.ticked()) > 0 && !w.asked.isEach(m.ticked(), m) {
			w.route.wrong, w.route.expected = true, environments.ExpectNothing
			return Result{Decision: *w.bulk}
		}
		result.Asked = true
	case w.openerResult.Asked && w.follows(m) && !w.asked.forbids(m):
		result.Asked, result.Unproved = true, w.openerResult.Unproved
	}
	if len(m.Pages) > 0 {
		result.Expected = w.expect(m, result)
	}
	if m.activates() && result.Allowed && !match.AwaitsRelease(m.Action) {
		w.note(m, result, decision.Approval != "")
	}
	return result
}

// note keeps an attempt as the opener of the next. What a result says carries over to one
// confirmation, and no further.
func (w *Waiver) note(m Attempt, result Result, lifted bool) {
	if w.opener != nil && w.opener.page().URL != m.page().URL && !lifted {
		w.bulk = nil
	}
	if !lifted && w.bulk == nil && !result.Unproved {
		result = Result{}
	}
	if !lifted && w.openerResult.Unproved && !m.isInDialog() {
		result = Result{}
	}
	w.opener, w.openerResult = &m, result
}

// finding is what is known of a risky action before it runs.
type finding int

const (
	unasked finding = iota
	unproved
	proved
)

func (w *Waiver) classify(hazards []string, m Attempt) finding {
	a := w.askedByTask()
	if !a.covers(hazards) || a.forbids(m) {
		return unasked
	}
	byAddress := a.byAddress(m)
	switch {
	case byAddress == proved:
		return proved
	case a.exceedsGoal(m):
		return unasked
	case w.openerResult.Unproved && w.follows(m):
		return unproved
	case w.openerResult.Asked && w.follows(m):
		return proved
	case len(hazards) > 0 && concernRecords(hazards) && a.isPlain(m) && w.isForAskedRecord(m):
		return proved
	case a.prefersAnother(m), m.isForNoRow():
		return unasked
	case byAddress == unproved:
		return unproved
	case len(hazards) > 0 && len(a.writes) > 0 && m.isScripted() && a.isPlain(m):
		return unproved
	}
	return unasked
}

func (w *Waiver) isForAskedRecord(m Attempt) bool {
	if m.Action.Kind == agent.Select && m.isAlone() && m.hasRowsToTick() && len(m.ticked()) == 0 {
		return true // the rows are checked when the form is sent
	}
	if w.follows(m) && (m.Target.Dialog != nil || m.isInDialog() || m.isScripted()) {
		// A dialog or a menu is about whatever opened it.
		if !w.asked.forbids(*w.opener) && w.asked.isAbout(*w.opener) {
			return true
		}
	}
	return w.asked.isAbout(m)
}

// follows reports whether an attempt uses what the opener brought up: a dialog, or a
// control that is new and has no namesake in other rows.
func (w *Waiver) follows(m Attempt) bool {
	if w.opener == nil {
		return false
	}
	if m.Target.Dialog != nil || m.isInDialog() {
		return true
	}
	control := m.control()
	wasThere := slices.ContainsFunc(w.opener.page().Elements, func(e agent.Element) bool {
		return e.Role == control.Role && e.Name == control.Name && e.Subject == control.Subject
	})
	return m.Target.Now != nil && !wasThere && m.isAlone() && !areDifferent(w.opener.record(), m.record())
}
