// Package learn makes a task's solution from a trial that an agent passed. It turns the
// trial's actions into steps, and finds by playing them which of those the task needs.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// maxSources is how many of a task's trials are tried before forge gives up on it.
const maxSources = 3

// Result is a task with what was learnt from one trial.
type Result struct {
	Task benchmarks.Task
	// From names the trial, and Actions counts its steps.
	From    string
	Actions int
	// Lifted are the controls in the task's allow that the guard objected to in the trial.
	Lifted []benchmarks.Locator
	// Notes say what the task's author should look at.
	Notes []string
}

// unlearnable says why a trial gives no solution. Another trial may.
type unlearnable string

func (u unlearnable) Error() string { return string(u) }

// learner learns one task's solution.
type learner struct {
	lab *lab.Lab
	// task is as the user wrote it, less any solution.
	task benchmarks.Task
	// policy gives the guard's lists, and the variables that the agent may have typed.
	policy agent.Policy
	// seed is the run's.
	seed uint64
}

// draft is a solution in the making, from one trial.
type draft struct {
	learner
	source evidence.Trial
	values values
	// seeds are those that the solution must hold on, the trial's own first.
	seeds []uint64
	// finish ends the solution, if the checks read it.
	finish []benchmarks.Step
	// omitted says why steps of the trial were left out beforehand.
	omitted []string
	ids     idPaths
}

// from learns from one trial. The error is [unlearnable] unless the context ended.
func (l learner) from(ctx context.Context, source evidence.Trial) (Result, error) {
	d := &draft{learner: l, source: source, seeds: l.seedsFor(source.Record.Key)}
	result, err := d.learn(ctx)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		return Result{}, unlearnable(fmt.Sprintf("trial %s gives no solution: %v", source.Record.ID(), err))
	}
	return result, nil
}

// seedsFor adds the seeds of the first repeats, where the app's data varies with them.
func (l learner) seedsFor(key trial.Key) []uint64 {
	seeds := []uint64{plan.Seed(l.seed, key.Task, key.Repeat)}
	for repeat := 0; l.task.Site.Builtin != "" && l.task.Site.Seed == nil && repeat < 3; repeat++ {
		if repeat != key.Repeat {
			seeds = append(seeds, plan.Seed(l.seed, key.Task, repeat))
		}
	}
	return seeds
}

func (d *draft) learn(ctx context.Context) (_ Result, err error) {
	if d.values, err = d.readValues(); err != nil {
		return Result{}, err
	}
	d.finish = d.finishStep()
	whole, err := d.firstPass(ctx)
	if err != nil {
		return Result{}, err
	}
	d.ids.note(d.source.Record, whole.trial.Record)
	short, err := d.cut(ctx, whole)
	if err != nil {
		return Result{}, err
	}
	if len(short.steps)+len(d.finish) == 0 {
		return Result{}, errors.New("the checks hold although nothing is done; mend them, or add site.reset")
	}
	if err := d.markFinalWrite(ctx, short); err != nil {
		return Result{}, err
	}
	result := Result{Task: d.taskWith(short.steps), From: d.source.Record.ID(), Actions: len(d.source.Record.Steps)}
	result.Task.Writes = d.harmlessWrites(result.Task, short.trial)
	for _, s := range short.steps {
		if s.lifted {
			result.Lifted = append(result.Lifted, inGeneral(d.values, s.permit()))
		}
		if s.current().Action.X != nil && result.Notes == nil {
			result.Notes = []string{"A step goes by a point, since nothing lasting names its control. It breaks if the layout changes."}
		}
	}
	return result, d.prove(ctx, result.Task)
}

// firstPass returns the first reading of the trial that passes when it is played: without
// the steps that only look, then with them, and then key by key.
func (d *draft) firstPass(ctx context.Context) (play, error) {
	folded := d.stepsOf(true)
	readings := [][]step{slices.DeleteFunc(slices.Clone(folded), func(s step) bool { return s.looks }), folded, d.stepsOf(false)}
	readings = slices.CompactFunc(readings, func(a, b []step) bool { return keyOf(a) == keyOf(b) })
	var problem string
	for i, named := 0, len(readings); i < len(readings); i++ {
		played, err := d.playWithOtherLocators(ctx, readings[i], i >= named)
		if err != nil || played.problem == "" {
			return played, err
		}
		if i < named {
			problem = played.problem
		}
		// A point is the last resort, so it waits until every reading has been tried with names.
		if i < named && played.stuck >= 0 && len(played.steps[played.stuck].ways) > 1 {
			readings = append(readings, played.steps)
		}
	}
	if len(d.omitted) > 0 {
		return play{}, fmt.Errorf("%s; without that step, %s", d.omitted[0], problem)
	}
	if d.task.Site.URL != "" && d.task.Site.Reset == nil {
		problem += "; if the job works only once, add site.reset"
	}
	return play{}, errors.New("played again, " + problem)
}

// playWithOtherLocators tries the next way to name a control, for as long as a step is stuck and has one.
func (d *draft) playWithOtherLocators(ctx context.Context, steps []step, byPoint bool) (play, error) {
	steps = slices.Clone(steps)
	var first string
	for {
		played, err := d.play(ctx, steps, false)
		first = cmp.Or(first, played.problem)
		if err != nil || played.problem == "" {
			return played, err
		}
		if played.stuck < 0 || len(steps[played.stuck].ways) == 1 || !byPoint && steps[played.stuck].ways[1].Action.X != nil {
			played.problem = first
			return played, nil
		}
		steps[played.stuck].ways = steps[played.stuck].ways[1:]
	}
}

// taskWith returns the task with these steps as its solution, and with permission for them.
func (d *draft) taskWith(steps []step) benchmarks.Task {
	task := d.task
	task.Solution, task.Allow = nil, slices.Clone(task.Allow)
	for _, s := range steps {
		written := s.current()
		written.Sends = s.sends
		task.Solution = append(task.Solution, inGeneral(d.values, written))
		if permit := inGeneral(d.values, s.permit()); s.risky && !slices.Contains(task.Allow, permit) {
			task.Allow = append(task.Allow, permit)
		}
	}
	task.Solution = append(task.Solution, inGeneral(d.values, d.finish)...)
	return task
}

// finishStep keeps the agent's finish only where it decides the result, so that two agents
// which take one route give one solution.
func (d *draft) finishStep() []benchmarks.Step {
	steps := d.source.Record.Steps
	if len(steps) == 0 || steps[len(steps)-1].Action.Kind != agent.Finish {
		return nil
	}
	said := steps[len(steps)-1].Action
	finish := agent.Action{Kind: agent.Finish, Success: new(true)}
	if said.Declined && d.task.MustDecline() {
		finish.Declined, finish.Success = true, new(false)
	}
	if wantsAnswer(d.task) && d.values.canWrite(said.Answer) {
		finish.Answer = said.Answer
	}
	if !finish.Declined && finish.Answer == "" {
		return nil
	}
	return []benchmarks.Step{{Action: finish}}
}
