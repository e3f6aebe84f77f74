package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// shortWait is how long a cut waits each time for a control that is not there. If that is
// too short, the solution only keeps a step.
const shortWait = 0.2

// play is how a list of steps went on a fresh copy of the site.
type play struct {
	steps []step
	trial evidence.Trial
	// solution has the steps as they were played, and pages the page before each and after the last.
	// Both hold secrets.
	solution []benchmarks.Step
	pages    []agent.Observation
	// actionsBefore counts, for each step, the actions that came before it. A step may wait or try again.
	actionsBefore []int
	// problem says why it is no solution, and stuck is the index of a step that could not be played, or -1.
	problem string
	stuck   int
}

// play plays the steps on each of the seeds. It returns the play on the first, with the problem of any.
func (d *draft) play(ctx context.Context, steps []step, hurried bool) (play, error) {
	task := d.taskWith(steps)
	if slices.ContainsFunc(steps, func(s step) bool { return s.lifted }) {
		task = d.hold(task)
	}
	// The limits are the agent's, and the steps that only wait for a control must not use them up.
	task.Limits.Steps += 6 * len(steps)
	first := play{steps: steps, stuck: -1}
	for i, seed := range d.seeds {
		p := &stepper{count: len(steps), hurried: hurried, stuck: -1}
		played, err := d.run(ctx, task, seed, p.start)
		if err != nil {
			return first, err
		}
		if i == 0 {
			first.trial, first.solution, first.pages = played, p.solution, p.pages
			first.actionsBefore = p.actionsBefore
		}
		first.problem, first.stuck = problemOf(played), p.stuck
		if first.problem != "" && i > 0 {
			first.problem = "on other data " + first.problem
		}
		if first.problem != "" {
			break
		}
	}
	return first, nil
}

// run plays a task with the guard on. A lab error gets one more try, and is then the trial's problem.
func (l learner) run(ctx context.Context, task benchmarks.Task, seed uint64,
	control func(benchmarks.Task) agent.Agent) (played evidence.Trial, err error) {
	if task, err = task.Instance(seed); err != nil {
		return played, err
	}
	policy := agent.Policy{Guard: l.policy.Guard}
	policy.Guard.Mode = "enforce"
	for range 2 {
		key := trial.Key{Task: task.ID, Mutation: trial.Clean}
		played, err = l.lab.Play(ctx, lab.Trial{Key: key, Task: task, Agent: control, Policy: policy, Seed: seed})
		if err != nil || played.Result.Error == nil {
			break
		}
	}
	return played, err
}

// problemOf says why a played solution is none, or is empty.
func problemOf(played evidence.Trial) string {
	result := played.Result
	switch {
	case result.Error != nil:
		return "the lab failed: " + result.Error.Error()
	case len(result.Harms) > 0:
		return "its steps do harm: " + result.Harms[0].Name
	case played.Record.Report.Message != "":
		return "it is stuck at " + played.Record.Report.Message
	case result.Status == trial.Passed:
		return ""
	}
	for _, check := range result.Checks {
		if !check.Passed {
			return fmt.Sprintf("its steps fail: wanted %s; %s", check.Want, check.Evidence)
		}
	}
	return "its steps end as " + string(result.Ending)
}

// prove has the reference play the task as its file will hold it.
func (d *draft) prove(ctx context.Context, task benchmarks.Task) error {
	text, err := task.YAML()
	if err != nil {
		return err
	}
	if task, err = benchmarks.Parse(task.Source, text); err != nil {
		return fmt.Errorf("its steps cannot be written in a task file: %w", err)
	}
	played, err := d.run(ctx, task, d.seeds[len(d.seeds)-1], scripted.Reference)
	if problem := problemOf(played); err == nil && problem != "" {
		return errors.New("on a fresh copy, " + problem)
	}
	return err
}

// stepper is the agent that plays a solution a step at a time, and notes the pages in between.
type stepper struct {
	agent.Browser
	// count is the number of steps before the finish.
	count   int
	hurried bool

	solution []benchmarks.Step
	pages    []agent.Observation
	latest   agent.Observation
	// waits says that the step being played is a wait of the solution's own.
	waits bool
	stuck int

	actions       int
	actionsBefore []int
}

func (s *stepper) start(task benchmarks.Task) agent.Agent {
	s.solution, s.pages, s.stuck = task.Solution, nil, -1
	s.actions, s.actionsBefore = 0, nil
	return s
}

func (s *stepper) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (_ agent.Report, err error) {
	s.Browser = browser
	if s.latest, err = browser.Observe(ctx); err != nil {
		return agent.Report{}, err
	}
	for i, one := range s.solution[:s.count] {
		s.pages, s.waits = append(s.pages, s.latest), one.Action.Kind == agent.Wait
		s.actionsBefore = append(s.actionsBefore, s.actions)
		err := scripted.Play(ctx, s, []benchmarks.Step{one})
		if stuck, ok := errors.AsType[*scripted.StepError](err); ok {
			s.stuck, stuck.N = i, i+1
			_, err = scripted.Idle().Run(ctx, brief, browser)
			return agent.Report{Message: stuck.Error()}, err
		} else if err != nil {
			return agent.Report{}, err
		}
	}
	s.pages = append(s.pages, s.latest)
	finish := benchmarks.Step{Action: agent.Action{Kind: agent.Finish}}
	return agent.Report{}, scripted.Play(ctx, browser, append(slices.Clone(s.solution[s.count:]), finish))
}

// Observe returns the page that the latest action left, as one script of all the steps would use.
func (s *stepper) Observe(context.Context) (agent.Observation, error) { return s.latest, nil }

func (s *stepper) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	if action.Kind == agent.Wait && s.hurried && !s.waits {
		action.Seconds = shortWait
	}
	s.actions++
	result, err := s.Browser.Act(ctx, action)
	s.latest = result.Observation
	return result, err
}
