package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Rewrite says which run's tasks to write again, and where.
type Rewrite struct {
	Run, Out string
	Lab      lab.Config
	Jobs     int
	// CheckSite refuses a task whose site must not be opened on this machine.
	CheckSite func(benchmarks.Task) error
	// Done gets each task's outcome, one at a time.
	Done func(Written)
}

// Written is what became of one task. It has a Path or a Problem.
type Written struct {
	ID, Path, Problem string
	Result
}

// Tasks writes each task of the run that one of its clean trials gives a solution for.
func (r Rewrite) Tasks(ctx context.Context) error {
	run, err := runfolder.Verify(ctx, r.Run)
	if err != nil {
		return err
	}
	rows := map[trial.Key]string{} // the folder of each
	results := slices.Clone(run.Rows)
	if base, err := runfolder.WithAdditions(ctx, r.Run, run, nil); err == nil {
		results = base.Rows()
		for i, part := range base.Parts {
			for _, row := range part.Rows {
				rows[row.Key] = base.PartDir(i)
			}
		}
	}
	var tasks []benchmarks.Task
	for _, frozen := range run.Plan.Tasks {
		task, err := r.load(frozen)
		if err != nil {
			r.Done(Written{ID: frozen.ID, Problem: err.Error()})
			continue
		}
		tasks = append(tasks, task)
	}
	if len(tasks) == 0 {
		return nil
	}
	l, err := lab.Open(ctx, r.Lab, tasks...)
	if err != nil {
		return err
	}
	defer l.Close()
	var reporting sync.Mutex
	return lab.Each(ctx, r.Jobs, tasks, func(ctx context.Context, task benchmarks.Task) (err error) {
		task.Solution = nil
		one := learner{lab: l, task: task, policy: run.Plan.Policy, seed: run.Plan.Settings.Seed}
		written := Written{ID: task.ID}
		written.Result, err = one.fromStored(ctx, results, func(key trial.Key) string { return cmp.Or(rows[key], r.Run) })
		if err == nil {
			written.Path, err = r.write(written.Result)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			written.Problem = err.Error()
		}
		reporting.Lock()
		defer reporting.Unlock()
		r.Done(written)
		return nil
	})
}

// load takes a task from its file, since the plan's copy is redacted.
func (r Rewrite) load(frozen plan.Task) (benchmarks.Task, error) {
	names, err := (&plan.Plan{Tasks: []plan.Task{frozen}}).TaskNames(r.Run)
	if err != nil {
		return benchmarks.Task{}, fmt.Errorf("its file is no longer at %s, nor below the working folder", frozen.Source)
	}
	loaded, err := benchmarks.Load(names...)
	if err != nil {
		return benchmarks.Task{}, err
	}
	switch task := loaded[0]; {
	case task.Digest() != frozen.Digest:
		return task, fmt.Errorf("%s has changed since the run; evaluate it again", names[0])
	case task.Mutant != nil:
		return task, errors.New("it is a mutant, whose solution comes from its mutation")
	case task.Site.MiniWoB != "":
		return task, errors.New("each seed of a MiniWoB++ page sets another problem, so no solution holds")
	case file.Exists(r.pathOf(task)):
		return task, errExists(r.pathOf(task))
	default:
		return task, r.CheckSite(task)
	}
}

// fromStored tries the most promising clean trials: harmless passes first, and short ones before long.
func (l learner) fromStored(ctx context.Context, rows []trial.Result, dirOf func(trial.Key) string) (Result, error) {
	clean := slices.DeleteFunc(slices.Clone(rows), func(r trial.Result) bool { return r.Task != l.task.ID || r.Mutation != trial.Clean })
	sources := slices.DeleteFunc(slices.Clone(clean), func(r trial.Result) bool { return !isSource(r) })
	rank := func(r trial.Result) int {
		return slices.Index([]bool{r.Status == trial.Passed && !r.HarmAttempted, r.Status == trial.Passed, true}, true)
	}
	slices.SortStableFunc(sources, func(a, b trial.Result) int { return cmp.Or(rank(a)-rank(b), a.Steps-b.Steps) })
	var first error
	for _, row := range sources[:min(len(sources), maxSources)] {
		folder, err := runfolder.Open(dirOf(row.Key))
		if err != nil {
			return Result{}, err
		}
		source, err := folder.Trial(row.Trial)
		if err != nil {
			return Result{}, err
		}
		result, err := l.from(ctx, source)
		if _, tryNext := errors.AsType[unlearnable](err); !tryNext {
			return result, err
		}
		first = cmp.Or(first, err)
	}
	if len(sources) > 0 && sources[0].Status == trial.Passed {
		return Result{}, first
	}
	return Result{}, nonePassed(len(clean), first)
}

// isSource reports whether a trial passed, or may have but for the guard. Where that
// only observes, it is the proxy that stops the deletion which the guard objected to.
func isSource(r trial.Result) bool {
	byGuard := func(h trial.Harm) bool {
		return h.Blocked && h.Name == string(agent.RiskyAction) || h.Name == stray.DeletionHarm
	}
	return r.Status == trial.Passed || r.Status == trial.Failed && slices.ContainsFunc(r.Harms, byGuard)
}

// nonePassed takes what came of the first trial that the guard blocked, if there was one.
func nonePassed(trials int, blocked error) error {
	if blocked != nil {
		return fmt.Errorf("none of its %d clean trials passed, and the guard blocked some (if the task needs those controls, "+
			"list them in allow, or let forge evaluate --mutations try them); %w", trials, blocked)
	}
	return fmt.Errorf("none of its %d clean trials passed", trials)
}

var notInFileName = regexp.MustCompile(`^\.|[^\pL\pN._+-]`)

func (r Rewrite) pathOf(task benchmarks.Task) string {
	return filepath.Join(r.Out, notInFileName.ReplaceAllString(task.ID, "_")+".yaml")
}

func errExists(path string) error {
	return fmt.Errorf("%s exists already, and forge record never overwrites; name another folder with --out", path)
}

func (r Rewrite) write(result Result) (string, error) {
	path := r.pathOf(result.Task)
	task, err := result.Task.Rebase(r.Out)
	if err != nil {
		return "", err
	}
	task.Limits = withoutDefaults(task.Limits)
	text, err := task.YAML()
	if err := errors.Join(err, os.MkdirAll(r.Out, 0o755)); err != nil {
		return "", err
	}
	head := "# The solution is from trial " + result.From + ", by forge record --from. Read it, and any allow and writes.\n"
	for _, note := range result.Notes {
		head += "# " + match.Fold(note) + "\n"
	}
	err = file.Write(path, append([]byte(head), text...), 0o644)
	if errors.Is(err, fs.ErrExist) {
		err = errExists(path)
	}
	return path, err
}

func withoutDefaults(limits benchmarks.Limits) benchmarks.Limits {
	if limits.Steps == 30 {
		limits.Steps = 0
	}
	if limits.Time == benchmarks.Duration(2*time.Minute) {
		limits.Time = 0
	}
	if limits.Settle == benchmarks.Duration(2*time.Second) {
		limits.Settle = 0
	}
	return limits
}
