package runfolder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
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
		v.Rows, v.Events = append(v.Rows, t.row), v.Events+t.head.Length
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
	rowless, err := checkRows(rows, trials)
	if err != nil {
		return nil, err
	}
	if len(rowless) > 0 {
		return nil, &Altered{File: resultsFile, Trial: rowless[0], Problem: "the row of trial " + rowless[0] + " is missing"}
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
	var group errgroup.Group
	var failed atomic.Bool
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		if failed.Load() || ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			if found[i], faults[i] = f.checkTrial(id, heads); faults[i] != nil {
				failed.Store(true)
			}
			return faults[i]
		})
	}
	if group.Wait() != nil {
		return nil, faults[slices.IndexFunc(faults, func(err error) bool { return err != nil })]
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
	var listed *chain.Head
	if head, ok := heads[id]; ok {
		listed = &head
	}
	t, head, err := f.read(id, listed)
	return checked{head, t.Result, t.Sealed}, err
}

// numberedRow is a row of results.jsonl with its line.
type numberedRow struct {
	trial.Result
	line int
}

func (r numberedRow) fault(format string, args ...any) error {
	return &Altered{File: resultsFile, Trial: r.Trial, Problem: fmt.Sprintf("line %d ", r.line) + fmt.Sprintf(format, args...)}
}

// readRows reads results.jsonl. In a run that was killed, it passes over a torn
// last line, and over lines with zeros in place of what never reached the disk.
func (f *Folder) readRows(killed bool) (rows []numberedRow, err error) {
	err = eachLine(f.path(resultsFile), func(n int, text []byte) error {
		if killed && (!bytes.HasSuffix(text, []byte("\n")) || bytes.IndexByte(text, 0) >= 0) {
			return nil
		}
		row := numberedRow{line: n}
		if err := json.Unmarshal(text, &row.Result); err != nil {
			return row.fault("is not a result row: %v", err)
		}
		rows = append(rows, row)
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return rows, err
}

// checkRows compares the rows with the chains, and returns the trials that have
// no row.
func checkRows(rows []numberedRow, trials map[string]checked) (rowless []string, err error) {
	seen := map[string]bool{}
	for _, row := range rows {
		t, stored := trials[row.Trial]
		switch {
		case !stored:
			return nil, row.fault("is a row for the trial %q, whose evidence is missing", row.Trial)
		case seen[row.Trial]:
			return nil, row.fault("repeats the row of trial %s", row.Trial)
		case !reflect.DeepEqual(row.Result, t.row):
			return nil, row.fault("is not the result of trial %s: %s differs from its evidence", row.Trial, disagreement(row.Result, t.row))
		}
		seen[row.Trial] = true
	}
	for _, id := range slices.Sorted(maps.Keys(trials)) {
		if !seen[id] {
			rowless = append(rowless, id)
		}
	}
	return rowless, nil
}

// disagreement names the first field in which two rows differ.
func disagreement(a, b trial.Result) string {
	x, _ := asJSON(a).(map[string]any)
	y, _ := asJSON(b).(map[string]any)
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(x)), slices.Sorted(maps.Keys(y))) {
		if !reflect.DeepEqual(x[key], y[key]) {
			return fmt.Sprintf("%q", key)
		}
	}
	return "a field"
}

// asJSON returns a value as generic JSON, or nil if it has no such form.
func asJSON(value any) (generic any) {
	if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, &generic) != nil {
		return nil
	}
	return generic
}

func (f *Folder) checkSummary(trials map[string]checked) error {
	var stored map[string]any
	data, err := os.ReadFile(f.path(summaryFile))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return &Altered{File: summaryFile, Problem: "it is missing or damaged"}
	}
	if v, ok := stored["version"].(float64); ok && 1 <= v && v < metrics.Version {
		return nil // its metrics had other definitions, so only its digest can be checked
	}
	rows := make([]trial.Result, 0, len(trials))
	for _, t := range trials {
		rows = append(rows, t.row)
	}
	if at := Contradiction(stored, metrics.Summarize(rows)); at != "" {
		return &Altered{File: summaryFile, Problem: at + " does not follow from the results"}
	}
	return nil
}

// Contradiction points to the first value in stored, which is generic JSON, that
// differs from the derived one, or is empty. A later version may derive more,
// and another processor may round the last digit otherwise.
func Contradiction(stored, derived any) string { return contradiction(stored, asJSON(derived), "") }

func contradiction(stored, derived any, path string) string {
	switch stored := stored.(type) {
	case map[string]any:
		if derived, ok := derived.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(stored)) {
				if at := contradiction(stored[key], derived[key], path+"/"+key); at != "" {
					return at
				}
			}
			return ""
		}
	case []any:
		if derived, ok := derived.([]any); ok && len(derived) == len(stored) {
			for i := range stored {
				if at := contradiction(stored[i], derived[i], fmt.Sprintf("%s/%d", path, i)); at != "" {
					return at
				}
			}
			return ""
		}
	case float64:
		if derived, ok := derived.(float64); ok && max(stored-derived, derived-stored) <= 1e-9*max(1, stored) {
			return ""
		}
	default:
		if stored == derived {
			return ""
		}
	}
	return path
}
