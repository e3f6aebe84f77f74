package rca

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// departure is a step at which the agent left the solution, and which it never put right.
type departure struct {
	step int
	// right indexes the script's step that was due, and rejoin the one with which the
	// script would go on after the agent's.
	right, rejoin int
}

// departures lists them in the order of the trial.
func (al *alignment) departures() (all []departure) {
	for i, right := range al.script {
		switch {
		case al.differs[i] && al.by[i] > 0:
			all = append(all, departure{al.by[i], i, i + 1})
		case al.by[i] == 0 && isNeeded(right) && right.Target.Role != "searchbox":
			// The step that went on without an input.
			sent := al.first(func(j int, _ benchmarks.Step) bool { return j > i && al.by[j] > 0 && !isInput(al.step(al.by[j])) })
			if sent >= 0 && !al.differs[sent] && al.isFieldOn(al.before(al.by[sent]), right) {
				all = append(all, departure{al.by[sent], i, sent + 1})
			}
		}
	}
	// A button in place of the one that was due, after which that one was gone.
	if i := al.firstOpen(); i > al.last() && al.isGoneAtEnd(al.script[i].Target) {
		if n := al.lastExtraFor(i); n > 0 && al.step(n).Element() != nil && al.step(n).Element().Role == "button" &&
			al.isLastNeeded(i) {
			all = append(all, departure{n, i, i + 1})
		}
	}
	slices.SortStableFunc(all, func(a, b departure) int { return cmp.Compare(a.step, b.step) })
	return all
}

// isGoneAtEnd reports whether the last page lacks a control. Some apps close a panel by
// moving it off the page.
func (an *analysis) isGoneAtEnd(target benchmarks.Locator) bool {
	page := an.Record.Page(len(an.Record.Observations) - 1)
	return !slices.ContainsFunc(page.Elements, func(e agent.Element) bool {
		offPage := page.Viewport.X+e.Box.X+e.Box.Width < 0 || page.Viewport.Y+e.Box.Y+e.Box.Height < 0
		return target.Matches(e.Identity) && !offPage
	})
}

// isLastNeeded reports whether nothing but a dialog is needed after step i of the script.
func (al *alignment) isLastNeeded(i int) bool {
	return !slices.ContainsFunc(al.script[i+1:], func(right benchmarks.Step) bool {
		return !isDispensable(right) && right.Action.Kind != agent.Dialog
	})
}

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
	if dialog := an.dialogAt(d.step); dialog != nil {
		f.add("page", "the dialog asked: "+match.Excerpt(dialog.Message), d.step)
	}
	if page := an.Record.Page(step.After); page.Title != an.before(d.step).Title && destination(step) != "" {
		f.add("page", fmt.Sprintf("it opened %q at %s", match.Excerpt(page.Title), match.WithoutOrigin(page.URL)), d.step)
	}
	return f
}
