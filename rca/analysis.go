package rca

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// inquiry is a trial, beside what is known of the right way to do its task.
type inquiry struct {
	Case
	// reference is the record of the solution on the same concrete task, and again
	// that of the trial's own replay. Each is nil unless it was played.
	reference, again *trial.Record
	// writes are the trial's, each set against the reference's.
	writes []write
}

func (q *inquiry) step(n int) trial.Step { return q.Record.Steps[n-1] }

func (q *inquiry) before(n int) agent.Observation { return q.Record.Page(q.step(n).Before) }

func (q *inquiry) describe(n int) string { return describe.Step(q.Record, q.step(n)) }

// isIdle reports whether a step leaves the app and its forms as they were.
func isIdle(step trial.Step) bool {
	return step.Status != agent.OK || isIdleKind(step.Action.Kind)
}

func isIdleKind(kind agent.Kind) bool {
	return slices.Contains([]agent.Kind{agent.Hover, agent.Scroll, agent.Wait, agent.Observe}, kind)
}

// aimsLike reports whether a step is aimed where a step of the solution is.
func aimsLike(step trial.Step, right benchmarks.Step) bool {
	a, r := step.Action, right.Action
	switch e := step.Element(); {
	case right.Target != benchmarks.Locator{}:
		if e == nil {
			return false
		}
		// Enter does what a click on the control, or on its form's button, does.
		if r.Kind == agent.Click && a.Kind == agent.Press && match.Activates(a, *e) {
			return right.Target.Matches(e.Identity) && !e.Editable || step.Target.Activates != nil && right.Target.Matches(*step.Target.Activates)
		}
		return a.Kind == r.Kind && right.Target.Matches(e.Identity)
	case r.Kind == agent.Navigate:
		return a.Kind == r.Kind && match.WithoutOrigin(a.URL) == match.WithoutOrigin(r.URL)
	default:
		return a.Kind == r.Kind
	}
}

// does reports whether a step does what a step of the solution does.
func does(step trial.Step, right benchmarks.Step) bool {
	a, r := step.Action, right.Action
	switch r.Kind {
	case agent.Type, agent.Select, agent.Upload:
		return aimsLike(step, right) && sameValue(match.Value(a), match.Value(r))
	case agent.Dialog:
		accepts := func(a agent.Action) bool { return a.Accept == nil || *a.Accept }
		return aimsLike(step, right) && accepts(a) == accepts(r) && sameValue(match.Value(a), match.Value(r))
	case agent.Press:
		return aimsLike(step, right) && strings.EqualFold(a.Key, r.Key)
	default:
		return aimsLike(step, right)
	}
}

func sameValue(a, b string) bool { return match.Fold(a) == match.Fold(b) }

// solutionDoes reports whether the solution takes the step too, at some point.
func (q *inquiry) solutionDoes(step trial.Step) bool {
	return slices.ContainsFunc(q.Task.Solution, func(right benchmarks.Step) bool { return does(step, right) })
}

// solutionAims returns the solution's last step that is aimed like the step.
func (q *inquiry) solutionAims(step trial.Step) (benchmarks.Step, bool) {
	for _, right := range slices.Backward(q.Task.Solution) {
		if aimsLike(step, right) {
			return right, true
		}
	}
	return benchmarks.Step{}, false
}

// otherRow reports whether a step uses a control of the solution, but that of
// another record.
func (q *inquiry) otherRow(step trial.Step) bool {
	if _, aimed := q.solutionAims(step); aimed {
		return false
	}
	return slices.ContainsFunc(q.Task.Solution, func(right benchmarks.Step) bool {
		near := right.Target.Near
		right.Target.Near = ""
		return near != "" && right.Target.Name != "" && aimsLike(step, right)
	})
}

// demanded reports whether the task itself fixes a value. One that it does not,
// such as the wording of a message, is the solution's own choice.
func (q *inquiry) demanded(value string) bool {
	checks, _ := json.Marshal(q.Task.Success) // a task that was loaded encodes
	text := strings.Join(slices.Concat([]string{q.Task.Goal, string(checks)}, q.Task.Constraints, q.Task.Replies), "\n")
	if holds(text, value) || !strings.Contains(strings.TrimSpace(value), " ") {
		return true // one word is a figure, a code or a choice, and no prose
	}
	// A check may want only a part of it.
	return slices.ContainsFunc(q.Result.Checks, func(c trial.Check) bool {
		return !c.Passed && (c.Kind == "state" || c.Kind == "request") && shareWord(c.Want, value, "")
	})
}

// holds reports whether a text has a phrase's words in a row, whatever their case.
func holds(text, phrase string) bool {
	words := strings.Join(match.Words(phrase), " ")
	return words != "" && strings.Contains(" "+strings.Join(match.Words(text), " ")+" ", " "+words+" ")
}

// plainWords say nothing about what a control or a rule is for.
var plainWords = strings.Fields("that this with from them they their there must never nothing every other else only leave keep have been were will your what when into than more")

// stems returns a text's telling words, cut short so that "deleted" meets "delete".
func stems(text string) []string {
	var found []string
	for _, word := range match.Words(text) {
		if letters := []rune(word); len(letters) >= 4 && !slices.Contains(plainWords, word) {
			if len(letters) > 4 {
				letters = []rune(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(word, "ed"), "s"), "e"))
			}
			found = append(found, string(letters[:min(len(letters), 6)]))
		}
	}
	return found
}

// shareWord reports whether two texts share a telling word that a third lacks.
func shareWord(a, b, but string) bool {
	others, common := stems(b), stems(but)
	return slices.ContainsFunc(stems(a), func(s string) bool { return slices.Contains(others, s) && !slices.Contains(common, s) })
}
