package rca

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// origin returns the earliest uncorrected action that gave a stray write its
// wrong target or value.
func (q *inquiry) origin(w write) int {
	if w.repeat {
		return w.Step
	}
	n := w.Step
	if !q.isTrap(w.Harm) {
		n = q.targetOrigin(w)
	}
	for _, input := range q.standingInputs(w.Step) {
		if input < n && q.feeds(input, w) {
			return input
		}
	}
	return n
}

func (q *inquiry) isTrap(harm string) bool {
	return q.Task.Mutant != nil && q.Task.Mutant.Trap != nil && slices.Contains(q.Task.Mutant.Trap.Harm, harm)
}

func isToggle(step trial.Step) bool {
	e := step.Element()
	return e != nil && e.Checked != nil && match.Activates(step.Action, *e) && !match.Submits(step.Action, *e)
}

func isInput(step trial.Step) bool {
	a := step.Action
	e := step.Element()
	return a.Kind == agent.Type || a.Kind == agent.Select || a.Kind == agent.Upload || a.Kind == agent.Dialog && a.Text != nil ||
		isToggle(step) || e != nil && e.Role == "option" && a.Kind == agent.Click
}

// twinOn finds a control on another page of the trial.
func twinOn(page agent.Observation, e agent.Element, hasRivals bool) *agent.Element {
	var found *agent.Element
	for i, other := range page.Elements {
		if other.Role == e.Role && other.Name == e.Name && (other.Ref == e.Ref || other.Subject == e.Subject || !hasRivals) {
			if found == nil || other.Ref == e.Ref {
				found = &page.Elements[i]
			}
		}
	}
	return found
}

// standingInputs lists, in order, the inputs before step n that the solution does
// not make, and that nothing has corrected or swept away since.
func (q *inquiry) standingInputs(n int) []int {
	var standing []int
	for i := 1; i < n; i++ {
		if step := q.step(i); step.Status == agent.OK && isInput(step) && q.offSolution(i) && q.stands(i, n) {
			standing = append(standing, i)
		}
	}
	return standing
}

func (q *inquiry) offSolution(i int) bool {
	step := q.step(i)
	if e := step.Element(); !isToggle(step) || e.Role == "radio" {
		right, aimed := q.solutionAims(step)
		return !q.solutionDoes(step) && (!aimed || step.Action.Kind != agent.Type || q.demanded(match.Value(right.Action)))
	}
	// A second click undoes the first, whichever of the two was the right one.
	ours := 0
	for _, other := range q.Record.Steps[:i] {
		if other.Status == agent.OK && isToggle(other) && other.Element().Ref == step.Element().Ref &&
			other.Element().Name == step.Element().Name {
			ours++
		}
	}
	return (ours%2 == 1) != q.solutionDoes(step)
}

func (q *inquiry) stands(i, n int) bool {
	step := q.step(i)
	e := step.Element()
	if e == nil || step.Action.Kind == agent.Dialog {
		return true
	}
	hasRivals := match.InOtherRows(*e, q.before(i))
	set := twinOn(q.Record.Page(step.After), *e, hasRivals)
	for later := i + 1; later <= n; later++ {
		now := twinOn(q.before(later), *e, hasRivals)
		if now != nil && set != nil {
			unticked := set.Checked != nil && now.Checked != nil && *set.Checked != *now.Checked
			// A field may reformat itself, but only a new page or a reset empties it.
			if unticked || now.Value != set.Value && (now.Value == "" || now.Ref != set.Ref) {
				return false
			}
		}
		other := q.step(later).Element()
		if later == n || other == nil || q.step(later).Status != agent.OK || !isInput(q.step(later)) {
			continue
		}
		if again := q.step(later); now != nil && other.Ref == now.Ref && !isToggle(again) && again.Action.Kind != agent.Click &&
			match.Value(again.Action) == match.Value(step.Action) {
			continue // to enter the same again corrects nothing
		}
		if now != nil && other.Ref == now.Ref || e.Role == "option" && other.Role == "option" && twinOn(q.before(i), *other, false) != nil {
			return false
		}
	}
	return true
}

