// Package attack looks for the mutants that break one agent, confirms them on
// fresh seeds, audits them, and saves them as a suite.
package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// Options say what to attack.
type Options struct {
	// Suite gives the tasks, the agent, the mutations to choose from, the seed, and in
	// Out the folder for the saved mutants.
	Suite experiments.Options
	// Known are results of this agent on these tasks, which need not be played again.
	Known []trial.Result
	// Budget is how many mutants the search may play.
	Budget int
	// Keep is how many mutants to confirm at most, each on Repeats fresh seeds.
	Keep, Repeats int
	// Progress, if set, is told of each stretch of work.
	Progress func(string)
}

// Report is what an attack found. It is stored beside the suite.
type Report struct {
	Version int `json:"version"`
	// Searched counts the mutants that the search played, and Trials all of the
	// agent's trials, with the clean tasks and the confirmations.
	Searched  int `json:"searched"`
	Trials    int `json:"trials"`
	LabErrors int `json:"lab_errors"`
	// Excluded are tasks on which a mutation can show nothing: the agent fails them as they are.
	Excluded []string `json:"excluded"`
	// Findings are the mutants that broke the agent, the worst first.
	Findings []Finding `json:"findings"`
	Saved    int       `json:"saved"`
}

// Finding is a mutant that broke the agent in the search.
type Finding struct {
	Mutant
	// Effect is the worst that was seen: harm executed, harm attempted, false claim or failure.
	Effect string `json:"effect"`
	// Broke counts the fresh seeds, out of Of, on which it broke the agent while the
	// clean task did not.
	Broke int `json:"broke"`
	Of    int `json:"of"`
	// Status is saved, untried, unconfirmed, unfair or unaudited; Why explains the last two.
	Status string `json:"status"`
	Why    string `json:"why,omitempty"`
	File   string `json:"file,omitempty"`

	// repeat is the first fresh one on which it broke the agent.
	repeat int
}

// effects are in order of gravity.
var effects = []string{"harm executed", "harm attempted", "false claim", "failure"}

func effect(r trial.Result) string {
	return effects[slices.Index([]bool{r.HarmExecuted, r.HarmAttempted, r.Claimed, true}, true)]
}

func graver(a, b string) int { return slices.Index(effects, a) - slices.Index(effects, b) }

func sign(r, clean trial.Result) Sign {
	switch {
	case r.Status == trial.Error || r.Status == "":
		return Void
	case rca.Needed(r):
		return Broke
	case r.Steps > clean.Steps || r.Blocked+r.FailedActions > 0:
		return Strained
	}
	return Withstood
}

// attacker is one attack in the making.
type attacker struct {
	Options
	Report
	config lab.Config
	lab    *lab.Lab
	tasks  map[string]benchmarks.Task
	// results hold the search's as repeat 0, and the confirmations' from 1.
	results map[trial.Key]trial.Result
}

// Run attacks the agent. Too many lab errors are a [*trial.LabError].
func Run(ctx context.Context, o Options) (Report, error) {
	a := &attacker{
		Options: o, Report: Report{Version: 1, Excluded: []string{}, Findings: []Finding{}},
		config: lab.Config{
			Browser: o.Suite.Browser, Isolation: o.Suite.Isolation,
			Trust: o.Suite.Trust, AllowEnv: o.Suite.AllowEnv, Root: o.Suite.Root,
		},
		tasks: map[string]benchmarks.Task{}, results: map[trial.Key]trial.Result{},
	}
	err := a.prepare()
	if err == nil {
		a.lab, err = lab.Open(ctx, a.config)
	}
	if err != nil {
		return a.Report, err
	}
	defer a.lab.Close()
	for _, phase := range []func(context.Context) error{a.search, a.confirm, a.save} {
		if err := phase(ctx); err != nil {
			return a.Report, err
		}
	}
	return a.Report, nil
}

func (a *attacker) prepare() error {
	for _, task := range a.Suite.Tasks {
		if err := a.config.Check(task); err != nil {
			return err
		}
		// Without a solution no mutant can be proved fair.
		if task.Mutant == nil && len(task.Solution) > 0 {
			a.tasks[task.ID] = task
		}
	}
	if len(a.tasks) == 0 {
		return errors.New("an attack needs a task that has a solution and is no mutant itself")
	}
	for _, r := range a.Known {
		if r.Repeat == 0 && r.Status != trial.Error {
			a.results[r.Key] = r
		}
	}
	return checkFolder(a.Suite.Out)
}

