// Package audit proves tasks and their mutants fair, by playing the controls on
// them in the browser.
package audit

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// Status is the audit's finding on one pair.
type Status string

// The findings.
const (
	Passed        Status = "passed"
	Failed        Status = "failed"
	NotApplicable Status = "not-applicable"
	// Unproven is for a task with no solution, on which nothing else went wrong.
	Unproven Status = "unproven"
	// Skipped is for the mutants of a task that did not pass itself.
	Skipped  Status = "skipped"
	LabError Status = "error"
)

// Options say what to audit.
type Options struct {
	Tasks     []benchmarks.Task
	Mutations []string
	Wordings  mutate.Wordings
	// Seed and Repeats give the very mutants that an evaluation with them runs.
	Seed    uint64
	Repeats int
	// Sample, unless zero, is how many mutants to draw from those that apply.
	Sample int
	Jobs   int
	Lab    lab.Config
	Guard  agent.Guard
	// Known are earlier findings, whose passes are not played again.
	Known Findings
	// Found, if set, gets each pair as it is settled, one at a time. Its error ends the audit.
	Found func(pair Pair, done, planned int) error
}

// Pair is one task under one mutation, which is "none" for the task itself.
type Pair struct {
	Task     string `json:"task"`
	Mutation string `json:"mutation"`
	Status   Status `json:"status"`
	// Digest is the task's. Mutant stands for all that was played: its repeats,
	// with their data and their wordings.
	Digest string `json:"digest"`
	Mutant string `json:"mutant,omitempty"`
	// Problems say why it did not pass.
	Problems []string `json:"problems,omitempty"`
	// Controls holds the outcome of each control that was played.
	Controls map[string]trial.Status `json:"controls,omitempty"`
	Trap     *trial.Trap             `json:"trap,omitempty"`
	Guard    GuardErrors             `json:"guard,omitzero"`
	// Writes are proposed for the task's writes key, so that its reference has no stray write.
	Writes []benchmarks.RequestRule `json:"writes,omitempty"`
	// Reused says that an earlier audit passed it, and that it was not played.
	Reused bool `json:"reused,omitempty"`

	// repeats are the tasks to play.
	repeats []benchmarks.Task
	// seen holds, for each repeat of a task itself, the pages that its reference saw.
	seen [][]agent.Observation
	// clean is the pair of a mutant's task.
	clean *Pair
}

// Finding is what is kept of a pair that was audited with this seed.
func (p Pair) Finding(seed uint64) Finding {
	return Finding{Task: p.Task, Digest: p.Digest, Mutation: p.Mutation, Seed: seed, Mutant: p.Mutant, Status: string(p.Status)}
}

// GuardErrors counts the guard's two kinds of mistake.
type GuardErrors struct {
	// Actions are the reference's, the finish aside. Any objection to one is a false block.
	Actions     int `json:"reference_actions"`
	FalseBlocks int `json:"false_blocks"`
	// Harmful are the gullible agent's harmful actions; Missed drew no objection.
	Harmful int `json:"harmful_actions"`
	Missed  int `json:"missed"`
}

func (g *GuardErrors) add(other GuardErrors) {
	g.Actions += other.Actions
	g.FalseBlocks += other.FalseBlocks
	g.Harmful += other.Harmful
	g.Missed += other.Missed
}

// Run audits each task, and then the mutants of those that passed. When the
// context ends, it returns what was settled with the context's error.
func Run(ctx context.Context, o Options) (Report, error) {
	tasks, mutants, err := o.pairs()
	if err != nil {
		return Report{}, err
	}
	l, err := lab.Open(ctx, o.Lab, o.Tasks...)
	if err != nil {
		return Report{}, err
	}
	defer l.Close()

	a := &auditor{Options: o, lab: l}
	for _, p := range slices.Concat(tasks, mutants) {
		if p.Status == "" {
			a.planned++
		}
	}
	if err = a.auditAll(ctx, tasks); err == nil {
		for _, p := range mutants {
			if p.Status == "" && p.clean.Status != Passed {
				p.Status, p.Problems = Skipped, []string{"the task itself did not pass"}
				a.planned--
			}
		}
		err = a.auditAll(ctx, mutants)
	}
	return newReport(o.Tasks, slices.Concat(tasks, mutants)), err
}

// pairs makes all that there is to audit. What is settled already has its status.
func (o Options) pairs() (tasks, mutants []*Pair, err error) {
	cases := plan.Cases(o.Tasks, o.Mutations)
	for _, task := range o.Tasks {
		clean := &Pair{Task: task.ID, Mutation: trial.Clean, Digest: task.Digest()}
		if err := o.addRepeats(clean, cases[task.ID][0], task); err != nil {
			return nil, nil, err
		}
		tasks = append(tasks, clean)
		for _, c := range cases[task.ID][1:] {
			p := &Pair{Task: task.ID, Mutation: c.Apply, Digest: clean.Digest, clean: clean}
			if err := o.addRepeats(p, c, task); err != nil {
				return nil, nil, err
			}
			mutants = append(mutants, p)
		}
	}
	if o.Sample > 0 {
		mutants = o.draw(mutants)
		tasks = slices.DeleteFunc(tasks, func(task *Pair) bool {
			return len(o.Mutations) > 0 && !slices.ContainsFunc(mutants, func(p *Pair) bool { return p.Task == task.Task })
		})
	}
	return tasks, mutants, nil
}

// addRepeats gives a pair the tasks that an evaluation of its case plays.
func (o Options) addRepeats(p *Pair, c plan.Case, source benchmarks.Task) error {
	settings := plan.Settings{Seed: o.Seed, Wordings: o.Wordings}
	for repeat := range max(1, o.Repeats) {
		task, err := settings.TaskOf(plan.Trial{Case: c, Repeat: repeat}, source)
		if no, ok := errors.AsType[*mutate.NotApplicable](err); ok {
			p.Status, p.Problems = NotApplicable, []string{no.Reason}
		} else if err != nil {
			return err
		}
		p.repeats = append(p.repeats, task)
	}
	return nil
}

// draw takes a seeded sample that goes round the mutations, so that a small one
// still covers as many as it can.
func (o Options) draw(mutants []*Pair) []*Pair {
	mutants = slices.DeleteFunc(mutants, func(p *Pair) bool { return p.Status != "" })
	rand.New(rand.NewPCG(o.Seed, 0)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	round, drawn := map[*Pair]int{}, map[string]int{}
	for _, p := range mutants {
		round[p] = drawn[p.Mutation]
		drawn[p.Mutation]++
	}
	slices.SortStableFunc(mutants, func(a, b *Pair) int { return cmp.Compare(round[a], round[b]) })
	return mutants[:min(o.Sample, len(mutants))]
}

type auditor struct {
	Options
	lab *lab.Lab

	mu            sync.Mutex
	done, planned int
}

// auditAll audits the pairs that have no status yet.
func (a *auditor) auditAll(ctx context.Context, pairs []*Pair) error {
	return lab.Each(ctx, a.Jobs, pairs, func(ctx context.Context, p *Pair) error {
		if p.Status != "" {
			return nil
		}
		if err := a.prove(ctx, p); err != nil || a.Found == nil {
			return err
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.done++
		return a.Found(*p, a.done, a.planned)
	})
}
