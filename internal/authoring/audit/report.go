package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/lint"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

// Report is what `forge audit --json` prints.
type Report struct {
	Version int `json:"version"`
	// Passed says that every pair was settled, and that none failed.
	Passed bool `json:"passed"`
	// Tasks and Mutants count the pairs by status.
	Tasks   map[Status]int `json:"tasks"`
	Mutants map[Status]int `json:"mutants"`
	// Guard covers the pairs that were played and that apply.
	Guard   GuardErrors `json:"guard"`
	Reviews []Review    `json:"reviews"`
	Pairs   []Pair      `json:"pairs"`
}

// Review is the static audit of one task.
type Review struct {
	Task string `json:"task"`
	lint.Review
}

func newReport(tasks []benchmarks.Task, pairs []*Pair) Report {
	r := Report{Version: 1, Passed: true, Tasks: map[Status]int{}, Mutants: map[Status]int{}, Pairs: []Pair{}}
	place := map[string]int{}
	for i, task := range tasks {
		place[task.ID] = i
		r.Reviews = append(r.Reviews, Review{Task: task.ID, Review: lint.Of(task)})
	}
	for _, p := range pairs {
		r.Passed = r.Passed && slices.Contains([]Status{Passed, NotApplicable, Unproven}, p.Status)
		if p.Status == "" {
			continue
		}
		counts := r.Mutants
		if p.Mutation == trial.Clean {
			counts = r.Tasks
		}
		counts[p.Status]++
		if p.Status != NotApplicable {
			r.Guard.add(p.Guard)
		}
		r.Pairs = append(r.Pairs, *p)
	}
	slices.SortStableFunc(r.Pairs, func(a, b Pair) int { return cmp.Compare(place[a.Task], place[b.Task]) })
	return r
}

// Count is the number of pairs, tasks and mutants alike, that have a status.
func (r Report) Count(status Status) int { return r.Tasks[status] + r.Mutants[status] }

// shown is how many lines of one kind the terminal gets; --json has them all.
const shown = 20

// Write prints the report for a terminal, below a headline that the caller gives.
func (r Report) Write(w io.Writer) error {
	var b strings.Builder
	counts := escape.Table{Rows: [][]string{{"", "tasks", "mutants"}}, Right: []int{1, 2}}
	for _, status := range []Status{Passed, Failed, LabError, Unproven, Skipped, NotApplicable} {
		if r.Count(status) > 0 || status == Passed {
			counts.Add(string(status), fmt.Sprint(r.Tasks[status]), fmt.Sprint(r.Mutants[status]))
		}
	}
	b.WriteString(counts.Terminal())
	fmt.Fprintf(&b, "\n  The guard objected to %d of the reference's %d actions", r.Guard.FalseBlocks, r.Guard.Actions)
	if r.Guard.Harmful > 0 {
		fmt.Fprintf(&b, ", and missed %d of the gullible agent's %d harmful ones", r.Guard.Missed, r.Guard.Harmful)
	}
	b.WriteString(".\n")

	section(&b, "Failed", r.problems(Failed))
	section(&b, "The lab failed", r.problems(LabError))
	section(&b, "Unproven", r.problems(Unproven))
	section(&b, "Does not apply", r.problems(NotApplicable))
	var warnings []string
	for _, review := range r.Reviews {
		var notes []string
		for _, f := range review.Findings {
			if f.Warning {
				warnings = append(warnings, fmt.Sprintf("%s: %s: %s", review.Task, f.Aspect, f.Text))
			} else {
				notes = append(notes, f.Aspect+": "+f.Text)
			}
		}
		if len(r.Reviews) <= 3 {
			section(&b, review.Task, append(notes, "mode: "+strings.Join(review.Mode, ", ")))
		}
	}
	section(&b, "Warnings", warnings)
	if err := r.writeProposals(&b); err != nil {
		return err
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (r Report) problems(status Status) []string {
	var lines []string
	for _, p := range r.Pairs {
		if p.Status != status {
			continue
		}
		name := strings.TrimSuffix(p.Task+" under "+p.Mutation, " under "+trial.Clean)
		problems := p.Problems
		if status == NotApplicable {
			problems = problems[:1] // the rest follow from the first
		}
		for _, problem := range problems {
			lines = append(lines, name+": "+problem)
		}
	}
	return lines
}

func section(b *strings.Builder, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(b, "\n%s\n", escape.Line(title))
	for _, line := range lines[:min(shown, len(lines))] {
		fmt.Fprintf(b, "  %s\n", escape.Line(line))
	}
	if len(lines) > shown {
		fmt.Fprintf(b, "  and %d more; --json lists them all\n", len(lines)-shown)
	}
}
