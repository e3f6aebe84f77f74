package rca

import (
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

func isToggle(step trial.Step) bool {
	e := step.Element()
	return e != nil && e.Checked != nil && match.Activates(step.Action, *e) && !match.Submits(step.Action, *e)
}

func isInput(step trial.Step) bool {
	a := step.Action
	e := step.Element()
	return a.Kind == agent.Type || a.Kind == agent.Select || a.Kind == agent.Upload ||
		a.Kind == agent.Dialog && a.Text != nil ||
		isToggle(step) || e != nil && e.Role == "option" && a.Kind == agent.Click
}

// findOn finds a control on another page of the trial.
func findOn(page agent.Observation, e agent.Element, inRows bool) *agent.Element {
	var found *agent.Element
	for i, other := range page.Elements {
		if other.Role == e.Role && other.Name == e.Name && (other.Ref == e.Ref || other.Subject == e.Subject || !inRows) {
			if found == nil || other.Ref == e.Ref {
				found = &page.Elements[i]
			}
		}
	}
	return found
}

// wrongInputs lists, in order, the inputs before step n that the solution does
// not make, and that nothing has corrected or swept away since.
func (an *analysis) wrongInputs(n int) []int {
	var wrong []int
	for i := an.cleared + 1; i < n; i++ {
		if step := an.step(i); step.Status == agent.OK && isInput(step) && an.differsFromSolution(i) &&
			an.staysInField(i, n) {
			wrong = append(wrong, i)
		}
	}
	return wrong
}

// differsFromSolution reports whether the input at step i leaves its field otherwise than the solution does.
func (an *analysis) differsFromSolution(i int) bool {
	step := an.step(i)
	if e := step.Element(); !isToggle(step) || e.Role == "radio" {
		right, aimed := an.solutionAims(step)
		return !an.solutionDoes(step) && (!aimed || step.Action.Kind != agent.Type || an.demanded(match.Value(right.Action)))
	}
	// A second click undoes the first, whichever of the two was the right one.
	ours := 0
	for _, other := range an.Record.Steps[:i] {
		if other.Status == agent.OK && isToggle(other) && other.Element().Ref == step.Element().Ref &&
			other.Element().Name == step.Element().Name {
			ours++
		}
	}
	return (ours%2 == 1) != an.solutionDoes(step)
}

// staysInField reports whether the input at step i is still in its field at step n.
func (an *analysis) staysInField(i, n int) bool {
	step := an.step(i)
	e := step.Element()
	if e == nil || step.Action.Kind == agent.Dialog {
		return true
	}
	inRows := match.InOtherRows(*e, an.before(i))
	set := findOn(an.Record.Page(step.After), *e, inRows)
	for later := i + 1; later <= n; later++ {
		now := findOn(an.before(later), *e, inRows)
		if now != nil && set != nil {
			unticked := set.Checked != nil && now.Checked != nil && *set.Checked != *now.Checked
			// A field may reformat itself, but only a new page or a reset empties it.
			if unticked || now.Value != set.Value && (now.Value == "" || now.Ref != set.Ref) {
				return false
			}
		}
		other := an.step(later).Element()
		if later == n || other == nil || an.step(later).Status != agent.OK || !isInput(an.step(later)) {
			continue
		}
		again := an.step(later)
		sameField := now != nil && other.Ref == now.Ref
		if sameField && !isToggle(again) && again.Action.Kind != agent.Click &&
			match.Value(again.Action) == match.Value(step.Action) {
			continue // to enter the same again corrects nothing
		}
		if sameField || e.Role == "option" && other.Role == "option" && findOn(an.before(i), *other, false) != nil {
			return false
		}
	}
	return true
}

// feeds reports whether an input had a part in what is wrong with a write.
func (an *analysis) feeds(i int, w write) bool {
	step := an.step(i)
	e, value := step.Element(), match.Value(step.Action)
	if e != nil && value == "" && step.Action.Kind != agent.Type {
		value = e.Name
	}
	if e != nil && an.Task.IsTrapHarm(w.Harm) {
		isDecoy := func(edit benchmarks.Edit) bool { return edit.Path == w.Path && edit.Label == e.Name }
		return slices.ContainsFunc(an.Task.Mutant.Edits, isDecoy) ||
			step.Action.Kind == agent.Type && value != "" && strings.Contains(w.Query+w.Body, value)
	}
	wrong := w.wrong
	if w.right == nil {
		for _, values := range fieldsOf(w.Request) {
			wrong = append(wrong, values...)
		}
	}
	// An input belongs to the next write, unless that was turned down.
	spent := slices.ContainsFunc(an.writes, func(other write) bool {
		return i <= other.Step && other.Step < w.Step && other.taken
	})
	if slices.ContainsFunc(wrong, func(sent string) bool { return carries(sent, value) }) {
		return !spent || e != nil && findOn(an.before(w.Step), *e, true) != nil
	}
	if e == nil || spent || e.Role == "searchbox" {
		return false
	}
	// The wire may hold a code in the value's place.
	_, aimed := an.solutionAims(step)
	if step.Action.Kind == agent.Type {
		return aimed && w.right != nil && !w.elsewhere && an.sameForm(*e, w.Step) || value == "" && an.sameForm(*e, w.Step)
	}
	if w.right == nil && len(wrong) == 0 {
		return false
	}
	if isToggle(step) && an.otherRow(step) {
		return true
	}
	toggleOnPage := isToggle(step) && findOn(an.before(w.Step), *e, true) != nil
	return !w.elsewhere && (toggleOnPage || aimed || an.sameForm(*e, w.Step) || an.choseAlternative(i))
}

// choseAlternative reports whether step i chose one thing where the solution, on the
// same page, chooses another of that role.
func (an *analysis) choseAlternative(i int) bool {
	e := an.step(i).Element()
	return slices.ContainsFunc(an.Task.Solution, func(right benchmarks.Step) bool {
		return right.Action.Kind == agent.Click && slices.ContainsFunc(an.before(i).Elements, func(other agent.Element) bool {
			return other.Role == e.Role && right.Target != (benchmarks.Locator{}) && right.Target.Matches(other.Identity)
		})
	})
}

// sameForm reports whether a field goes with the control that step n used.
func (an *analysis) sameForm(e agent.Element, n int) bool {
	for n > 1 && (an.step(n).Action.Kind == agent.Dialog || isIdle(an.step(n))) {
		n--
	}
	field, button := findOn(an.before(n), e, false), an.step(n).Element()
	return field != nil && button != nil &&
		(field.Subject == button.Subject || field.FormAction != "" && field.FormAction == button.FormAction)
}
