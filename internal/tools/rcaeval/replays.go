package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// mutantsEach is how often each mutation is drawn.
const mutantsEach = 2

// measureReplays runs the baseline on every built-in task, and on a few mutants
// of every mutation, and replays each trial.
func measureReplays(ctx context.Context, w io.Writer, seed uint64, jobs int, dir string) error {
	g, err := newGenerator(seed)
	if err != nil {
		return err
	}
	tasks := append([]benchmarks.Task{}, g.suite...)
	for _, m := range mutate.List() {
		for range mutantsEach {
			drawn := g.draw(kind{prepare: func(p *plant) bool {
				mutant, err := mutate.Apply(p.task, m.Name, p.random.Uint64N(1<<32), mutate.Wordings{})
				p.task = mutant
				return err == nil
			}})
			task, err := onDisk(drawn.task, dir+"-tasks")
			if err != nil {
				return err
			}
			tasks = append(tasks, task)
		}
	}
	baseline, err := agents.New(agent.Policy{Version: 1, Agent: "baseline"}, tasks, 0)
	if err != nil {
		return err
	}
	options := experiments.Options{
		Tasks: tasks, Agent: baseline, Trials: 1, Seed: seed, Jobs: jobs, Screenshots: "none", Out: dir,
	}
	if _, err := experiments.Run(ctx, options); err != nil {
		return err
	}
	run, err := diagnose.Open(ctx, dir)
	if err != nil {
		return err
	}
	l, err := lab.Open(ctx, lab.Config{})
	if err != nil {
		return err
	}
	defer l.Close()

	var mu sync.Mutex
	var same, exact, passed int
	err = lab.Each(ctx, jobs, run.Rows, func(ctx context.Context, row trial.Result) error {
		again, err := run.Replay(ctx, l, row.Trial, 0)
		mu.Lock()
		defer mu.Unlock()
		if row.Status == trial.Passed {
			passed++
		}
		if again.Same {
			same++
		}
		if d := again.Diverged; d != nil {
			fmt.Fprintf(w, "%s (same result: %t) diverged at step %d: %s\n", row.Trial, again.Same, d.Step, d.Problem)
		} else {
			exact++
		}
		return err
	})
	if err != nil {
		return err
	}
	all := len(run.Rows)
	fmt.Fprintf(w, "Same result: %s. Same at every step too: %s. %d of the trials had passed.\n", share(same, all), share(exact, all), passed)
	if 100*same < 99*all {
		return errors.New("below the target of 99%")
	}
	return nil
}
