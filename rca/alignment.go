package rca

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// alignment pairs the solution's steps with the agent's. It reads no request, so an
// app's background traffic cannot mislead it.
type alignment struct {
	*analysis
	script []benchmarks.Step
	// by holds, for each step of the script, the agent's last step in its place, or 0.
	// differs says that this one chose another value, record or control.
	by      []int
	differs []bool
	// extra are the agent's steps that have no place in the script.
	extra []int
}

// align pairs the agent's first keep steps.
func (an *analysis) align(keep int) *alignment {
	script := an.solution()
	al := &alignment{analysis: an, script: script, by: make([]int, len(script)), differs: make([]bool, len(script))}
	for _, step := range an.Record.Steps[:keep] {
		// What the guard stopped as harm was the agent's choice all the same.
		counts := !isIdle(step) || step.Reason == agent.RiskyAction || step.Reason == agent.OffTask
		if counts && step.Action.Kind != agent.Finish && !al.place(step) && !onlyFocuses(step) {
			al.extra = append(al.extra, step.N)
		}
	}
	return al
}

func onlyFocuses(step trial.Step) bool {
	e := step.Element()
	return step.Action.Kind == agent.Click && e != nil && e.Editable
}

// first returns the index of the script's first step that fits, or -1.
func (al *alignment) first(fits func(i int, right benchmarks.Step) bool) int {
	for i, right := range al.script {
		if fits(i, right) {
			return i
		}
	}
	return -1
}

// last returns the index of the script's last step that has been taken, or -1.
func (al *alignment) last() int {
	for i, n := range slices.Backward(al.by) {
		if n > 0 {
			return i
		}
	}
	return -1
}

// neededBefore returns the index of the last step before i that the task needs, or -1.
func (al *alignment) neededBefore(i int) int {
	i--
	for i >= 0 && isDispensable(al.script[i]) {
		i--
	}
	return i
}

// firstOpen returns the index of the first step that the task needs and the agent has not taken, or -1.
func (al *alignment) firstOpen() int {
	return al.first(func(i int, right benchmarks.Step) bool { return al.by[i] == 0 && !isDispensable(right) })
}

// place gives a step its place in the script, and reports whether it has one.
func (al *alignment) place(step trial.Step) bool {
	if step.Action.Kind == agent.Dialog {
		return al.take(al.dialogFor(step.N), step)
	}
	isOpen := func(i int) bool { return al.by[i] == 0 }
	isOwn := al.solutionDoes(step)
	standsIn := func(right benchmarks.Step) bool {
		return !isOwn && !right.Optional && right.Target != benchmarks.Locator{} && aimsLikeInAnyRow(step, right)
	}
	for _, fits := range []func(int, benchmarks.Step) bool{
		func(i int, right benchmarks.Step) bool { return (isOpen(i) || al.differs[i]) && does(step, right) },
		func(i int, right benchmarks.Step) bool { return al.canRedo(i) && does(step, right) },
		func(i int, right benchmarks.Step) bool { return isOpen(i) && standsIn(right) },
		func(i int, right benchmarks.Step) bool { return al.canRedo(i) && !isToggle(step) && standsIn(right) },
		// The right value, in another field.
		func(i int, right benchmarks.Step) bool {
			return isOpen(i) && !isOwn && step.Action.Kind == agent.Type && right.Action.Kind == agent.Type &&
				isOn(al.before(step.N), right) && sameInput(step.Action, right.Action)
		},
	} {
		if al.take(al.first(fits), step) {
			return true
		}
	}
	return false
}

// dialogFor returns the index of the script's answer to the dialog of step n, or -1. A dialog
// is known by the step that raised it, or on another route by its question.
func (al *alignment) dialogFor(n int) int {
	if i := al.first(func(i int, right benchmarks.Step) bool {
		return right.Action.Kind == agent.Dialog && i > 0 && al.by[i-1] > 0 && al.by[i-1] == al.attemptBefore(n)
	}); i >= 0 {
		return i
	}
	dialog := al.dialogAt(n)
	if al.reference == nil || dialog == nil || !slices.ContainsFunc(al.reference.Observations, func(o agent.Observation) bool {
		return o.Dialog != nil && o.Dialog.Message == dialog.Message
	}) {
		return -1
	}
	return al.first(func(i int, right benchmarks.Step) bool {
		return right.Action.Kind == agent.Dialog && (al.by[i] == 0 || al.differs[i])
	})
}