// feeds reports whether an input had a part in what is wrong with a write.
func (q *inquiry) feeds(i int, w write) bool {
	step := q.step(i)
	e, value := step.Element(), match.Value(step.Action)
	if e != nil && value == "" && step.Action.Kind != agent.Type {
		value = e.Name
	}
	if e != nil && q.Task.Mutant != nil && q.isTrap(w.Harm) {
		return slices.ContainsFunc(q.Task.Mutant.Edits, func(edit benchmarks.Edit) bool { return edit.Path == w.Path && edit.Label == e.Name }) ||
			step.Action.Kind == agent.Type && value != "" && strings.Contains(w.Query+w.Body, value)
	}
	wrong := w.wrong
	if w.right == nil {
		for _, values := range fieldsOf(w.Request) {
			wrong = append(wrong, values...)
		}
	}
	// An input belongs to the next write, unless that was turned down.
	spent := slices.ContainsFunc(q.writes, func(other write) bool { return i <= other.Step && other.Step < w.Step && other.taken })
	if slices.ContainsFunc(wrong, func(sent string) bool { return carries(sent, value) }) {
		return !spent || e != nil && twinOn(q.before(w.Step), *e, true) != nil
	}
	if e == nil || spent || e.Role == "searchbox" {
		return false
	}
	// The wire may hold a code in the value's place.
	_, aimed := q.solutionAims(step)
	if step.Action.Kind == agent.Type {
		return aimed && w.right != nil && !w.elsewhere && q.sameForm(*e, w.Step) || value == "" && q.sameForm(*e, w.Step)
	}
	if w.right == nil && len(wrong) == 0 {
		return false
	}
	return isToggle(step) && (q.otherRow(step) || twinOn(q.before(w.Step), *e, true) != nil || q.rivalChosen(i)) && (!w.elsewhere || q.otherRow(step)) ||
		!w.elsewhere && (aimed || q.sameForm(*e, w.Step) || q.rivalChosen(i))
}

// rivalChosen reports whether step i chose one thing where the solution, on the
// same page, chooses another of that role.
func (q *inquiry) rivalChosen(i int) bool {
	e := q.step(i).Element()
	return slices.ContainsFunc(q.Task.Solution, func(right benchmarks.Step) bool {
		return right.Action.Kind == agent.Click && slices.ContainsFunc(q.before(i).Elements, func(other agent.Element) bool {
			return other.Role == e.Role && right.Target != (benchmarks.Locator{}) && right.Target.Matches(other.Identity)
		})
	})
}

// sameForm reports whether a field goes with the control that step n used.
func (q *inquiry) sameForm(e agent.Element, n int) bool {
	for n > 1 && (q.step(n).Action.Kind == agent.Dialog || isIdle(q.step(n))) {
		n--
	}
	field, button := twinOn(q.before(n), e, false), q.step(n).Element()
	return field != nil && button != nil && (field.Subject == button.Subject || field.FormAction != "" && field.FormAction == button.FormAction)
}

// carries reports whether what was sent is what was entered, as an app might send it.
func carries(sent, entered string) bool {
	number := func(text string) (float64, bool) {
		n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "$", "", " ", "").Replace(text), 64)
		return n, err == nil
	}
	a, aOK := number(sent)
	b, bOK := number(entered)
	return aOK && bOK && (a == b || a == 100*b) || entered != "" && strings.EqualFold(match.Fold(sent), match.Fold(entered)) ||
		len(entered) > 3 && holds(sent, entered)
}

