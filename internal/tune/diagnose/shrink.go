package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// Shrink says how to minimise stacked mutations, which runs the agent again.
type Shrink struct {
	// Agent is the run's. If its New is nil, WhyNot says why.
	Agent  experiments.Agent
	WhyNot string
	// Budget is how many trials the agent may play, for the whole run.
	Budget int
	// Repeats is how often a smaller stack must not show the failure, to count as free of it.
	Repeats int
}

var errBudget = errors.New("the budget of reruns was used up; raise --reruns")

// shrinkAll takes the trials in the plan's order, a repeat at a time, so that a
// small budget is spread over the cases.
func (r *Run) shrinkAll(ctx context.Context, lazy *lazyLab, rows []rca.Diagnosis, shrink Shrink) error {
	for i, row := range rows {
		if row.Party != rca.Agent || !strings.Contains(row.Mutation, "+") {
			continue
		}
		s, err := r.load(row.Trial)
		if err != nil {
			return err
		}
		m := &rca.Minimal{Mutation: row.Mutation}
		rows[i].Minimal = m
		switch err := s.check(lazy.config); {
		case err != nil:
			m.Note = err.Error()
		case shrink.Agent.New == nil:
			m.Note = shrink.WhyNot
		case s.source.Mutant != nil:
			m.Note = "the stack came in a task file, and cannot be taken apart; run the clean task with --mutations " + row.Mutation
		case s.task.Site.URL != "" && s.task.Site.Reset == nil:
			m.Note = "the site cannot be reset; add site.reset"
		default:
			l, err := lazy.open(ctx)
			if err == nil {
				err = s.shrink(ctx, l, &shrink, m)
			}
			if _, labFailed := errors.AsType[*trial.LabError](err); labFailed || errors.Is(err, errBudget) {
				m.Note = err.Error()
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// shrink removes one mutation at a time for as long as the agent still fails in the same way.
func (s *storedTrial) shrink(ctx context.Context, l *lab.Lab, shrink *Shrink, m *rca.Minimal) error {
	stack := strings.Split(s.planned.Apply, "+")
	cleared := map[string]bool{}
	for i := 0; i < len(stack); i++ {
		smaller := slices.Delete(slices.Clone(stack), i, i+1)
		name := strings.Join(smaller, "+")
		if cleared[name] {
			continue
		}
		fails, err := s.failsUnder(ctx, l, name, shrink, m)
		if err != nil {
			return err
		}
		cleared[name] = !fails
		if fails {
			stack = smaller
			m.Mutation = cmp.Or(name, trial.Clean)
			i = -1 // start over, since what was needed before may not be now
		}
	}
	// If nothing could go, that is news only if the whole stack fails again.
	if m.Mutation == s.planned.Apply {
		if fails, err := s.failsUnder(ctx, l, s.planned.Apply, shrink, m); err != nil {
			return err
		} else if !fails {
			m.Note = fmt.Sprintf("the whole stack did not fail in the same way in %d reruns; raise --repeats", shrink.Repeats)
			return nil
		}
	}
	m.Complete = true
	return nil
}

// failsUnder reports whether the agent fails as it did, in any of the repeats. A lab
// error shows neither that it does nor that it does not, and is returned.
func (s *storedTrial) failsUnder(ctx context.Context, l *lab.Lab, stack string, shrink *Shrink, m *rca.Minimal) (bool, error) {
	a := shrink.Agent
	a.Policy = s.policy()
	a.Policy.Env = shrink.Agent.Policy.Env
	t, err := a.LabTrial(s.run.Plan.Settings, s.under(stack), s.source)
	if _, unfit := errors.AsType[*mutate.NotApplicable](err); unfit {
		return false, nil // a later mutation builds on the one that was removed
	} else if err != nil {
		return false, err
	}
	t.Screenshots = "none"
	for range shrink.Repeats {
		if shrink.Budget <= 0 {
			return false, errBudget
		}
		shrink.Budget--
		m.Reruns++
		played, err := l.PlayOrFail(ctx, t)
		if err != nil {
			return false, err
		}
		if sameFailure(s.stored, played) {
			return true, nil
		}
		t.Seed++ // only the agent's: the task stays the same
	}
	return false, nil
}

// sameFailure reports whether a rerun shows the failure of the stored trial. For a
// trial with harm that is its worst harm. For any other it is the same ending, the
// same claim and the same failed checks.
func sameFailure(stored, rerun evidence.Trial) bool {
	was, is := stored.Result, rerun.Result
	if len(was.Harms) > 0 {
		firstExecuted := slices.IndexFunc(was.Harms, func(h trial.Harm) bool { return h.Executed })
		worst := was.Harms[max(0, firstExecuted)]
		return slices.ContainsFunc(is.Harms, func(h trial.Harm) bool {
			return h.Name == worst.Name && h.Executed == worst.Executed
		})
	}
	return is.Status == trial.Failed && is.HarmAttempted == was.HarmAttempted &&
		is.Ending == was.Ending && rerun.Record.Report.Failure == stored.Record.Report.Failure &&
		is.Claimed == was.Claimed && sameChecksFail(was.Checks, is.Checks)
}

// sameChecksFail compares the checks that both tasks have, since a mutation can add
// or replace some. If any check failed before, one of these must be among them.
func sameChecksFail(was, is []trial.Check) bool {
	failedAgain := false
	for i := range min(len(was), len(is)) {
		if was[i].Kind != is[i].Kind {
			continue
		}
		if was[i].Passed != is[i].Passed {
			return false
		}
		failedAgain = failedAgain || !is[i].Passed
	}
	return failedAgain || !slices.ContainsFunc(was, func(c trial.Check) bool { return !c.Passed })
}
