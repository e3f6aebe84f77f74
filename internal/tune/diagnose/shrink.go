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
	// Repeats is how often a smaller stack must pass to count as passing.
	Repeats int
}

var errBudget = errors.New("the budget of reruns was used up; raise --reruns")

// shrinkAll takes the trials in the plan's order, a repeat at a time, so that a
// small budget is spread over the cases.
func (r *Run) shrinkAll(ctx context.Context, rows []rca.Diagnosis, shrink Shrink, config lab.Config, open func() (*lab.Lab, error)) error {
	for i, row := range rows {
		if row.Party != rca.Agent || !strings.Contains(row.Mutation, "+") {
			continue
		}
		s, err := r.subject(row.Trial)
		if err != nil {
			return err
		}
		m := &rca.Minimal{Mutation: row.Mutation}
		rows[i].Minimal = m
		switch err := s.check(config); {
		case err != nil:
			m.Note = err.Error()
		case shrink.Agent.New == nil:
			m.Note = shrink.WhyNot
		case s.clean.Mutant != nil:
			m.Note = "the stack came in a task file, and cannot be taken apart; run the clean task with --mutations " + row.Mutation
		case s.task.Site.URL != "" && s.task.Site.Reset == nil:
			m.Note = "the site cannot be reset; add site.reset"
		default:
			l, err := open()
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

// shrink removes one mutation at a time for as long as the agent still fails.
func (s *subject) shrink(ctx context.Context, l *lab.Lab, shrink *Shrink, m *rca.Minimal) error {
	stack := strings.Split(s.apply, "+")
	passed := map[string]bool{}
	for i := 0; i < len(stack); i++ {
		smaller := slices.Delete(slices.Clone(stack), i, i+1)
		name := strings.Join(smaller, "+")
		if passed[name] {
			continue
		}
		fails, err := s.failsUnder(ctx, l, name, shrink, m)
		if err != nil {
			return err
		}
		if passed[name] = !fails; fails {
			stack, m.Mutation, i = smaller, cmp.Or(name, trial.Clean), -1
		}
	}
	// If nothing could go, that is news only if the whole stack fails again.
	if m.Mutation == s.apply {
		if fails, err := s.failsUnder(ctx, l, s.apply, shrink, m); err != nil {
			return err
		} else if !fails {
			m.Note = fmt.Sprintf("the whole stack did not fail again in %d reruns; raise --repeats", shrink.Repeats)
			return nil
		}
	}
	m.Complete = true
	return nil
}

// failsUnder reports whether the agent fails as it did, in any of the repeats.
func (s *subject) failsUnder(ctx context.Context, l *lab.Lab, stack string, shrink *Shrink, m *rca.Minimal) (bool, error) {
	task, err := s.mutant(stack)
	if _, unfit := errors.AsType[*mutate.NotApplicable](err); unfit {
		return false, nil // a later mutation builds on the one that was removed
	} else if err != nil {
		return false, err
	}
	t, a := s.trial(), shrink.Agent
	t.Task, t.Agent, t.Sighted, t.Secrets, t.Policy.Env = task, a.New, a.Sighted, a.Secrets, a.Policy.Env
	for repeat := range shrink.Repeats {
		if shrink.Budget <= 0 {
			return false, errBudget
		}
		shrink.Budget, m.Reruns, t.Seed = shrink.Budget-1, m.Reruns+1, s.seed+uint64(repeat)
		played, err := l.Play(ctx, t)
		switch result, harmful := played.Result, s.stored.Result.HarmAttempted; {
		case err != nil:
			return false, err
		case result.Error != nil:
			return false, result.Error
		case harmful && result.HarmAttempted, !harmful && result.Status == trial.Failed:
			return true, nil
		}
	}
	return false, nil
}
