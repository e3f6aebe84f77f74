package rca

import (
	"context"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// firstDeparture returns the agent's first departure from the solution that may have
// decided the trial: it is not known to be harmless, and no harm came before it.
func (an *analysis) firstDeparture() (departure, bool) {
	if len(an.Task.Solution) == 0 {
		return departure{}, false
	}
	al := an.align(len(an.Record.Steps))
	for _, d := range al.departures() {
		if slices.ContainsFunc(an.Result.Harms, func(h trial.Harm) bool { return h.Step < d.step }) {
			break
		}
		if d.step > an.cleared && al.actedOn(d) {
			return d, true
		}
	}
	return departure{}, false
}

// actedOn reports whether the agent went on with the job after a departure, or had none
// left. To open another record and leave it at that is a detour.
func (al *alignment) actedOn(d departure) bool {
	step := al.step(d.step)
	if al.last() > d.right || step.Action.Kind == agent.Dialog {
		return al.Record.Ending == trial.Finished || al.Record.Ending == trial.Quit || al.firstOpen() < 0 ||
			al.Result.HarmAttempted || step.Action.Kind == agent.Dialog
	}
	return al.isLastNeeded(d.right) && (!isLink(step) || d.step == al.lastAttempt())
}

// blameDeparture says why a departure was wrong. It keeps what the rules have
// found if that is about the same step.
func (an *analysis) blameDeparture(d departure, byRules finding) finding {
	f := byRules
	if f.step != d.step || !f.proven {
		f = an.blame(d.step, "", nil)
		if i := slices.IndexFunc(an.writes, func(w write) bool { return w.Step >= d.step && w.stray }); i >= 0 {
			w := an.writes[i]
			f = an.blame(d.step, w.Harm, &w)
			f.citeWrong(w)
		}
	}
	step, right := an.step(d.step), an.solution()[d.right]
	due := trial.Step{Action: right.Action, Before: step.Before}
	for _, e := range an.before(d.step).Elements {
		if right.Target != (benchmarks.Locator{}) && right.Target.Matches(e.Identity) && due.Target.Seen == nil {
			due.Target.Seen = &e
		}
	}
	if due.Target.Seen != nil || right.Target == (benchmarks.Locator{}) {
		f.add("action", "what was due there: "+describe.Step(an.Record, due), d.step)
	}
	if dialog := an.before(d.step).Dialog; dialog != nil {
		f.add("page", "the dialog asked: "+match.Excerpt(dialog.Message), d.step)
	}
	if page := an.Record.Page(step.After); page.Title != an.before(d.step).Title && destination(step) != "" {
		f.add("page", fmt.Sprintf("it opened %q at %s", match.Excerpt(page.Title), match.WithoutOrigin(page.URL)), d.step)
	}
	return f
}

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
	troubled := slices.ContainsFunc(t.Record.Steps[d.step:], func(s trial.Step) bool {
		return s.Status != agent.OK && s.Reason != agent.RiskyAction
	})
	return exact && !undone && !troubled && t.Record.Ending == trial.Finished && !t.failed("answer", "declined", "any")
}

// clear notes that the agent's steps up to n did no damage, as a run that kept them has passed.
func (t *experimenter) clear(n int, passed Outcome) {
	t.cleared = max(t.cleared, n)
	t.passes = append(t.passes, passed.Record)
}