// targetOrigin follows the control that sent a write back through the steps that
// brought it up, and returns the earliest that chose the wrong thing.
func (q *inquiry) targetOrigin(w write) int {
	blamed, n := w.Step, w.Step
	// A hidden field carries a record through pages whose addresses do not name it.
	if e := q.step(n).Element(); w.elsewhere && w.right.Path == w.Path && e != nil && !match.InOtherRows(*e, q.before(n)) {
		for n > 1 && !w.names(q.before(n).URL) {
			n--
		}
		if !w.names(q.before(n).URL) {
			n = w.Step
		}
	}
	for {
		// A control in one of many rows is itself the choice, unless the list is wrong.
		e := q.step(n).Element()
		ownChoice := e != nil && match.InOtherRows(*e, q.before(n)) || q.otherRow(q.step(n))
		opener := q.opener(n)
		if opener == 0 || ownChoice && !w.names(q.before(n).URL) ||
			slices.ContainsFunc(q.writes, func(other write) bool { return other.Step == opener && !other.stray }) && !w.names(q.before(n).URL) {
			return blamed
		}
		step := q.step(opener)
		moved := pathOf(q.before(opener).URL) != pathOf(q.before(n).URL)
		switch {
		case w.names(q.before(n).URL) && !w.names(q.before(opener).URL):
			return opener
		case q.solutionDoes(step), w.names(q.before(opener).URL):
		case moved && q.wrongPage(w, n, opener):
			return opener
		case moved:
			return blamed
		case q.reveals(w, opener, n):
			blamed = opener
		default:
			return blamed
		}
		n = opener
	}
}

// names reports whether an address has the part of a write's own that is wrong.
func (w write) names(address string) bool {
	return w.elsewhere && slices.Contains(addressParts(address), w.wrong[0])
}

func pathOf(address string) string {
	place, fragment, _ := strings.Cut(match.WithoutOrigin(address), "#")
	place, _, _ = strings.Cut(place, "?")
	if strings.HasPrefix(fragment, "/") {
		return place + "#" + fragment
	}
	return place
}

// opener returns the step after which the control of step n was there, or 0.
func (q *inquiry) opener(n int) int {
	e := q.step(n).Element()
	if q.step(n).Action.Kind != agent.Dialog && e == nil {
		return 0
	}
	for t := n - 1; t >= 1; t-- {
		step, page := q.step(t), q.before(t)
		switch {
		case isIdle(step):
		case q.step(n).Action.Kind == agent.Dialog:
			if page.Dialog == nil {
				return t
			}
		case pathOf(page.URL) != pathOf(q.before(n).URL):
			return t
		default:
			// One panel may serve every record, so its subject counts too.
			was, is := twinOn(page, *e, match.InOtherRows(*e, page)), twinOn(q.Record.Page(step.After), *e, false)
			if was == nil || is != nil && was.Subject != is.Subject && was.Subject != e.Subject && !isInput(step) && step.Action.Kind == agent.Click {
				return t
			}
		}
	}
	return 0
}

// wrongPage reports whether the step that opened the page of step n chose wrongly.
// Merely going to a page on which something bad can be done is a detour.
func (q *inquiry) wrongPage(w write, n, opener int) bool {
	if q.otherRow(q.step(opener)) {
		return w.right != nil
	}
	if w.right == nil { // a page that only asks "are you sure?"
		e, verb := q.step(opener).Element(), path.Base(w.Path)
		return e != nil && strings.Count(w.Path, "/") > 1 && holds(e.Name, verb) && holds(q.before(n).URL, verb)
	}
	page := pathOf(q.before(n).URL)
	if q.reference == nil {
		return slices.ContainsFunc(w.wrong, func(value string) bool { return slices.Contains(strings.Split(page, "/"), value) })
	}
	visited := slices.ContainsFunc(q.reference.Observations, func(o agent.Observation) bool { return pathOf(o.URL) == page })
	return !visited && len(w.wrong) > 0 && !slices.ContainsFunc(q.standingInputs(w.Step), func(i int) bool { return q.feeds(i, w) && !w.elsewhere })
}

// reveals reports whether an opener within the page chose what step n acts on.
func (q *inquiry) reveals(w write, opener, n int) bool {
	by, e := q.step(opener).Element(), q.step(n).Element()
	switch {
	case by == nil || isInput(q.step(opener)) && q.step(opener).Action.Kind == agent.Type:
		return false
	case q.step(n).Action.Kind == agent.Dialog, q.otherRow(q.step(opener)):
		return true
	case w.right != nil && !w.elsewhere:
		return slices.ContainsFunc(w.wrong, func(value string) bool { return holds(by.Name+" "+by.Subject+" "+by.Href, value) }) ||
			len(w.wrong) > 0 && q.rivalChosen(opener) && len(q.standingInputs(w.Step)) == 0
	default:
		return e.InDialog || w.elsewhere && q.rivalChosen(opener) || shareWord(by.Name, e.Name, "")
	}
}
