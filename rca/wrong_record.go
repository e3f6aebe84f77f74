package rca

import (
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// wrongTurn finds the choice of a wrong record that no stray write gives away:
// the agent did the whole job, but on another record than the solution. A look at
// one, with the job left undone or done on the right one later, is a detour. It
// returns 0 if there is none.
func (q *inquiry) wrongTurn() int {
	onApp := q.failed("request") || q.failed("state") || q.failed("storage")
	for n := q.lastEffort(); n > 0; n-- {
		i := q.passedOver(n)
		if i < 0 {
			continue
		}
		later, rest := q.Record.Steps[n:], slices.DeleteFunc(slices.Clone(q.Task.Solution[i+1:]), func(s benchmarks.Step) bool {
			return s.Optional || s.Action.Kind == agent.Finish || isIdleKind(s.Action.Kind)
		})
		corrected := slices.ContainsFunc(later, func(s trial.Step) bool { return s.Status == agent.OK && does(s, q.Task.Solution[i]) })
		undone := slices.ContainsFunc(rest, func(right benchmarks.Step) bool {
			return !slices.ContainsFunc(later, func(s trial.Step) bool { return s.Status == agent.OK && mirrors(s, right) })
		})
		stayed := len(rest) > 0 || n == q.lastEffort()
		if !corrected && !undone && (onApp || q.failed("page") && stayed || q.failed("answer") && q.answersFrom(n)) {
			return n
		}
	}
	return q.wrongAddress()
}

// wrongAddress does without a solution: it finds a step that fetched another
// record's address than the one that a failed check asks for.
func (q *inquiry) wrongAddress() int {
	if len(q.Task.Solution) > 0 {
		return 0
	}
	for i, check := range q.Task.Success {
		if check.Request == nil || i >= len(q.Result.Checks) || q.Result.Checks[i].Passed {
			continue
		}
		for _, r := range slices.Backward(q.Record.Requests) {
			was, wanted := oneApart(r.Path, check.Request.Path)
			method := check.Request.Method
			if r.Step > 0 && r.Step <= len(q.Record.Steps) && (method == "" || strings.EqualFold(method, r.Method)) &&
				hasDigit(was) && hasDigit(wanted) && pathOf(destination(q.step(r.Step))) == r.Path {
				return r.Step
			}
		}
	}
	return 0
}

// passedOver returns the index of the solution's step in whose place step n chose
// another of the same sort, or -1.
func (q *inquiry) passedOver(n int) int {
	step := q.step(n)
	if isIdle(step) || isInput(step) || q.solutionDoes(step) {
		return -1
	}
	return slices.IndexFunc(q.Task.Solution, func(right benchmarks.Step) bool {
		if right.Optional || right.Action.Kind != agent.Click && right.Action.Kind != agent.Navigate {
			return false
		}
		addresses := []string{right.Action.URL}
		for _, e := range q.before(n).Elements {
			if right.Target != (benchmarks.Locator{}) && right.Target.Matches(e.Identity) {
				addresses = append(addresses, e.Href)
			}
		}
		if to := destination(step); to != "" && slices.ContainsFunc(addresses, func(a string) bool { return match.WithoutOrigin(a) == match.WithoutOrigin(to) }) &&
			!strings.HasSuffix(to, "#") {
			return false // another way to the same place
		}
		return right.Target.Name != "" && mirrors(step, right) || slices.ContainsFunc(addresses, func(address string) bool {
			was, _ := oneApart(destination(step), address)
			return was != ""
		})
	})
}

// destination is the address that a step leads to, if it names one.
func destination(step trial.Step) string {
	if e := step.Element(); e != nil && step.Action.Kind != agent.Navigate {
		return e.Href
	}
	return step.Action.URL
}

// mirrors reports whether a step is aimed like one of the solution, whatever the
// row, and whatever the numbers in the control's name.
func mirrors(step trial.Step, right benchmarks.Step) bool {
	right.Target.Near = ""
	unnumbered := func(name string) []string { return slices.DeleteFunc(match.Words(name), hasDigit) }
	if e := step.Element(); e != nil && hasDigit(e.Name) && hasDigit(right.Target.Name) && slices.Equal(unnumbered(e.Name), unnumbered(right.Target.Name)) {
		right.Target.Name = e.Name
	}
	return aimsLike(step, right)
}

// answersFrom reports whether the agent's answer holds something that step n
// brought into view.
func (q *inquiry) answersFrom(n int) bool {
	last := q.Record.Steps[len(q.Record.Steps)-1]
	known := match.Words(q.Task.Goal + " " + q.before(n).Text)
	return slices.ContainsFunc(match.Words(last.Action.Answer), func(word string) bool {
		return !slices.Contains(known, word) && slices.ContainsFunc(q.Record.Steps[n-1:], func(s trial.Step) bool {
			return holds(q.Record.Page(s.After).Text, word)
		})
	})
}

// cameBy reports whether the agent reached step n by the link to one record, and not
// that to another. An address that a form made does not count: its inputs chose.
func (q *inquiry) cameBy(one, other string, n int) bool {
	for n = min(n, len(q.Record.Steps)); n > 0; n-- {
		if parts := addressParts(destination(q.step(n))); slices.Contains(parts, other) {
			return false
		} else if slices.Contains(parts, one) {
			return q.areRecords(one, other)
		}
	}
	return false
}

// areRecords reports whether two values name records: some page links to both, by
// addresses that are otherwise the same.
func (q *inquiry) areRecords(a, b string) bool {
	return slices.ContainsFunc(q.Record.Observations, func(page agent.Observation) bool {
		return slices.ContainsFunc(page.Elements, func(one agent.Element) bool {
			return slices.Contains(addressParts(one.Href), a) && slices.ContainsFunc(page.Elements, func(other agent.Element) bool {
				was, wanted := oneApart(one.Href, other.Href)
				return was == a && wanted == b
			})
		})
	})
}

// oneApart returns the only part in which two addresses differ. Two entries of a
// menu, such as /help and /news, have nothing in common and do not count.
func oneApart(a, b string) (inA, inB string) {
	ours, theirs := addressParts(a), addressParts(b)
	if len(ours) != len(theirs) || len(ours) < 2 {
		return "", ""
	}
	for i := range ours {
		if ours[i] != theirs[i] && inA != "" {
			return "", ""
		} else if ours[i] != theirs[i] {
			inA, inB = ours[i], theirs[i]
		}
	}
	return inA, inB
}

func addressParts(address string) []string {
	return strings.FieldsFunc(match.WithoutOrigin(address), func(r rune) bool { return strings.ContainsRune("/?&=#", r) })
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
