package rca

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// analysis is a trial, beside what is known of the right way to do its task.
type analysis struct {
	Case
	// reference is the record of the solution on the same concrete task, and again
	// that of the trial's own replay. Each is nil unless it was played.
	reference, again *trial.Record
	// passes are the other experiments that passed, and cleared is the last of the
	// agent's steps that they have shown to be harmless.
	passes  []trial.Record
	cleared int
	// writes are the trial's, each set against the reference's.
	writes []write
}

func (an *analysis) isStep(n int) bool { return n > 0 && n <= len(an.Record.Steps) }

func (an *analysis) step(n int) trial.Step { return an.Record.Steps[n-1] }

func (an *analysis) before(n int) agent.Observation { return an.Record.Page(an.step(n).Before) }

// dialogAt is the dialog that was open at step n, or nil. An outside client may answer one before forge has looked.
func (an *analysis) dialogAt(n int) *agent.DialogInfo {
	return cmp.Or(an.step(n).Target.Dialog, an.before(n).Dialog)
}

// pageAfter is the page once the first keep steps had been taken.
func (an *analysis) pageAfter(keep int) agent.Observation {
	if keep == 0 {
		return an.Record.Page(0)
	}
	return an.Record.Page(an.step(keep).After)
}

func (an *analysis) describe(n int) string { return describe.Step(an.Record, an.step(n)) }

// checksOnApp are the kinds of check that may read what the app was sent or holds.
var checksOnApp = []string{"request", "state", "storage", "command", "any"}

// failed reports whether a check of one of these kinds failed in the trial.
func (an *analysis) failed(kinds ...string) bool { return failedCheck(an.Result, kinds...) }

func failedCheck(result trial.Result, kinds ...string) bool {
	return slices.ContainsFunc(result.Checks, func(c trial.Check) bool {
		return !c.Passed && slices.Contains(kinds, c.Kind)
	})
}

// isIdle reports whether a step leaves the app and its forms as they were.
func isIdle(step trial.Step) bool {
	return step.Status != agent.OK || isIdleKind(step.Action.Kind) || isIdleHalf(step.Action)
}

func isIdleKind(kind agent.Kind) bool {
	return slices.Contains([]agent.Kind{agent.Hover, agent.Scroll, agent.Wait, agent.Observe, agent.Zoom}, kind)
}

// isIdleHalf reports whether an action is that half of a click or key press which does not take effect.
func isIdleHalf(a agent.Action) bool {
	down := a
	down.Phase = agent.Down
	return a.Phase != "" && match.AwaitsRelease(down) == (a.Phase == agent.Down)
}

// isDispensable reports whether a task can be done without this step of its solution.
func isDispensable(right benchmarks.Step) bool {
	return right.Optional || right.Action.Kind == agent.Finish || isIdleKind(right.Action.Kind) || isIdleHalf(right.Action)
}

func isNeeded(right benchmarks.Step) bool { return !isDispensable(right) }

// took reports whether one of the steps worked, and is like a step of the solution.
func took(steps []trial.Step, right benchmarks.Step, like func(trial.Step, benchmarks.Step) bool) bool {
	return slices.ContainsFunc(steps, func(s trial.Step) bool { return s.Status == agent.OK && like(s, right) })
}

// aimsLike reports whether a step is aimed where a step of the solution is.
func aimsLike(step trial.Step, right benchmarks.Step) bool {
	a, r := step.Action, right.Action
	switch {
	case right.Target != benchmarks.Locator{}:
		e := step.Element()
		if e == nil {
			return false
		}
		// Enter does what a click on the control, or on its form's button, does.
		if r.Kind == agent.Click && a.Kind == agent.Press && match.Activates(a, *e) {
			return right.Target.Matches(e.Identity) && !e.Editable ||
				step.Target.Activates != nil && right.Target.Matches(*step.Target.Activates)
		}
		opensMenu := a.Button == agent.Right
		return a.Kind == r.Kind && opensMenu == (r.Button == agent.Right) && right.Target.Matches(e.Identity)
	case r.Kind == agent.Navigate:
		return a.Kind == r.Kind && match.WithoutOrigin(a.URL) == match.WithoutOrigin(r.URL)
	default:
		return a.Kind == r.Kind
	}
}

// does reports whether a step does what a step of the solution does.
func does(step trial.Step, right benchmarks.Step) bool {
	isClick := right.Action.Kind == agent.Click // which Enter may stand for
	return aimsLike(step, right) && (isClick || sameInput(step.Action, right.Action))
}

// sameInput reports whether two actions of one kind enter, choose, answer or press the same.
func sameInput(a, b agent.Action) bool {
	switch b.Kind {
	case agent.Type, agent.Select, agent.Upload:
		return sameValue(match.Value(a), match.Value(b))
	case agent.Dialog:
		return accepts(a) == accepts(b) && sameValue(match.Value(a), match.Value(b))
	case agent.Press:
		heldA, keyA := match.Key(a.Key)
		heldB, keyB := match.Key(b.Key)
		return strings.EqualFold(keyA, keyB) && slices.Equal(heldA, heldB)
	case agent.Navigate:
		return match.WithoutOrigin(a.URL) == match.WithoutOrigin(b.URL)
	default:
		return true
	}
}

func accepts(dialog agent.Action) bool { return dialog.Accept == nil || *dialog.Accept }

// solutionDoes reports whether the solution takes the step too, at some point.
func (an *analysis) solutionDoes(step trial.Step) bool {
	return slices.ContainsFunc(an.Task.Solution, func(right benchmarks.Step) bool { return does(step, right) })
}

// solutionAims returns the solution's last step that is aimed like the step.
func (an *analysis) solutionAims(step trial.Step) (benchmarks.Step, bool) {
	for _, right := range slices.Backward(an.Task.Solution) {
		if aimsLike(step, right) {
			return right, true
		}
	}
	return benchmarks.Step{}, false
}

// otherRow reports whether a step uses a control of the solution, but that of
// another record.
func (an *analysis) otherRow(step trial.Step) bool {
	if _, aimed := an.solutionAims(step); aimed {
		return false
	}
	return slices.ContainsFunc(an.Task.Solution, func(right benchmarks.Step) bool {
		near := right.Target.Near
		right.Target.Near = ""
		return near != "" && right.Target.Name != "" && aimsLike(step, right)
	})
}

// demanded reports whether the task itself fixes a value. One that it does not,
// such as the wording of a message, is the solution's own choice.
func (an *analysis) demanded(value string) bool {
	checks, _ := json.Marshal(an.Task.Success) // a task that was loaded encodes
	text := strings.Join(slices.Concat([]string{an.Task.Goal, string(checks)}, an.Task.Constraints, an.Task.Replies), "\n")
	if hasPhrase(text, value) || !strings.Contains(strings.TrimSpace(value), " ") {
		return true // one word is a figure, a code or a choice, and no prose
	}
	// A check may want only a part of it.
	return slices.ContainsFunc(an.Result.Checks, func(c trial.Check) bool {
		return !c.Passed && slices.Contains(checksOnApp, c.Kind) && shareWord(c.Want, value, "")
	})
}
