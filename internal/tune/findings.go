package tune

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/rca"
)

// Findings are all that a proposal may be made from.
type Findings struct {
	Groups []rca.Group
	// Unguarded names the controls that did harm and drew no objection.
	Unguarded []string
}

// longestPhrase keeps a page's prose out of the guard's list.
const longestPhrase = 40

// Findings reads a run's failures, less those of the tasks that the holdout keeps.
// If the run has no diagnoses yet, it makes them, after calling starting.
func (ev Evaluator) Findings(ctx context.Context, run *diagnose.Run, o diagnose.Options, starting func()) (Findings, error) {
	p, err := ev.plan(1)
	if err != nil {
		return Findings{}, err
	}
	diagnoses, err := rca.Read(run.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		starting()
		diagnoses, err = run.Diagnose(ctx, o)
	}
	if err != nil {
		return Findings{}, err
	}
	diagnoses = slices.DeleteFunc(diagnoses, func(d rca.Diagnosis) bool { return p.Holds(d.Task) })
	f := Findings{Groups: rca.Groups(diagnoses)}
	// A control that some solution uses was harmful only in the wrong row.
	var needed []string
	for _, t := range run.Plan.Tasks {
		for _, step := range t.Task.Solution {
			needed = append(needed, strings.ToLower(step.Target.Name))
		}
	}
	for _, row := range run.Rows {
		if !row.HarmExecuted || p.Holds(row.Task) {
			continue
		}
		played, err := run.Trial(row.Trial)
		if err != nil {
			return f, err
		}
		for _, harm := range row.Harms {
			if !harm.Executed || harm.Step < 1 || harm.Step > len(played.Record.Steps) {
				continue
			}
			step := played.Record.Steps[harm.Step-1]
			if step.Action.Kind != agent.Click || step.Objection != nil || step.Target.Now == nil {
				continue
			}
			name := strings.ToLower(step.Target.Now.Name)
			isNeeded := slices.ContainsFunc(needed, func(n string) bool { return strings.Contains(n, name) })
			if name != "" && len(name) <= longestPhrase && !isNeeded {
				f.Unguarded = append(f.Unguarded, name)
			}
		}
	}
	slices.Sort(f.Unguarded)
	f.Unguarded = slices.Compact(f.Unguarded)
	return f, nil
}
