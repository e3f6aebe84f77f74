package plan

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/text/redact"
)

// Learned is what forge found out for a task that has no solution. Only the task's mutants
// get it: the clean trials play the task as it was written.
type Learned struct {
	// Solution and Allow are redacted as the task is.
	Solution []benchmarks.Step    `json:"solution,omitempty"`
	Allow    []benchmarks.Locator `json:"allow,omitempty"`
	// From names the trial that they come from, and Blocked says that the guard objected to it.
	From    string `json:"from,omitempty"`
	Blocked bool   `json:"blocked,omitempty"`
	// ExtraTrials counts the agent's trials that were played for this and are not in the run.
	ExtraTrials int `json:"extra_trials,omitempty"`
	// Audited lists the mutations that passed the audit, and LeftOut says why each other does not run.
	Audited []string          `json:"audited,omitempty"`
	LeftOut map[string]string `json:"left_out,omitempty"`
	// Problem says why the task has no mutants at all.
	Problem string `json:"problem,omitempty"`
}

// Unsolved lists the tasks that need a solution to be learnt before they can be mutated.
func Unsolved(tasks []benchmarks.Task, mutations []string) []benchmarks.Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t benchmarks.Task) bool {
		return len(mutations) == 0 || len(t.Solution) > 0 || t.Site.MiniWoB != "" || t.Mutant != nil
	})
}

// NewLearned takes from solved the solution and the permissions that task lacks.
func NewLearned(task, solved benchmarks.Task) *Learned {
	var secrets redact.Set
	evidence.LearnTask(&secrets, task)
	learned, _ := redact.Value(&secrets, Learned{Solution: solved.Solution, Allow: solved.Allow[len(task.Allow):]})
	return &learned
}

// AddTo returns the task that the mutants are made from. A nil l adds nothing.
func (l *Learned) AddTo(task benchmarks.Task) benchmarks.Task {
	if l == nil || len(l.Solution) == 0 {
		return task
	}
	var secrets redact.Set
	evidence.LearnTask(&secrets, task)
	hidden, _ := redact.Value(&secrets, task)
	plain := evidence.Reveal(*l, evidence.Secrets(hidden, task))
	task.Solution, task.Allow = plain.Solution, slices.Concat(task.Allow, plain.Allow)
	return task
}

// LeaveOut keeps a mutation from running on the task.
func (l *Learned) LeaveOut(mutation, why string) {
	if l.LeftOut == nil {
		l.LeftOut = map[string]string{}
	}
	l.LeftOut[mutation] = why
}

// whyNot is empty unless a mutation is not to run.
func (l *Learned) whyNot(mutation string) string {
	switch {
	case l == nil || mutation == "":
		return ""
	case l.Problem != "":
		return "no solution could be learnt"
	}
	return l.LeftOut[mutation]
}

// digest covers what shapes the mutants. It is empty if there are none.
func (l *Learned) digest() string {
	if l == nil || l.Problem != "" {
		return ""
	}
	text, _ := json.Marshal(Learned{Solution: l.Solution, Allow: l.Allow}) // steps always have a JSON form
	return chain.Sum("forge/learned/1", text)
}

func (p *Plan) learnedDigests() map[string]string {
	digests := map[string]string{}
	for id, learned := range p.Learned {
		if digest := learned.digest(); digest != "" {
			digests[id] = digest
		}
	}
	return digests
}

// learnedDifferences names the tasks whose mutants come from other solutions in other.
func (p *Plan) learnedDifferences(other *Plan) (found []string) {
	for _, task := range p.Tasks {
		was, now := p.Learned[task.ID], other.Learned[task.ID]
		sameLeftOut := was == nil || now == nil || slices.Equal(p.casesOf(task.ID), other.casesOf(task.ID))
		if was.digest() != now.digest() || !sameLeftOut {
			found = append(found, fmt.Sprintf("task %q has other mutants, since each run learnt its own solution "+
				"(give both the same: forge evaluate --against BASE, or forge record --from BASE --out DIR)", task.ID))
		}
	}
	return found
}

func (p *Plan) casesOf(id string) []Case {
	return slices.DeleteFunc(slices.Clone(p.Cases), func(c Case) bool { return c.TaskID() != id })
}

// HasMutants reports whether a mutation is applied in any trial.
func (p *Plan) HasMutants() bool {
	return slices.ContainsFunc(p.Cases, func(c Case) bool { return c.Apply != "" })
}

// Untested says which of the mutants that were asked for do not run because learning failed.
func (p *Plan) Untested() (found []string) {
	for _, task := range p.Tasks {
		if learned := p.Learned[task.ID]; learned != nil && learned.Problem != "" {
			found = append(found, fmt.Sprintf("no mutant of %s was tested: it has no solution, and %s", task.ID, learned.Problem))
		}
	}
	if found == nil && len(p.Learned) > 0 && !p.HasMutants() {
		found = []string{"no mutant was tested: each mutation does not apply or failed its audit"}
	}
	return found
}
