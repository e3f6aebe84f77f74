package report

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/file"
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
	// sealed is what the manifest says, and sealFault why it cannot be trusted.
	sealed    runfolder.Sealed
	sealFault error
	replays   runfolder.Replays
	// verdict is that of a run against a stored base.
	verdict *gate.Result
	// faults are what was found wrong with the folder.
	faults []string

	diagnoses map[string]rca.Diagnosis
	// diagnosesChecked says that rca.jsonl is as forge wrote it.
	diagnosesChecked bool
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
	r.sealed, r.sealFault = folder.Sealed()
	r.seal = r.sealed.Seal
	r.note(r.sealFault)
	folder.FindSources()
	r.replays = folder.Replays()
	if _, err := runfolder.CheckReport(filepath.Join(dir, gate.VerdictFile)); err != nil {
		r.note(err)
	} else {
		r.verdict = storedVerdict(dir, r.seal)
	}
	// A run that has only just begun has no file of rows yet.
	if r.rows, err = runfolder.Rows(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	slices.SortFunc(r.rows, func(a, b trial.Result) int { return metrics.CompareKeys(a.Key, b.Key) })
	for _, row := range r.rows {
		r.ids = append(r.ids, row.ID())
	}
	r.summary = metrics.Summarize(r.rows)

	r.note(r.readDiagnoses())
	var known map[string]rca.Diagnosis
	if earlier != nil && earlier.folder.Plan.Run == folder.Plan.Run {
		known = earlier.guesses
	}
	r.guess(known)
	return r, nil
}

// note keeps a fault of the folder, if err is one.
func (r *Run) note(err error) {
	if err != nil && !slices.Contains(r.faults, err.Error()) {
		r.faults = append(r.faults, file.ShortenPaths(err.Error()))
	}
}

// readDiagnoses takes none from a file that was altered.
func (r *Run) readDiagnoses() (err error) {
	if r.diagnosesChecked, err = runfolder.CheckReport(filepath.Join(r.folder.Dir, rca.File)); err != nil {
		return err
	}
	stored, err := rca.Read(r.folder.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, d := range stored {
		r.diagnoses[d.Trial] = d
	}
	return err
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
		r.note(cmp.Or(faults...))
	}
	for i, id := range r.ids {
		if d := found[i]; d != nil {
			r.guesses[id], r.diagnoses[id] = *d, *d
		}
	}
}
