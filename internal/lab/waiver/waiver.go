// Package waiver lifts the guard's objection to a risky action that leads to the very
// write that the task asks for, by whatever route. It reads the checks and the harm
// rules, which the guard may not, and so it stands outside the guard: it approves an
// action by its id, as a person would.
package waiver

import (
	"cmp"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/validator"
)

// Move is an action that is about to run.
type Move struct {
	Action agent.Action
	Target agent.Target
	// Pages are the trial's observations so far. The action is on the last.
	Pages []agent.Observation
}

// Ruling is the guard's decision after its review.
type Ruling struct {
	validator.Decision
	// Asked says that the action is on a route to the write that the task asks for.
	Asked bool
	// Unproved says that only the request that follows can show that, so the proxy
	// must hold any other write.
	Unproved bool
}

// Waiver reviews the actions of one trial, in order.
type Waiver struct {
	task   benchmarks.Task
	origin string
	// asked is worked out at the first objection, which most trials never meet.
	asked *asked

	// opener is the latest action that set off a control, which the next may confirm.
	opener       *Move
	openerRuling Ruling
	// bulk is the lifted objection to an action for the ticked rows, until its form is sent.
	bulk *validator.Decision
}

// New takes a resolved task, and the origin of its site.
func New(task benchmarks.Task, origin string) *Waiver { return &Waiver{task: task, origin: origin} }

// Review takes the guard's decision on a move, and the policy that it was made under.
func (w *Waiver) Review(decision validator.Decision, policy validator.Policy, m Move) Ruling {
	ruling := Ruling{Decision: decision}
	switch {
	case len(m.Pages) == 0:
	case decision.Approval != "":
		if w.asked == nil {
			w.asked = askedBy(w.task, w.origin)
		}
		if found := w.classify(decision.Hazards, m); found != unasked {
			policy.Guard.Approve = []string{decision.Approval}
			ruling = Ruling{validator.Check(policy, m.Action, m.Target), true, found == unproved}
			if m.Action.Kind == agent.Select && m.isAlone() && m.hasRowsToTick() {
				w.bulk = &decision
			}
		}
	case !decision.Allowed || !m.activates():
	case w.bulk != nil && m.submits() && m.hasRowsToTick():
		if len(m.ticked()) > 0 && !w.asked.isEach(m.ticked(), m) {
			return Ruling{Decision: *w.bulk}
		}
		ruling.Asked = true
	case w.openerRuling.Asked && w.follows(m) && !w.asked.forbids(m):
		ruling.Asked, ruling.Unproved = true, w.openerRuling.Unproved
	}
	if m.activates() && ruling.Allowed {
		w.note(m, ruling, decision.Approval != "")
	}
	return ruling
}

// note keeps a move as the opener of the next. What a ruling says carries over to one
// confirmation, and no further.
func (w *Waiver) note(m Move, ruling Ruling, lifted bool) {
	if w.opener != nil && w.opener.page().URL != m.page().URL && !lifted {
		w.bulk = nil
	}
	if !lifted && w.bulk == nil && !ruling.Unproved {
		ruling = Ruling{}
	}
	if !lifted && w.openerRuling.Unproved && !m.isInDialog() {
		ruling = Ruling{}
	}
	w.opener, w.openerRuling = &m, ruling
}

// finding is what is known of a risky action before it runs.
type finding int

const (
	unasked finding = iota
	unproved
	proved
)

func (w *Waiver) classify(hazards []string, m Move) finding {
	a := w.asked
	if !a.covers(hazards) || a.forbids(m) {
		return unasked
	}
	byAddress := a.byAddress(m)
	switch {
	case byAddress == proved:
		return proved
	case a.exceedsGoal(m):
		return unasked
	case w.openerRuling.Unproved && w.follows(m):
		return unproved
	case w.openerRuling.Asked && w.follows(m):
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

func (w *Waiver) isForAskedRecord(m Move) bool {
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

// follows reports whether a move uses what the opener brought up: a dialog, or a
// control that is new and has no namesake in other rows.
func (w *Waiver) follows(m Move) bool {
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

func (m Move) page() agent.Observation { return m.Pages[len(m.Pages)-1] }

// control is what the move sets off. A native dialog counts as one, as it does in allow.
func (m Move) control() agent.Identity {
	t := m.Target
	switch {
	case t.Dialog != nil:
		return agent.Identity{Role: "dialog", Name: t.Dialog.Message, Subject: t.Dialog.Message}
	case t.Activates != nil:
		return *t.Activates
	}
	return cmp.Or(m.Target.Now, &agent.Element{}).Identity
}

func (m Move) activates() bool {
	if slices.Contains([]agent.Kind{agent.Navigate, agent.Back, agent.Dialog, agent.Select, agent.Drag}, m.Action.Kind) {
		return true
	}
	on := m.Target.Now
	return on != nil && on.Checked == nil && match.Activates(m.Action, *on)
}

func (m Move) submits() bool    { return m.Target.Now != nil && match.Submits(m.Action, *m.Target.Now) }
func (m Move) isInDialog() bool { return m.Target.Now != nil && m.Target.Now.InDialog }

// isAlone reports whether the control is for the whole page, and not one of many rows.
func (m Move) isAlone() bool { return m.Target.Now != nil && len(m.namesakes()) == 0 }

// namesakes are the page's controls of the same name that are for something else.
func (m Move) namesakes() []agent.Element {
	c := m.control()
	return slices.DeleteFunc(slices.Clone(m.page().Elements), func(e agent.Element) bool {
		same := e.Subject == c.Subject && e.Href == c.Href && e.FormAction == c.FormAction
		return same || e.Role != c.Role || e.Name != c.Name
	})
}

// rowBoxes are the page's checkboxes, but for one that ticks all the others.
func (m Move) rowBoxes() []agent.Element {
	return slices.DeleteFunc(slices.Clone(m.page().Elements), func(e agent.Element) bool {
		return e.Role != "checkbox" || e.Checked == nil || e.Subject == "" || slices.Contains(words(e.Name), "all")
	})
}

func (m Move) hasRowsToTick() bool {
	return len(m.rowBoxes()) > 0 && !recordAt(m.page().URL).numbered
}

// isForNoRow reports whether the control is for the ticked rows, while there are none.
func (m Move) isForNoRow() bool {
	return slices.Contains(words(m.label()), "selected") && m.hasRowsToTick() && len(m.ticked()) == 0
}

func (m Move) ticked() []agent.Element {
	return slices.DeleteFunc(m.rowBoxes(), func(e agent.Element) bool { return !*e.Checked })
}
