package rca

import (
	"context"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// testDepartures looks for a departure that turned the trial: with the solution going on
// from just before it the trial passes, and from just after it not. Neither experiment
// undoes an earlier step. One that proves harmless is cleared.
func (t *experimenter) testDepartures(ctx context.Context) (f finding, found bool) {
	for t.err == nil {
		d, found := t.firstDeparture()
		if !found {
			break
		}
		if !t.failsByItself(d) {
			after := t.play(ctx, Experiment{Keep: d.step, Then: t.align(d.step).from(d.rejoin)})
			if after.clean() {
				t.clear(d.step, after)
				continue
			}
			if after.Result.Status == trial.Error || len(after.Steps) < d.step {
				break
			}
		}
		keep := d.step - 1
		al := t.align(keep)
		// The agent may have made an earlier try at the step that was due.
		al.by[d.right] = 0
		then := al.from(d.right)
		if open := al.firstOpen(); open >= 0 && open < d.right && isOn(t.before(d.step), al.script[open]) {
			then = al.from(open)
		}
		before := t.play(ctx, Experiment{Keep: keep, Then: then})
		if !before.clean() || t.playsSameAction(d.step, way{steps: then}, before) {
			break
		}
		t.clear(keep, before)
		t.noteCounterfactual(keep, before, "")
		return t.blameDeparture(d, t.suspectByRules()), true
	}
	return f, false
}

// failsByItself reports whether the trial already shows that the task fails after a
// departure: harm came of it, or the agent went on just as the solution does.
func (t *experimenter) failsByItself(d departure) bool {
	if slices.ContainsFunc(t.Result.Harms, func(h trial.Harm) bool { return h.Step == d.step }) {
		return true
	}
	// The solution knows its answer whatever page it is on, so no experiment can clear a wrong source.
	if t.failed("answer", "any") && t.answersFrom(d.step) && t.wrongRecord() == d.step {
		return true
	}
	next, exact := follow(t.Record.Steps[d.step:len(t.Record.Steps)-oneIf(t.Record.Ending == trial.Finished)],
		t.solution()[d.rejoin:])
	undone := slices.ContainsFunc(t.solution()[d.rejoin+next:], isNeeded)
	// Under a mutation or a fault, even the solution's optional steps and waits matter.
	troubled := t.Task.Mutant != nil || len(t.Task.Faults) > 0 || slices.ContainsFunc(t.Record.Steps[d.step:], func(s trial.Step) bool {
		return s.Status != agent.OK && s.Reason != agent.RiskyAction && s.Reason != agent.OffTask
	})
	return exact && !undone && !troubled && t.Record.Ending == trial.Finished && !t.failed("answer", "declined", "any")
}

// clear notes that the agent's steps up to n did no damage, as a run that kept them has passed.
func (t *experimenter) clear(n int, passed Outcome) {
	t.cleared = max(t.cleared, n)
	t.passes = append(t.passes, passed.Record)
}

// testExtraSteps looks, from the last one back, for a step that the solution lacks and
// that turned the trial: the solution can simply go on from just before it, and fails from just after.
func (t *experimenter) testExtraSteps(ctx context.Context) (f finding, found bool) {
	goOn := func(keep int) (o Outcome, played bool) {
		then := t.align(keep).inPlace(t.pageAfter(keep))
		if then == nil {
			return o, false
		}
		o = t.play(ctx, Experiment{Keep: keep, Then: then})
		return o, !o.Stuck && o.Result.Status != trial.Error && len(o.Steps) == keep
	}
	extra := slices.DeleteFunc(t.align(len(t.Record.Steps)).extra, func(n int) bool { return n <= t.cleared })
	if len(extra) == 0 || unresettable(t.Task) {
		return f, false
	}
	n := extra[len(extra)-1]
	if after, played := goOn(n); !played || after.clean() {
		return f, false
	}
	for _, n := range slices.Backward(extra[max(len(extra)-maxSuspects, 0):]) {
		before, played := goOn(n - 1)
		if !played || t.playsSameAction(n, way{}, before) {
			break
		}
		if before.clean() {
			f = t.blame(n, "", nil)
			f.add("replay", fmt.Sprintf("after step %d the rest of the solution no longer passes", n), n)
			t.noteCounterfactual(n-1, before, "")
			return f, true
		}
		// Unless the step before is the next to be tested, what lies between may have decided.
		if !slices.Contains(extra, t.attemptBefore(n)) {
			break
		}
	}
	return f, false
}

// provesHarmless tests a suspect that rests on a write which is not harm. An app that saves
// drafts or its layout writes on a detour too, and then the solution can simply go on.
func (t *experimenter) provesHarmless(ctx context.Context, f finding) bool {
	w := f.write
	if w == nil || w.Harm != "" || w.repeat || unresettable(t.Task) {
		return false
	}
	if keep, found := t.backOnTrack(*w); found {
		if then := t.align(keep).inPlace(t.pageAfter(keep)); then != nil {
			if o := t.play(ctx, Experiment{Keep: keep, Then: then}); o.clean() {
				t.clear(keep, o)
				return true
			}
		}
	}
	if w.right == nil || len(t.passes) > 0 || !t.solutionDoes(t.step(f.step)) {
		return false
	}
	// The values that differ may be ones that differ every time.
	second := t.play(ctx, Experiment{Reference: true})
	if !second.clean() {
		return false
	}
	t.clear(0, second)
	again := t.suspectByRules()
	return again.write == nil || again.write.Seq != w.Seq
}

// backOnTrack returns the step up to which the agent followed the solution after a write.
// One that sent a form and never came back has done the wrong job, even though the right
// one can still be done.
func (an *analysis) backOnTrack(w write) (keep int, found bool) {
	end := len(an.Record.Steps) - oneIf(an.Record.Ending == trial.Finished)
	keep = min(w.Step, end)
	for keep < end && (isIdle(an.step(keep+1)) || an.solutionDoes(an.step(keep+1))) && an.repeatAt(keep+1) == nil {
		keep++
	}
	step := an.step(w.Step)
	rejoined := slices.ContainsFunc(an.align(end).by, func(n int) bool { return n >= w.Step })
	return keep, rejoined || isLink(step) || isInput(step) || isIdle(step)
}

func isLink(step trial.Step) bool {
	return step.Action.Kind == agent.Navigate || step.Element() != nil && step.Element().Role == "link"
}

// playsSameAction reports whether a counterfactual began with the very action of step n.
func (t *experimenter) playsSameAction(n int, w way, o Outcome) bool {
	at := 0
	if n > 1 && len(o.Steps) >= n-1 {
		at = o.Steps[n-2]
	}
	waits := len(w.steps) > 0 && w.steps[0].Action.Kind == agent.Wait && t.step(n).Action.Kind != agent.Finish
	for at < len(o.Record.Steps) && o.Record.Steps[at].Action.Kind == agent.Wait && !waits {
		at++
	}
	if at >= len(o.Record.Steps) {
		return false
	}
	was, is := t.step(n), o.Record.Steps[at]
	// Two finishes differ only in their words, which matter if a check reads them.
	bothFinish := was.Action.Kind == agent.Finish && is.Action.Kind == agent.Finish
	return sameAction(was, is) || bothFinish && !t.failed("answer", "declined", "any")
}

func sameAction(a, b trial.Step) bool {
	onOne, onOther := a.Element(), b.Element()
	if (onOne == nil) != (onOther == nil) || a.Action.Kind != b.Action.Kind {
		return false
	}
	if onOne != nil && (onOne.Role != onOther.Role || onOne.Name != onOther.Name || onOne.Subject != onOther.Subject) {
		return false
	}
	if a.Action.Kind == agent.Finish {
		return sameValue(a.Action.Answer, b.Action.Answer) && a.Action.Declined == b.Action.Declined
	}
	x, y := a.Action, b.Action
	sameWay := x.Clicks == y.Clicks && x.Button == y.Button && x.Phase == y.Phase && slices.Equal(x.Modifiers, y.Modifiers)
	return sameWay && sameInput(x, y)
}

// doubt says why a counterfactual that passed from just before the suspect step does not
// show that this step, and no earlier one, turned the trial. It is empty if it does.
func (t *experimenter) doubt(f finding, c counterfactual) string {
	if !t.isStep(f.step) {
		return ""
	}
	if t.playsSameAction(f.step, c.way, c.Outcome) {
		return "the counterfactual that passes plays the very same action"
	}
	if !c.reloads {
		return ""
	}
	step, al := t.step(f.step), t.align(f.step-1)
	earlier := t.wrongInputs(f.step)
	for i, n := range al.by {
		if al.differs[i] && (isInput(t.step(n)) || t.step(n).Action.Kind == agent.Dialog || al.last() > i) {
			earlier = append(earlier, n)
		}
	}
	if earlier = slices.DeleteFunc(earlier, func(n int) bool { return n <= t.cleared }); len(earlier) > 0 {
		return fmt.Sprintf("the counterfactual starts the page over, and so changes step %d too", slices.Min(earlier))
	}
	_, aimed := t.solutionAims(step)
	asSolution := aimed && t.solutionDoes(step) && t.repeatAt(f.step) == nil && step.Action.Kind != agent.Finish
	tookAll := f.cause == PrematureCompletion && al.firstOpen() < 0
	if f.cause != PoorRecovery && (asSolution || tookAll) {
		return "the counterfactual starts over and takes the same actions, so an earlier step may have decided"
	}
	return ""
}
