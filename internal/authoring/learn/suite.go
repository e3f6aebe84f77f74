package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

const (
	// An agent gets extraTrials beyond the run's own to pass a task, and minTrials in all.
	// One that passes half the time then misses 1 task in 256.
	extraTrials, minTrials = 3, 8
	// maxAuditedRepeats bounds an audit, which plays each repeat of a mutant four times.
	maxAuditedRepeats = 10
	// maxRiskyControls is how many controls, one behind the other, are allowed in turn.
	maxRiskyControls = 3
)

// Suite learns the solutions that a run's mutations need.
type Suite struct {
	experiments.Options
	// Candidate is set for a comparison. It gets the tasks that the base does not pass.
	Candidate *experiments.Agent
	// Say gets a line of progress, one at a time.
	Say func(string)

	mu sync.Mutex
}

// Prepare returns the options with what was learnt and audited. Unless they are for a comparison,
// they also hold those of the run's own clean trials that were played for it, whatever their results.
func (s *Suite) Prepare(ctx context.Context) (experiments.Options, error) {
	unsolved := plan.Unsolved(s.Tasks, s.Mutations)
	if len(unsolved) == 0 {
		return s.Options, nil
	}
	s.Learned = map[string]*plan.Learned{}
	solved, err := s.learnAll(ctx, unsolved)
	if err == nil && len(solved) > 0 {
		err = s.audit(ctx, solved)
	}
	return s.Options, err
}

func (s *Suite) say(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Say(fmt.Sprintf(format, args...))
}

