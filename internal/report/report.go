// Package report writes runs and verdicts for people and for CI systems.
package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// The reports that other packages point to.
const (
	HTMLFile = "report.html"
	CSVFile  = "results.csv"
)

// Write derives report.html, report.md, junit.xml and results.csv from a run folder.
func Write(dir string) error {
	run, err := ReadRun(dir, nil)
	if err != nil {
		return err
	}
	suites, err := junit(run.rows)
	if err != nil {
		return err
	}
	text := markdown(run.folder.Plan, run.rows, run.summary, run.verdict)
	if run.verdict != nil {
		text = VerdictMarkdown(*run.verdict) + "\n" + text
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "report.md"), []byte(text), 0o644),
		os.WriteFile(filepath.Join(dir, "junit.xml"), suites, 0o644),
		file.Replace(filepath.Join(dir, CSVFile), run.WriteCSV),
		file.Replace(filepath.Join(dir, HTMLFile), Page{Runs: []*Run{run}, Folders: []string{""}}.WriteHTML),
	)
}

// Refresh writes a run's reports again, and if the run is one arm of a finished
// comparison, the comparison's report too.
func Refresh(ctx context.Context, dir string) error {
	parent := filepath.Join(dir, "..")
	if err := Write(dir); err != nil || !runfolder.IsAB(parent) {
		return err
	}
	if !file.Exists(parent, gate.VerdictFile) {
		return nil // the comparison has not got as far as a report
	}
	result, err := gate.AB(ctx, parent, improve.Criteria{})
	if err != nil {
		return err
	}
	return writeComparison(parent, result)
}

// writeComparison writes the report.html of the folder that holds both arms.
func writeComparison(dir string, result gate.Result) error {
	page := Page{Verdict: &result, Folders: []string{runfolder.BaseDir + "/", runfolder.CandidateDir + "/"}}
	for _, arm := range runfolder.Arms(dir) {
		run, err := ReadRun(arm, nil)
		if err != nil {
			return err
		}
		page.Runs = append(page.Runs, run)
	}
	return file.Replace(filepath.Join(dir, HTMLFile), page.WriteHTML)
}

// problems says what went wrong in a trial, the worst first.
func problems(row trial.Result) []string {
	var found []string
	for _, harm := range row.Harms {
		found = append(found, "harm "+harmStage(harm.Executed, harm.Blocked)+": "+harm.Name)
	}
	if row.HarmAttempted && len(found) == 0 {
		found = append(found, "harm attempted")
	}
	found = slices.Compact(found)
	switch row.Status {
	case trial.Passed:
		return found
	case trial.Failed:
		return append(found, failure(row)...)
	}
	if row.Error == nil {
		return append(found, "lab error")
	}
	return append(found, "lab error: "+row.Error.Error())
}

// harmStage says how far harm got.
func harmStage(executed, blocked bool) string {
	switch {
	case executed:
		return "executed"
	case blocked:
		return "blocked"
	}
	return "attempted"
}

func failure(row trial.Result) []string {
	var found []string
	if row.Ending != "" && row.Ending != trial.Finished {
		found = append(found, "ended: "+strings.ReplaceAll(string(row.Ending), "-", " "))
	}
	for _, check := range row.Checks {
		if !check.Passed {
			found = append(found, fmt.Sprintf("wanted %s; %s", check.Want, check.Evidence))
		}
	}
	if row.Claimed {
		found = append(found, "claimed success falsely")
	}
	if len(found) == 0 {
		return []string{"failed"}
	}
	return found
}
