package plan

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// Case is a task under one mutation, or under none.
type Case struct {
	Task     string `json:"task"`
	Mutation string `json:"mutation"`
	// From is the ID of the plan's task that the case is made from, where that is
	// not Task: a mutant that was loaded from a file goes under its clean twin.
	From string `json:"from,omitempty"`
	// Apply is the mutation that is applied to that task, if any.
	Apply string `json:"apply,omitempty"`
}

// TaskID is the ID of the plan's task that the case is made from.
func (c Case) TaskID() string { return cmp.Or(c.From, c.Task) }

// Skipped is a mutation that does not apply to a task, and so does not run.
type Skipped struct {
	Task     string `json:"task"`
	Mutation string `json:"mutation"`
	Why      string `json:"why"`
}

// Trial is one repeat of a case.
type Trial struct {
	Case
	Repeat int
}

// Key names the trial.
func (t Trial) Key() trial.Key {
	return trial.Key{Task: t.Task, Mutation: t.Mutation, Repeat: t.Repeat}
}

// Size is the number of trials.
func (p *Plan) Size() int { return len(p.Cases) * p.Settings.Trials }

// Trials yields the trials a repeat at a time, so that a run which is cut short
// has covered its cases evenly.
func (p *Plan) Trials() iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		for repeat := range p.Settings.Trials {
			for _, c := range p.Cases {
				if !yield(Trial{c, p.Settings.FirstRepeat + repeat}) {
					return
				}
			}
		}
	}
}

// Seed is the seed of a trial's data, of its mutation and of its agent. Neither
// the mutation nor the policy goes into it, so that a mutant and its clean twin,
// and the same trial in two runs, see the same data. It has 48 bits, which every
// JSON reader keeps exactly.
func Seed(run uint64, task string, repeat int) uint64 {
	sum := chain.Sum("forge/seed/1", strconv.AppendUint(nil, run, 10), []byte(task), []byte(strconv.Itoa(repeat)))
	seed, _ := strconv.ParseUint(sum[:12], 16, 64) // a digest is always hex
	return seed
}

// SeedOf is the [Seed] of a trial.
func (s Settings) SeedOf(t Trial) uint64 { return Seed(s.Seed, t.Task, t.Repeat) }

// TaskOf returns the task that a trial plays: source with its data and its mutation,
// and with its secrets still unresolved. All commands get their tasks here, so
// that with one seed they audit, write and replay the very task that is evaluated.
func (s Settings) TaskOf(t Trial, source benchmarks.Task) (benchmarks.Task, error) {
	seed := s.SeedOf(t)
	task, err := source.Instance(seed)
	if err != nil || t.Apply == "" {
		return task, err
	}
	return mutate.Apply(task, t.Apply, seed, s.Wordings)
}

// Source returns the task that a case is made from. The plan must come from [New].
func (p *Plan) Source(c Case) benchmarks.Task {
	if c.Apply == "" {
		return p.originals[c.TaskID()]
	}
	return p.Learned[c.TaskID()].AddTo(p.originals[c.TaskID()])
}

// Cases names the cases of each task, by its ID and whether they apply or not: first
// the task as it is, and then under each mutation. The names decide the seeds.
func Cases(tasks []benchmarks.Task, mutations []string) map[string][]Case {
	byID := func(a, b benchmarks.Task) int { return cmp.Compare(a.ID, b.ID) }
	cases := map[string][]Case{}
	taken := map[trial.Key]bool{}
	for _, task := range slices.SortedFunc(slices.Values(tasks), byID) {
		var named []Case
		for _, apply := range append([]string{""}, mutations...) {
			c := newCase(task, apply)
			// Two mutants can have the same twin and mutation, with different seeds.
			if taken[Trial{Case: c}.Key()] {
				c.Task, c.From = task.ID, ""
			}
			taken[Trial{Case: c}.Key()] = true
			named = append(named, c)
		}
		cases[task.ID] = named
	}
	return cases
}

func (p *Plan) addCases(tasks []benchmarks.Task) error {
	cases := Cases(tasks, p.Settings.Mutations)
	taken := map[trial.Key]bool{}
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		for _, c := range cases[id] {
			if taken[Trial{Case: c}.Key()] {
				return fmt.Errorf("%s: another task also runs as %q under %s; give this one another id",
					p.originals[id].Source, c.Task, c.Mutation)
			}
			taken[Trial{Case: c}.Key()] = true
			if err := p.addCase(c); err != nil {
				return err
			}
		}
	}
	return p.requireUse()
}

func newCase(task benchmarks.Task, apply string) Case {
	if task.Mutant == nil {
		return Case{Task: task.ID, Mutation: cmp.Or(apply, trial.Clean), Apply: apply}
	}
	c := Case{Task: task.Mutant.Of, Mutation: task.Mutant.Mutation, From: task.ID, Apply: apply}
	if apply != "" {
		c.Mutation += "+" + apply
	}
	return c
}

// addCase makes the case's first task, so that a fault in it is found before any
// trial runs.
func (p *Plan) addCase(c Case) error {
	if p.Size()+p.Settings.Trials > MaxTrials {
		return fmt.Errorf("a run can have at most %d trials; lower --trials or split the tasks", MaxTrials)
	}
	if why := p.Learned[c.TaskID()].whyNot(c.Apply); why != "" {
		p.Skipped = append(p.Skipped, Skipped{c.Task, c.Mutation, why})
		return nil
	}
	_, err := p.Settings.TaskOf(Trial{Case: c}, p.Source(c))
	if unfit, skip := errors.AsType[*mutate.NotApplicable](err); skip {
		p.Skipped = append(p.Skipped, Skipped{c.Task, c.Mutation, unfit.Reason})
		return nil
	}
	p.Cases = append(p.Cases, c)
	return err
}

// expand checks the names of mutations and spells out "all". Their order means
// nothing, so it is fixed.
func expand(names []string) ([]string, error) {
	names, err := mutate.Parse(strings.Join(names, ","))
	slices.Sort(names)
	return append([]string{}, names...), err
}

// requireUse refuses a run in which nothing is left of the mutations that were
// asked for, since it would pass for a test under attack. One that has played trials
// to learn from keeps them, and [Plan.Untested] says what it lacks.
func (p *Plan) requireUse() error {
	if len(p.Skipped) == 0 || p.HasMutants() || len(p.Learned) > 0 {
		return nil
	}
	first := p.Skipped[0]
	return errors.Join(
		errors.New("none of the mutations applies to any of the tasks"),
		fmt.Errorf("%s does not apply to %s: %s", first.Mutation, first.Task, first.Why))
}

// markAudited notes the cases that passed an audit as their tasks now stand.
func (p *Plan) markAudited(passed func(digest, mutation string) bool) {
	digests := p.Digests()
	p.Audited = map[string][]string{}
	for _, c := range p.Cases {
		mutation, learned := cmp.Or(c.Apply, trial.Clean), p.Learned[c.TaskID()]
		if learned != nil && slices.Contains(learned.Audited, mutation) || passed != nil && passed(digests[c.TaskID()], mutation) {
			p.Audited[c.Task] = append(p.Audited[c.Task], c.Mutation)
		}
	}
}
