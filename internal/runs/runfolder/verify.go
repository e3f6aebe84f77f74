package runfolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// Verification describes a run whose evidence is intact.
type Verification struct {
	Trials  int `json:"trials"`
	Planned int `json:"planned"`
	// Complete is false for a run that was interrupted, and for a shard.
	Complete bool `json:"complete"`
	Events   int  `json:"events"`
	// Sealed counts the results whose checks were decided before redaction
	// removed their inputs, and so could not be derived again in full.
	Sealed int `json:"sealed"`
	// Lost are the trials that were played again after a crash.
	Lost []Lost `json:"lost,omitempty"`
	// Seal is the one hash that stands for the whole run.
	Seal string `json:"seal"`

	Plan *plan.Plan `json:"-"`
	// Rows are in the plan's order, and Missing are the trials that have none.
	Rows    []trial.Result `json:"-"`
	Missing []trial.Key    `json:"-"`
}

// Verify checks all of a run's evidence and derives every result again. A fault
// in the evidence is an [*Altered], which names the first one. A run that was
// never closed is an [*Unfinished].
func Verify(ctx context.Context, dir string) (Verification, error) {
	f, m, trials, err := openClosed(ctx, dir)
	if err != nil {
		return Verification{}, err
	}
	v := Verification{Trials: len(trials), Planned: f.Plan.Size(), Complete: m.Complete, Seal: m.Seal, Plan: f.Plan}
	for planned := range f.Plan.Trials() {
		t, stored := trials[planned.Key().ID()]
		if !stored {
			v.Missing = append(v.Missing, planned.Key())
			continue
		}
		v.Rows = append(v.Rows, t.row)
		v.Events += t.head.Length
		if t.sealed {
			v.Sealed++
		}
	}
	v.Lost, err = ReadLost(dir)
	return v, err
}

func openClosed(ctx context.Context, dir string) (f *Folder, m *manifest, trials map[string]checked, err error) {
	if f, err = Open(dir); err != nil {
		return nil, nil, nil, err
	}
	if m, err = f.readManifest(); errors.Is(err, fs.ErrNotExist) {
		err = f.checkUnclosed(ctx)
	}
	if err == nil {
		trials, err = f.checkClosed(ctx, m)
	}
	return f, m, trials, err
}

// checked is what is kept of a trial whose chain holds.
type checked struct {
	head   chain.Head
	row    trial.Result
	sealed bool
}

// checkClosed checks a run that has a manifest. It goes from the particular to
// the general, so that the fault which it names says the most.
func (f *Folder) checkClosed(ctx context.Context, m *manifest) (map[string]checked, error) {
	stored, err := f.stored()
	if err != nil {
		return nil, err
	}
	trials, err := f.checkTrials(ctx, slices.Sorted(maps.Keys(m.Trials)), m.Trials)
	if err != nil {
		return nil, err
	}
	for _, id := range stored {
		if _, listed := m.Trials[id]; !listed {
			return nil, &Altered{File: trialsDir + "/" + id, Trial: id, Problem: "it is not in the manifest"}
		}
	}
	if m.Complete != (len(trials) == f.Plan.Size()) {
		return nil, &Altered{File: manifestFile, Problem: fmt.Sprintf("it lists %d of the plan's %d trials", len(trials), f.Plan.Size())}
	}
	rows, err := f.readRows(false)
	if err != nil {
		return nil, err
	}
	if err := checkRows(rows, trials, true); err != nil {
		return nil, err
	}
	if err := f.checkSummary(trials); err != nil {
		return nil, err
	}
	return trials, f.checkFiles(m)
}

// checkTrials reads trials in parallel, and reports the first fault in the order
// of ids. heads is nil for a run without a manifest.
func (f *Folder) checkTrials(ctx context.Context, ids []string, heads map[string]chain.Head) (map[string]checked, error) {
	found, faults := make([]checked, len(ids)), make([]error, len(ids))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			found[i], faults[i] = f.checkTrial(id, heads)
			return faults[i]
		})
	}
	if group.Wait() != nil {
		return nil, cmp.Or(faults...)
	}
	trials := make(map[string]checked, len(ids))
	for i, id := range ids {
		trials[id] = found[i]
	}
	return trials, ctx.Err()
}

func (f *Folder) checkTrial(id string, heads map[string]chain.Head) (checked, error) {
	if _, planned := f.planned[id]; !planned {
		return checked{}, &Altered{File: trialsDir + "/" + id, Trial: id, Problem: "it is not in the plan"}
	}
	t, head, err := f.read(id, heads)
	return checked{head, t.Result, t.Sealed}, err
}
