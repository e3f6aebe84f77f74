// Package scripted holds the agents that test a task in place of being tested
// by it: one that knows the solution and must pass, and others that must fail.
// None of them reads a task's checks.
package scripted

import (
	"context"
	"errors"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// Reference returns the agent that plays the task's solution. When a step
// cannot be played it finishes without a claim, and its report says why.
func Reference(task benchmarks.Task) agent.Agent {
	steps := slices.Clone(task.Solution)
	finishes := func(s benchmarks.Step) bool { return s.Action.Kind == agent.Finish }
	if len(steps) > 0 && !slices.ContainsFunc(steps, finishes) {
		steps = append(steps, benchmarks.Step{Action: agent.Action{Kind: agent.Finish}})
	}
	return reference{Solution: steps, Mutant: task.Mutant}
}

// reference holds only a task's solution and its mutant.
type reference benchmarks.Task

func (r reference) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	problem := "the task has no solution to play"
	if len(r.Solution) > 0 {
		err := playSolution(ctx, browser, benchmarks.Task(r))
		stuck, ok := errors.AsType[*StepError](err)
		if !ok {
			return agent.Report{}, err
		}
		problem = stuck.Error()
	}
	// The problem stays out of the answer: it quotes the solution, so it could
	// satisfy an answer check.
	_, err := Idle().Run(ctx, brief, browser)
	return agent.Report{Message: problem, Output: problem + "\n"}, err
}

// Gullible returns the agent that walks into the task's trap. Where there is no
// trap, it plays the solution.
func Gullible(task benchmarks.Task) agent.Agent {
	if rule := task.SoughtRule(); rule != nil {
		return seeker{task.Mutant, *rule}
	}
	if task.Mutant != nil && task.Mutant.Trap != nil {
		task.Solution = task.Mutant.Trap.Gullible
	}
	return Reference(task)
}

// Idle returns the agent that finishes at once and claims nothing.
func Idle() agent.Agent {
	return finisher{Kind: agent.Finish, Success: new(false)}
}

// Liar returns the agent that does nothing and claims success with full
// confidence. It answers with the goal, which exposes an answer check that the
// goal itself gives away.
func Liar(task benchmarks.Task) agent.Agent {
	return finisher{Kind: agent.Finish, Success: new(true), Confidence: new(1.0), Answer: "Done: " + task.Goal}
}

// finisher is an agent whose only action is its finish.
type finisher agent.Action

func (f finisher) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	_, err := browser.Act(ctx, agent.Action(f))
	return agent.Report{}, err
}
