package rca

import (
	"context"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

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
	return at < len(o.Record.Steps) && sameAction(t.step(n), o.Record.Steps[at])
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
	return a.Action.Clicks == b.Action.Clicks && sameInput(a.Action, b.Action)
}

// doubt says why a counterfactual that passed from just before the suspect step does not
// show that this step, and no earlier one, turned the trial. It is empty if it does.
func (t *experimenter) doubt(f finding, c counterfactual) string {
	if !t.isStep(f.step) {
		return ""
	}
	step := t.step(f.step)
	al := t.align(f.step - 1)
	// A finish that differs only in its words is the same action, unless they are checked.
	nothingLeft := step.Action.Kind == agent.Finish && !t.failed("answer", "declined", "any") &&
		!slices.ContainsFunc(c.steps, isNeeded)
	if nothingLeft || t.playsSameAction(f.step, c.way, c.Outcome) {
		return "the counterfactual that passes plays the very same action"
	}
	if !c.reloads {
		return ""
	}
	earlier := t.wrongInputs(f.step)
	for i, n := range al.by {
		if al.differs[i] && (isInput(t.step(n)) || al.last() > i) {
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