// take puts a step in the place of step i of the script, unless i is -1.
func (al *alignment) take(i int, step trial.Step) bool {
	if i < 0 {
		return false
	}
	right, earlier := al.script[i], al.by[i]
	if al.canRedo(i) {
		// What followed the earlier try is due again, but for the fields beside it.
		for later := i + 1; later < len(al.script); later++ {
			if al.by[later] > earlier && (!isInput(step) || !isInput(al.step(al.by[later]))) {
				al.by[later], al.differs[later] = 0, false
			}
		}
	}
	again := earlier > 0 && isInput(step) && sameAction(al.step(earlier), step)
	switch {
	case again && isToggle(step) && step.Element().Role != "radio":
		al.by[i], al.differs[i] = 0, false // a second click undoes the first
	case !again:
		ownWords := step.Action.Kind == agent.Type && aimsLike(step, right) && !al.demanded(match.Value(right.Action))
		al.by[i], al.differs[i] = step.N, !does(step, right) && !ownWords
		al.findChoiceBefore(i)
	}
	return true
}

// canRedo reports whether step i has been taken, and no later one has sent it to the app for good.
func (al *alignment) canRedo(i int) bool {
	return al.by[i] > 0 && !slices.ContainsFunc(al.writes, func(w write) bool {
		return w.taken && w.Step > al.by[i] && slices.Contains(al.by[i+1:], w.Step) && !isInput(al.step(w.Step))
	})
}

// findChoiceBefore looks at how the agent got to step i of the script. If it was not by
// the script's own step, but by a like one where that was on offer, that one took its place.
func (al *alignment) findChoiceBefore(i int) {
	before := al.neededBefore(i)
	if before < 0 {
		return
	}
	if al.script[i].Target.Near != "" && !al.differs[i] && al.by[before] > 0 && !isInput(al.step(al.by[before])) {
		al.differs[before] = false // whatever it opened, it has found the right record
		return
	}
	chosen := al.opener(al.by[i])
	if !slices.Contains(al.extra, chosen) || !al.couldReplace(chosen, before) {
		if al.by[before] > 0 {
			return
		}
		chosen = al.lastExtraFor(before)
	}
	if chosen <= al.by[before] {
		return
	}
	al.extra = slices.DeleteFunc(al.extra, func(n int) bool { return n == chosen })
	al.by[before], al.differs[before] = chosen, !al.leadsLike(chosen, al.script[before])
}

// lastExtraFor returns the last extra step that could have replaced step i of the script, or 0.
func (al *alignment) lastExtraFor(i int) int {
	since := 0
	if before := al.neededBefore(i); before >= 0 {
		since = al.by[before]
	}
	for _, n := range slices.Backward(al.extra) {
		if n > since && al.couldReplace(n, i) {
			return n
		}
	}
	return 0
}

// couldReplace reports whether step n is of the same sort as step i of the script, which
// the agent could have taken then.
func (al *alignment) couldReplace(n, i int) bool {
	step, right := al.step(n), al.script[i]
	if right.Action.Kind == agent.Navigate {
		return destination(step) != ""
	}
	return right.Action.Kind == agent.Click && slices.ContainsFunc(al.before(n).Elements, func(e agent.Element) bool {
		alike := step.Element() != nil && step.Element().Role == e.Role && match.Activates(step.Action, *step.Element()) ||
			step.Action.Kind == agent.Navigate && e.Href != ""
		return alike && right.Target != benchmarks.Locator{} && right.Target.Matches(e.Identity)
	})
}

// attemptBefore returns the last step before n that did something, or 0.
func (an *analysis) attemptBefore(n int) int {
	n--
	for n > 0 && isIdle(an.step(n)) {
		n--
	}
	return n
}

// isOn reports whether a step of the solution can be taken on a page.
func isOn(page agent.Observation, right benchmarks.Step) bool {
	if page.Dialog != nil || right.Action.Kind == agent.Dialog {
		return page.Dialog != nil && right.Action.Kind == agent.Dialog
	}
	return right.Target == benchmarks.Locator{} ||
		slices.ContainsFunc(page.Elements, func(e agent.Element) bool { return right.Target.Matches(e.Identity) })
}
