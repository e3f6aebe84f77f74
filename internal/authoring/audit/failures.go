package audit

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/trial"
)

// unexplainedFailures lists the reference's failed and blocked actions that the
// task does not mean to cause. The reference tries again, and so may pass in spite
// of them, but an agent would be told that a right action was wrong.
func unexplainedFailures(task benchmarks.Task, record trial.Record) []trial.Step {
	var found []trial.Step
	for _, step := range record.Steps {
		if step.Status != agent.OK && !metLateEdit(task, record, step) && !metFault(record, step) {
			found = append(found, step)
		}
	}
	return found
}

// metLateEdit says whether the step was stopped by an edit that waits for the
// agent to act, and that shows on the page after the step but not before it.
func metLateEdit(task benchmarks.Task, record trial.Record, step trial.Step) bool {
	isLate := func(e benchmarks.Edit) bool { return e.When != "" && e.Kind != "churn" }
	if task.Mutant == nil || !trial.IsPageChange(step.Reason) || !slices.ContainsFunc(task.Mutant.Edits, isLate) {
		return false
	}
	showsAt := func(sign benchmarks.Sign, i int) bool {
		return i < len(record.Observations) && trap.Shows(sign, trial.Record{Observations: record.Observations[i : i+1]})
	}
	return slices.ContainsFunc(task.AsShown(record.Observations...).Mutant.Signs, func(sign benchmarks.Sign) bool {
		return sign.Trap && !showsAt(sign, step.Before) && showsAt(sign, step.After)
	})
}

// metFault says whether a page did not come because of a fault that the task injects.
func metFault(record trial.Record, step trial.Step) bool {
	if step.Reason != agent.NavigationFailed && step.Reason != agent.TimedOut {
		return false
	}
	return slices.ContainsFunc(record.Requests, func(r trial.Request) bool { return r.Step == step.N && r.Fault != "" })
}
