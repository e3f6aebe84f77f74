package runfolder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

// Rows reads a run's results. It does not check them against the evidence.
func Rows(dir string) ([]trial.Result, error) {
	path := filepath.Join(dir, resultsFile)
	data, err := os.ReadFile(path)
	var rows []trial.Result
	for text := range bytes.Lines(data) {
		// A last line without its end is still being written, or never will be.
		if !bytes.HasSuffix(text, []byte("\n")) {
			break
		}
		var row trial.Result
		if err := json.Unmarshal(text, &row); err != nil {
			return rows, fmt.Errorf("%s:%d: %w", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows, err
}

// writeRows sorts the rows, so that the order in which trials happened to finish
// does not show.
func (w *Writer) writeRows(rows []trial.Result) error {
	slices.SortFunc(rows, func(a, b trial.Result) int { return metrics.CompareKeys(a.Key, b.Key) })
	return replace(w.path(resultsFile), func(out io.Writer) error {
		for _, row := range rows {
			text, err := line(row)
			_, writeErr := out.Write(text)
			if err := cmp.Or(err, writeErr); err != nil {
				return err
			}
		}
		return nil
	})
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
	data, err := os.ReadFile(f.path(resultsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	number := 0
	for text := range bytes.Lines(data) {
		number++
		if killed && damagedByCrash(text) {
			continue
		}
		row := numberedRow{line: number}
		if err := json.Unmarshal(text, &row.Result); err != nil {
			return nil, row.fault("is not a result row: %v", err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// checkRows compares the rows with the chains. In a closed run every trial has a row.
func checkRows(rows []numberedRow, trials map[string]checked, closed bool) error {
	seen := map[string]bool{}
	for _, row := range rows {
		t, stored := trials[row.Trial]
		switch {
		case !stored:
			return row.fault("is a row for the trial %q, whose evidence is missing", row.Trial)
		case seen[row.Trial]:
			return row.fault("repeats the row of trial %s", row.Trial)
		case !reflect.DeepEqual(row.Result, t.row):
			return row.fault("is not the result of trial %s: %s differs from its evidence", row.Trial, differingField(row.Result, t.row))
		}
		seen[row.Trial] = true
	}
	for _, id := range slices.Sorted(maps.Keys(trials)) {
		if closed && !seen[id] {
			return &Altered{File: resultsFile, Trial: id, Problem: "the row of trial " + id + " is missing"}
		}
	}
	return nil
}

// differingField names the first field in which two rows differ.
func differingField(a, b trial.Result) string {
	x, _ := asJSON(a).(map[string]any)
	y, _ := asJSON(b).(map[string]any)
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(x)), slices.Sorted(maps.Keys(y))) {
		if !reflect.DeepEqual(x[key], y[key]) {
			return fmt.Sprintf("%q", key)
		}
	}
	return "a field"
}
