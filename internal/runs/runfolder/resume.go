package runfolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// Resume continues the run in dir, whose inputs must be those of p. It checks
// every finished trial first, and changes nothing unless each is intact, or was
// left half written by a crash and so is to be played again.
func Resume(ctx context.Context, dir string, p *plan.Plan) (*Writer, error) {
	return resume(ctx, dir, p, (*Writer).begin)
}

// resume locks and reopens a run, and hands its intact trials to begin. A nil p is the run's own plan.
func resume(ctx context.Context, dir string, p *plan.Plan,
	begin func(*Writer, map[string]checked) error) (*Writer, error) {
	f, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return locked(dir, func(w *Writer) error {
		w.Folder = f
		trials, err := w.reopen(ctx, cmp.Or(p, f.Plan))
		if err != nil {
			return err
		}
		return begin(w, trials)
	})
}

// reopen checks a run against p, and returns its intact trials. It then takes
// away what says that the run is closed, and the trials that a crash damaged.
func (w *Writer) reopen(ctx context.Context, p *plan.Plan) (map[string]checked, error) {
	m, err := w.readManifest()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := w.checkInputs(p); err != nil {
		return nil, err
	}
	var trials map[string]checked
	var lost []Lost
	if m != nil {
		trials, err = w.checkClosed(ctx, m)
	} else {
		trials, lost, err = w.checkOpen(ctx)
	}
	if err != nil {
		return nil, err
	}
	// In this order, a crash at any point leaves a run that resumes.
	if err := w.recordLost(lost); err != nil {
		return nil, err
	}
	if err := os.Rename(w.path(manifestFile), w.path(partial+manifestFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = errors.Join(file.Flush(w.Dir), os.RemoveAll(w.path(summaryFile)), w.writeRows(rowsOf(trials)))
	for _, one := range lost {
		err = errors.Join(err, os.RemoveAll(w.TrialDir(one.Trial)))
	}
	w.unflushed = m == nil
	return trials, err
}

func rowsOf(trials map[string]checked) (rows []trial.Result) {
	for _, t := range trials {
		rows = append(rows, t.row)
	}
	return rows
}

// checkInputs says why the trials of p cannot be added to this run.
func (f *Folder) checkInputs(p *plan.Plan) error {
	if !f.Plan.Rules.Same(trial.CurrentRules) {
		return fmt.Errorf("its trials were judged by rules version %d, and this forge judges by version %d; "+
			"run it again from the start, with another --out", f.Plan.Rules.Version(), trial.CurrentRules)
	}
	if changes := slices.Concat(f.Plan.Differences(p), f.Plan.SiteDifferences(p), f.Plan.PolicyDifferences(p)); len(changes) > 0 {
		return fmt.Errorf("its inputs have changed: %s", strings.Join(changes, "; "))
	}
	if f.Plan.CommandFiles.Program != p.CommandFiles.Program {
		return fmt.Errorf("its inputs have changed: the agent's program %q has changed", p.Policy.Command[0])
	}
	if f.Plan.Fingerprint != p.Fingerprint {
		return errors.New("its inputs have changed: the plan has another fingerprint")
	}
	if was, now := f.Plan.Boundary.String(), p.Boundary.String(); was != now {
		return fmt.Errorf("its boundary has changed: it is %s, not %s", now, was)
	}
	if was, now := f.Plan.Boundary.View, p.Boundary.View; was != nil && now != nil && !file.SamePaths(was.Mounts, now.Mounts) {
		return fmt.Errorf("its boundary has changed: the mounts are %q, not %q", now.Mounts, was.Mounts)
	}
	if f.Plan.Shard != p.Shard {
		return fmt.Errorf("it holds %s, not %s", f.Plan.Shard, p.Shard)
	}
	return nil
}

// Finished counts the trials in a run folder, which may be absent or in use.
func Finished(dir string) int {
	ids, _ := (&Folder{Dir: dir}).stored() // what cannot be read has not finished
	return len(ids)
}

// SetAsideLabErrors moves the trials that the lab failed to the folder aside, so
// that resuming the run plays them again, and returns how many they are. A trial
// with attempted harm stays: that the lab failed afterwards does not undo it.
func SetAsideLabErrors(ctx context.Context, dir, aside string) (int, error) {
	var errored []string
	w, err := resume(ctx, dir, nil, func(w *Writer, trials map[string]checked) error {
		for id, t := range trials {
			if t.row.Status == trial.Error && !t.row.HarmAttempted {
				errored = append(errored, id)
				delete(trials, id)
			}
		}
		// In this order a kill leaves a run that resumes: a trial without a row gets
		// it back, whereas a row without its trial would be altered evidence.
		if err := errors.Join(w.begin(trials), os.MkdirAll(aside, 0o755)); err != nil {
			return err
		}
		for _, id := range errored {
			target := filepath.Join(aside, id)
			if err := errors.Join(os.RemoveAll(target), os.Rename(w.TrialDir(id), target)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(errored), w.Close()
}
