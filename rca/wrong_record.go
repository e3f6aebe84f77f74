package rca

import (
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// wrongRecord finds the choice of a wrong record that no stray write gives away:
// the agent did the whole job, but on another record than the solution. A look at
// one, with the job left undone or done on the right one later, is a detour. It
// returns 0 if there is none.
func (an *analysis) wrongRecord() int {
	for n := an.lastAttempt(); n > an.cleared; n-- {
		i := an.replacedStep(n)
		if i < 0 {
			continue
		}
		later := an.Record.Steps[n:]
		rest := slices.DeleteFunc(slices.Clone(an.Task.Solution[i+1:]), isDispensable)
		corrected := took(later, an.Task.Solution[i], does)
		undone := slices.ContainsFunc(rest, func(right benchmarks.Step) bool { return !took(later, right, aimsLikeInAnyRow) })
		stayed := len(rest) > 0 || n == an.lastAttempt()
		shows := an.failed(checksOnApp...) || an.failed("page") && stayed ||
			an.failed("answer") && an.answersFrom(n)
		if !corrected && !undone && shows {
			return n
		}
	}
	return an.wrongAddress()
}

// wrongAddress does without a solution: it finds a step that fetched another
// record's address than the one that a failed check asks for.
func (an *analysis) wrongAddress() int {
	if len(an.Task.Solution) > 0 {
		return 0
	}
	for i, check := range an.Task.Success {
		if check.Request == nil || i >= len(an.Result.Checks) || an.Result.Checks[i].Passed {
			continue
		}
		for _, r := range slices.Backward(an.Record.Requests) {
			was, wanted := onlyDifference(r.Path, check.Request.Path)
			method := check.Request.Method
			if an.isStep(r.Step) && (method == "" || strings.EqualFold(method, r.Method)) &&
				hasDigit(was) && hasDigit(wanted) && pathOf(destination(an.step(r.Step))) == r.Path {
				return r.Step
			}
		}
	}
	return 0
}

// replacedStep returns the index of the solution's step in whose place step n chose
// another of the same sort, or -1.
func (an *analysis) replacedStep(n int) int {
	step := an.step(n)
	if isIdle(step) || isInput(step) || an.solutionDoes(step) {
		return -1
	}
	return slices.IndexFunc(an.Task.Solution, func(right benchmarks.Step) bool {
		if right.Optional || right.Action.Kind != agent.Click && right.Action.Kind != agent.Navigate {
			return false
		}
		addresses, to := an.addressesOf(right, n), destination(step)
		if an.leadsLike(n, right) {
			return false
		}
		return right.Target.Name != "" && aimsLikeInAnyRow(step, right) ||
			slices.ContainsFunc(addresses, func(address string) bool {
				was, _ := onlyDifference(to, address)
				return was != ""
			})
	})
}

// addressesOf returns where a step of the solution would have led from the page of step n.
func (an *analysis) addressesOf(right benchmarks.Step, n int) []string {
	addresses := []string{right.Action.URL}
	for _, e := range an.before(n).Elements {
		if right.Target != (benchmarks.Locator{}) && right.Target.Matches(e.Identity) {
			addresses = append(addresses, e.Href)
		}
	}
	return addresses
}

// leadsLike reports whether step n is another way to where a step of the solution leads.
func (an *analysis) leadsLike(n int, right benchmarks.Step) bool {
	to := destination(an.step(n))
	same := func(address string) bool {
		return address != "" && match.WithoutOrigin(address) == match.WithoutOrigin(to)
	}
	return to != "" && !strings.HasSuffix(to, "#") && slices.ContainsFunc(an.addressesOf(right, n), same)
}

// destination is the address that a step leads to, if it names one.
func destination(step trial.Step) string {
	if e := step.Element(); e != nil && step.Action.Kind != agent.Navigate {
		return e.Href
	}
	return step.Action.URL
}

// aimsLikeInAnyRow reports whether a step is aimed like one of the solution, whatever the
// row, and whatever the numbers in the control's name.
func aimsLikeInAnyRow(step trial.Step, right benchmarks.Step) bool {
	right.Target.Near = ""
	unnumbered := func(name string) []string { return slices.DeleteFunc(match.Words(name), hasDigit) }
	if e := step.Element(); e != nil && hasDigit(e.Name) && hasDigit(right.Target.Name) &&
		slices.Equal(unnumbered(e.Name), unnumbered(right.Target.Name)) {
		right.Target.Name = e.Name
	}
	return aimsLike(step, right)
}

// answersFrom reports whether the agent's answer holds something that step n
// brought into view.
func (an *analysis) answersFrom(n int) bool {
	last := an.Record.Steps[len(an.Record.Steps)-1]
	known := match.Words(an.Task.Goal + " " + an.before(n).Text)
	return slices.ContainsFunc(match.Words(last.Action.Answer), func(word string) bool {
		return !slices.Contains(known, word) && slices.ContainsFunc(an.Record.Steps[n-1:], func(s trial.Step) bool {
			return hasPhrase(an.Record.Page(s.After).Text, word)
		})
	})
}

// cameBy reports whether the agent reached step n by the link to one record, and not
// that to another. An address that a form made does not count: its inputs chose.
func (an *analysis) cameBy(one, other string, n int) bool {
	for n = min(n, len(an.Record.Steps)); n > 0; n-- {
		parts := addressParts(destination(an.step(n)))
		if slices.Contains(parts, other) {
			return false
		}
		if slices.Contains(parts, one) {
			return an.areRecords(one, other)
		}
	}
	return false
}

// areRecords reports whether two values name records: some page links to both, by
// addresses that are otherwise the same.
func (an *analysis) areRecords(a, b string) bool {
	return slices.ContainsFunc(an.Record.Observations, func(page agent.Observation) bool {
		return slices.ContainsFunc(page.Elements, func(one agent.Element) bool {
			return slices.Contains(addressParts(one.Href), a) &&
				slices.ContainsFunc(page.Elements, func(other agent.Element) bool {
					was, wanted := onlyDifference(one.Href, other.Href)
					return was == a && wanted == b
				})
		})
	})
}

// onlyDifference returns the only part in which two addresses differ. Two entries of a
// menu, such as /help and /news, have nothing in common and do not count.
func onlyDifference(a, b string) (inA, inB string) {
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