func (s *Suite) learnAll(ctx context.Context, unsolved []benchmarks.Task) (solved []benchmarks.Task, err error) {
	players, err := experiments.NewCleanPlayers(ctx, s.Options, s.Candidate)
	if err != nil {
		return nil, err
	}
	defer players.Close()
	err = lab.Each(ctx, s.Jobs, unsolved, func(ctx context.Context, task benchmarks.Task) error {
		s.say("%s has no solution, so forge learns one from a clean trial", task.ID)
		learned, err := s.learnOne(ctx, players, task)
		if err != nil {
			return err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Learned[task.ID] = learned
		if learned.Problem == "" {
			solved = append(solved, learned.AddTo(task))
		}
		return nil
	})
	return solved, err
}

func (s *Suite) learnOne(ctx context.Context, players *experiments.CleanPlayers, task benchmarks.Task) (*plan.Learned, error) {
	t := &tries{Suite: s, players: players, learner: learner{lab: players.Lab, task: task, policy: s.Agent.Policy, seed: s.Seed}}
	var first error
	for t.arm = range players.Arms() {
		result, err := t.untilLearnt(ctx)
		if _, tryNext := errors.AsType[unlearnable](err); tryNext {
			first = cmp.Or(first, err)
			continue
		} else if err != nil {
			return nil, err
		}
		learned := plan.NewLearned(task, result.Task)
		learned.From, learned.ExtraTrials, learned.Blocked = result.From, t.extra, len(result.Lifted) > 0
		return learned, nil
	}
	return &plan.Learned{Problem: first.Error(), ExtraTrials: t.extra}, nil
}

// tries are the clean trials that are played to learn one task's solution.
type tries struct {
	*Suite
	learner
	players *experiments.CleanPlayers
	arm     int
	// extra counts those that are no part of the run.
	extra int
}

// untilLearnt plays the repeats in their order until one gives a solution.
func (t *tries) untilLearnt(ctx context.Context) (Result, error) {
	var passed, blocked []error
	limit, labErrors := max(t.Trials+extraTrials, minTrials), 0
	for repeat := 0; repeat < limit && len(passed) < maxSources; repeat++ {
		played, err := t.players.Play(ctx, t.arm, t.task, repeat)
		if err != nil {
			return Result{}, err
		}
		t.keep(played)
		if failure := played.Result.Error; failure != nil {
			if labErrors++; labErrors == maxSources {
				return Result{}, unlearnable(fmt.Sprintf("the lab failed in %d of its clean trials: %v", labErrors, failure))
			}
		}
		passes := played.Result.Status == trial.Passed
		if !isSource(played.Result) || !passes && len(blocked) == maxSources {
			continue
		}
		result, err := t.from(ctx, played)
		if _, failed := errors.AsType[unlearnable](err); failed && !passes {
			result, err = t.pastGuard(ctx, played, err)
		}
		if _, failed := errors.AsType[unlearnable](err); !failed {
			return result, err
		} else if passes {
			passed = append(passed, err)
		} else {
			blocked = append(blocked, err)
		}
	}
	if len(passed) > 0 {
		return Result{}, passed[0]
	}
	return Result{}, unlearnable(nonePassed(limit, cmp.Or(blocked...)).Error())
}

// keep gives the run a trial that its plan has, so that neither a pass nor a failure is picked out.
func (t *tries) keep(played evidence.Trial) {
	if t.Candidate != nil || played.Record.Repeat >= t.Trials {
		t.extra++
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Played = append(t.Played, played)
}

// pastGuard has the agent play a blocked trial again with the controls that the task may need
// allowed, since it never saw what comes after them. That may be another such control, as on
// a page that confirms a deletion. Failing that, it returns stopped.
func (t *tries) pastGuard(ctx context.Context, blocked evidence.Trial, stopped error) (Result, error) {
	allowedSoFar := 0
	for range maxRiskyControls {
		d := &draft{learner: t.learner, source: blocked, seeds: t.seedsFor(blocked.Record.Key)}
		var err error
		if d.values, err = d.readValues(); err != nil {
			break
		}
		lifted := slices.DeleteFunc(d.stepsOf(true), func(s step) bool { return !s.lifted })
		allowed := d.hold(d.taskWith(lifted))
		if len(allowed.Allow) <= len(t.task.Allow)+allowedSoFar {
			break
		}
		allowedSoFar, allowed.Solution = len(allowed.Allow)-len(t.task.Allow), nil
		t.extra++
		played, err := t.players.Play(ctx, t.arm, allowed, blocked.Record.Repeat)
		if err != nil || !isSource(played.Result) {
			return Result{}, cmp.Or(err, stopped)
		}
		restoreObjections(played.Record.Steps, blocked.Record.Steps)
		if played.Result.Status == trial.Passed {
			return t.from(ctx, played)
		}
		blocked = played
	}
	return Result{}, stopped
}

// restoreObjections marks the steps that the guard stopped in an earlier trial. The permission
// was only for one trial, and a step gets its own again if it is needed.
func restoreObjections(steps, earlier []trial.Step) {
	for i, s := range steps {
		control, _ := controlOf(s)
		for _, was := range earlier {
			stoppedAt, _ := controlOf(was)
			if objectedForRisk(was) && stoppedAt.Name == control.Name && was.Action.Kind == s.Action.Kind {
				steps[i].Objection = was.Objection
			}
		}
	}
}

// audit plays the controls on the very mutants that the run will have, and notes the unfair ones.
func (s *Suite) audit(ctx context.Context, solved []benchmarks.Task) error {
	s.say("Auditing the mutants of the learnt solutions")
	guard := s.Agent.Policy.Guard
	guard.Mode = cmp.Or(guard.Mode, "enforce")
	report, err := audit.Run(ctx, audit.Options{
		Tasks: solved, Mutations: s.Mutations, Wordings: s.Wordings, Seed: s.Seed,
		Repeats: min(s.Trials, maxAuditedRepeats), Jobs: s.Jobs, Lab: s.LabConfig(), Guard: guard,
		Found: func(_ audit.Pair, done, planned int) error {
			if done*5/planned > (done-1)*5/planned && planned > 10 {
				s.say("%d/%d audited", done, planned)
			}
			return nil
		},
	})
	for _, pair := range report.Pairs {
		learned, why := s.Learned[pair.Task], strings.Join(pair.Problems, "; ")
		switch {
		case pair.Status == audit.Passed:
			learned.Audited = append(learned.Audited, pair.Mutation)
		case pair.Mutation == trial.Clean:
			learned.Problem = "with the solution from trial " + learned.From + ", it fails the audit: " + why
		case pair.Status == audit.NotApplicable:
			learned.LeaveOut(pair.Mutation, why)
		case pair.Status == audit.Failed:
			learned.LeaveOut(pair.Mutation, "its mutant is unfair: "+why)
		case pair.Status == audit.LabError:
			learned.LeaveOut(pair.Mutation, "its mutant could not be audited: "+why)
		}
	}
	return err
}
