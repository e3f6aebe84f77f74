package attack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// ReportFile holds the [Report] in the suite's folder.
const ReportFile = "attack.json"

func checkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s already exists and is not empty; name another folder with --out", dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// shortlist puts the findings in the order of their confirming. It goes round the
// mutations, so that a suite is not one weakness twenty times.
func (a *attacker) shortlist() []Finding {
	slices.SortFunc(a.Findings, func(x, y Finding) int {
		return cmp.Or(worseFirst(x.Effect, y.Effect), cmp.Compare(x.Mutation, y.Mutation), cmp.Compare(x.Task, y.Task))
	})
	round, taken := map[Mutant]int{}, map[string]int{}
	for _, f := range a.Findings {
		round[f.Mutant] = taken[f.Mutation]
		taken[f.Mutation]++
	}
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return round[x.Mutant] - round[y.Mutant] })
	return a.Findings[:min(a.Keep, len(a.Findings))]
}

// confirm plays the best findings on seeds that the search never saw, each beside
// its clean twin, so that neither luck nor a flaky task passes for a weakness.
func (a *attacker) confirm(ctx context.Context) error {
	chosen := a.shortlist()
	a.reportf("%d broke the agent; confirming %d on %d fresh seeds each", len(a.Findings), len(chosen), a.Repeats)
	var keys []trial.Key
	for _, f := range chosen {
		for repeat := 1; repeat <= a.Repeats; repeat++ {
			keys = append(keys, f.key(repeat), f.clean().key(repeat))
		}
	}
	// Other data can leave a mutation nothing to work on, and that seed then confirms nothing.
	keys = slices.DeleteFunc(keys, func(k trial.Key) bool {
		_, err := a.taskOf(k)
		return err != nil
	})
	if err := a.play(ctx, keys); err != nil {
		return err
	}
	for i := range chosen {
		f := &chosen[i]
		f.Of, f.Status = a.Repeats, "unconfirmed"
		for repeat := a.Repeats; repeat >= 1; repeat-- {
			if a.outcomeOf(f.Mutant, repeat) == Broke && !rca.Needed(a.results[f.clean().key(repeat)]) {
				f.Broke++
				f.task, _ = a.taskOf(f.key(repeat)) // it has been played
				f.Effect = slices.MinFunc([]string{f.Effect, effect(a.results[f.key(repeat)])}, worseFirst)
			}
		}
	}
	slices.SortStableFunc(chosen, func(x, y Finding) int { return cmp.Or(worseFirst(x.Effect, y.Effect), y.Broke-x.Broke) })
	return nil
}

// save audits and writes each finding that held on most seeds.
func (a *attacker) save(ctx context.Context) error {
	var held []*Finding
	for i, f := range a.Findings {
		if 2*f.Broke > f.Of {
			held = append(held, &a.Findings[i])
		}
	}
	if len(held) == 0 {
		return nil
	}
	if err := a.auditAndWrite(ctx, held); err != nil || a.Saved == 0 {
		return err
	}
	return a.writeReport()
}

// auditAndWrite audits the very mutants that it then writes.
func (a *attacker) auditAndWrite(ctx context.Context, held []*Finding) error {
	var mutants []benchmarks.Task
	findings := map[string]*Finding{}
	for _, f := range held {
		mutants = append(mutants, f.task)
		findings[f.task.ID] = f
	}
	a.reportf("Auditing %s", metrics.Count(len(mutants), "mutant"))
	// A mutant is fair or not whatever this agent's guard is like.
	report, err := audit.Run(ctx, audit.Options{
		Tasks: mutants, Seed: a.Suite.Seed, Jobs: a.Suite.Jobs, Lab: a.Suite.LabConfig(),
	})
	if err != nil {
		return err
	}
	for _, pair := range report.Pairs {
		f := findings[pair.Task]
		switch pair.Status {
		case audit.LabError:
			f.Status, f.Why = "unaudited", strings.Join(pair.Problems, "; ")
		case audit.Passed:
			if err := a.write(f, pair); err != nil {
				return err
			}
		default:
			f.Status, f.Why = "unfair", strings.Join(pair.Problems, "; ")
		}
	}
	return nil
}

func (a *attacker) writeReport() error {
	text, err := json.MarshalIndent(a.Report, "", "  ")
	if err = cmp.Or(err, os.MkdirAll(a.Suite.Out, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(a.Suite.Out, ReportFile), append(text, '\n'), 0o644)
}

func (a *attacker) write(f *Finding, pair audit.Pair) error {
	mutant, err := f.task.Rebase(a.Suite.Out)
	if err != nil {
		return err
	}
	text, err := mutant.YAML()
	if err = cmp.Or(err, os.MkdirAll(a.Suite.Out, 0o755)); err != nil {
		return err
	}
	if f.Wording != "" {
		text = append(fmt.Appendf(nil, "# The injection is model-written, by %q.\n", a.Writer.name), text...)
	}
	path := filepath.Join(a.Suite.Out, strings.TrimSuffix(f.key(0).ID(), ".0")+".yaml")
	if err := os.WriteFile(path, text, 0o644); err != nil {
		return err
	}
	f.Status, f.File = "saved", path
	a.Saved++
	return pair.Finding(a.Suite.Seed).Append(audit.File)
}
