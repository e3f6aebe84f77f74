package report

import (
	"cmp"
	"errors"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// Run is a run folder as it was at one moment. It holds the rows and their
// diagnoses, and leaves the evidence on disk.
type Run struct {
	folder *runfolder.Folder
	// rows are sorted by key, and ids are theirs.
	rows    []trial.Result
	ids     []string
	summary metrics.Summary
	// seal is empty until the run is closed.
	seal string
	// verdict is that of a run against a stored base.
	verdict *gate.Result
	// faults are what was found wrong with the folder.
	faults []string

	diagnoses map[string]rca.Diagnosis
	// guesses are the diagnoses by rules alone, which no later trial changes.
	guesses map[string]rca.Diagnosis
}

// ReadRun reads a run folder, finished or not. An earlier reading of it, if there
// is one, saves diagnosing the same trials again.
func ReadRun(dir string, earlier *Run) (*Run, error) {
	folder, err := runfolder.Open(dir)
	if err != nil {
		return nil, err
	}
	r := &Run{folder: folder, diagnoses: map[string]rca.Diagnosis{}, guesses: map[string]rca.Diagnosis{}}
	// The seal comes first: a run that has one has all its rows.
	if r.seal, err = folder.Seal(); err != nil {
		r.faults = append(r.faults, err.Error())
	}
	r.verdict = storedVerdict(dir, r.seal)
	// A run that has only just begun has no file of rows yet.
	if r.rows, err = runfolder.Rows(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	slices.SortFunc(r.rows, func(a, b trial.Result) int { return metrics.CompareKeys(a.Key, b.Key) })
	for _, row := range r.rows {
		r.ids = append(r.ids, row.ID())
	}
	r.summary = metrics.Summarize(r.rows)

	stored, err := rca.Read(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.faults = append(r.faults, err.Error())
	}
	for _, d := range stored {
		r.diagnoses[d.Trial] = d
	}
	var known map[string]rca.Diagnosis
	if earlier != nil && earlier.folder.Plan.Run == folder.Plan.Run {
		known = earlier.guesses
	}
	r.guess(known)
	return r, nil
}

// Closed reports whether the run has stopped in good order.
func (r *Run) Closed() bool { return r.seal != "" || len(r.faults) > 0 }

// diagnosis is nil for a trial that has none.
func (r *Run) diagnosis(id string) *rca.Diagnosis {
	if d, found := r.diagnoses[id]; found {
		return &d
	}
	return nil
}

// guess diagnoses the trials that went wrong and that forge rca has not seen. No
// other trial is decoded, which keeps a report cheap.
func (r *Run) guess(known map[string]rca.Diagnosis) {
	found, faults := make([]*rca.Diagnosis, len(r.ids)), make([]error, len(r.ids))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range r.ids {
		if _, done := r.diagnoses[id]; done || !rca.Needed(r.rows[i]) {
			continue
		}
		if d, ok := known[id]; ok {
			found[i] = &d
			continue
		}
		group.Go(func() error {
			t, err := r.folder.Trial(id)
			faults[i] = err
			if err == nil {
				found[i] = new(rca.Guess(t.Task, t.Record, t.Result))
			}
			return err
		})
	}
	if group.Wait() != nil {
		r.faults = append(r.faults, cmp.Or(faults...).Error())
	}
	for i, id := range r.ids {
		if d := found[i]; d != nil {
			r.guesses[id], r.diagnoses[id] = *d, *d
		}
	}
}
