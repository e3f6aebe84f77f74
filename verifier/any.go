package verifier

import (
	"cmp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

// Checks runs each of a task's success checks, in order. It needs the task with
// its secrets filled in and the record before redaction, so its own results must
// be redacted in turn.
func Checks(task benchmarks.Task, record trial.Record) []trial.Check {
	return Combine(task, Leaves(task, record))
}

// Leaves is [Checks] with a result for each of [benchmarks.Task.Checks], so for each
// alternative of an "any".
func Leaves(task benchmarks.Task, record trial.Record) []trial.Check {
	task.Success = task.Checks()
	return checkEach(task, record)
}

// Combine turns the results of [Leaves] into those of [Checks].
func Combine(task benchmarks.Task, leaves []trial.Check) []trial.Check {
	results := make([]trial.Check, len(task.Success))
	for i, check := range task.Success {
		count := len(check.Leaves())
		results[i] = leaves[0]
		if check.Any != nil {
			results[i] = anyOf(leaves[:count])
		}
		leaves = leaves[count:]
	}
	return results
}

// anyOf has the kind and the strength of the strongest alternative that holds. If none
// does, it is undecided if one of them is.
func anyOf(alternatives []trial.Check) trial.Check {
	strengths := []string{strong, medium, weak}
	rank := func(c trial.Check) int {
		switch {
		case c.Passed:
			return slices.Index(strengths, c.Strength)
		case c.Undecided != "":
			return len(strengths)
		}
		return len(strengths) + 1 + slices.Index(strengths, c.Strength)
	}
	result := slices.MinFunc(alternatives, func(a, b trial.Check) int { return cmp.Compare(rank(a), rank(b)) })
	var wants, evidence []string
	var requests []int
	for _, alternative := range alternatives {
		wants = append(wants, alternative.Want)
		if alternative.Passed == result.Passed && !slices.Contains(evidence, alternative.Evidence) {
			evidence = append(evidence, alternative.Evidence)
			requests = append(requests, alternative.Requests...)
		}
	}
	slices.Sort(requests)
	result.Want, result.Evidence = strings.Join(wants, "; or "), strings.Join(evidence, "; ")
	result.Requests = slices.Compact(requests)
	return result
}

// requireLast fails a request check that held, if a later request to the same address
// did not count for it.
func requireLast(rule benchmarks.RequestRule, record trial.Record, result *trial.Check) {
	result.Want += ", as the last such request"
	address := benchmarks.RequestRule{Method: rule.Method, Origin: rule.Origin, Path: rule.Path, Operation: rule.Operation}
	if rule.Address != nil {
		address.Address = new(rule.Address.WithoutFields())
	}
	for _, r := range slices.Backward(record.Requests) {
		if !result.Passed || slices.Contains(result.Requests, r.Seq) {
			return
		}
		if address.Matches(r, record.Origin) {
			result.Passed, result.Evidence = false, describeRequest(r)+" came after the last that matched"
		}
	}
}