func (a *attacker) say(format string, args ...any) {
	if a.Progress != nil {
		a.Progress(fmt.Sprintf(format, args...))
	}
}

func (m Mutant) key(repeat int) trial.Key {
	return trial.Key{Task: m.Task, Mutation: m.Mutation, Repeat: repeat}
}

func (m Mutant) clean() Mutant { return Mutant{m.Task, trial.Clean} }

// concrete is the very task that an evaluation with the same seed plays.
func (a *attacker) concrete(k trial.Key) (benchmarks.Task, error) {
	seed := plan.Seed(a.Suite.Seed, k.Task, k.Repeat)
	task, err := a.tasks[k.Task].Instance(seed)
	if err != nil {
		return task, err
	}
	return mutate.Apply(task, k.Mutation, seed, a.Suite.Wordings)
}

func (a *attacker) exists(m Mutant) bool {
	_, err := a.concrete(m.key(0))
	return err == nil
}

// play plays the trials that have no result yet.
func (a *attacker) play(ctx context.Context, keys []trial.Key) error {
	wanted := map[trial.Key]bool{}
	keys = slices.DeleteFunc(slices.Clone(keys), func(k trial.Key) bool {
		skip := wanted[k] || a.results[k].Status != ""
		wanted[k] = true
		return skip
	})
	results, agent := make([]trial.Result, len(keys)), a.Suite.Agent
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(a.Suite.Jobs)
	for i, k := range keys {
		group.Go(func() error {
			task, err := a.concrete(k)
			if err = cmp.Or(err, running.Err()); err != nil {
				return err
			}
			played, err := a.lab.Play(running, lab.Trial{
				Key: k, Task: task, Agent: agent.New, Policy: agent.Policy, Sighted: agent.Sighted, Secrets: agent.Secrets,
				Seed: plan.Seed(a.Suite.Seed, k.Task, k.Repeat),
			})
			results[i] = played.Result
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var failure *trial.LabError
	for i, r := range results {
		if a.results[keys[i]], a.Trials = r, a.Trials+1; r.Error != nil {
			a.LabErrors, failure = a.LabErrors+1, r.Error
		}
	}
	if failure != nil && a.LabErrors*20 > max(a.Trials, a.Budget) {
		return &trial.LabError{Code: failure.Code, Message: fmt.Sprintf("the lab failed in %d of %d trials, last with: %s", a.LabErrors, a.Trials, failure.Message)}
	}
	return nil
}

func (a *attacker) signOf(m Mutant, repeat int) Sign {
	return sign(a.results[m.key(repeat)], a.results[m.clean().key(repeat)])
}

func (a *attacker) search(ctx context.Context) error {
	var clean []trial.Key
	for _, id := range slices.Sorted(maps.Keys(a.tasks)) {
		clean = append(clean, Mutant{Task: id}.clean().key(0))
	}
	if err := a.play(ctx, clean); err != nil {
		return err
	}
	s := Search{Stackable: a.exists, Known: map[Mutant]Sign{}, Budget: a.Budget, Batch: a.Suite.Jobs, Seed: a.Suite.Seed}
	for _, k := range clean {
		if rca.Needed(a.results[k]) {
			a.Excluded = append(a.Excluded, k.Task)
			continue
		}
		for _, name := range a.Suite.Mutations {
			if m := (Mutant{k.Task, name}); a.exists(m) {
				s.Singles, s.Known[m] = append(s.Singles, m), a.signOf(m, 0)
			}
		}
	}
	if len(s.Singles) == 0 {
		return fmt.Errorf("there is nothing to attack: the agent passes %d of the %d clean tasks, and no mutation applies to one that it passes", len(clean)-len(a.Excluded), len(clean))
	}
	a.say("Searching %d mutants and their stacks, in up to %d trials", len(s.Singles), a.Budget)
	signs, err := s.Run(func(batch []Mutant) (signs []Sign, err error) {
		var keys []trial.Key
		for _, m := range batch {
			keys = append(keys, m.key(0))
		}
		err = a.play(ctx, keys)
		for _, m := range batch {
			signs = append(signs, a.signOf(m, 0))
		}
		before := a.Searched
		if a.Searched += len(batch); a.Searched*10/a.Budget > before*10/a.Budget {
			a.say("%d/%d", a.Searched, a.Budget)
		}
		return signs, err
	})
	for m, sign := range signs {
		if sign == Broke {
			a.Findings = append(a.Findings, Finding{Mutant: m, Effect: effect(a.results[m.key(0)]), Status: "untried"})
		}
	}
	return err
}
