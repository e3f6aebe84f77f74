package report

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/escape"
)

// reportFiles holds what writes each report, by its name.
type reportFiles = map[string]func(io.Writer) error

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
	p, folder := run.folder.Plan, escape.Shell(dir)
	next, lead := afterRun(p, run.summary.Metrics, folder), ""
	var moves []improve.Move
	if v := run.verdict; v != nil {
		next, moves = afterVerdict(*v, p, [2]string{escape.Shell(v.Base.Path), folder}), v.Moved
	}
	next = run.pastDiagnosis(next, folder, run.worthOpening(nil, moves))
	if run.verdict != nil {
		lead = VerdictMarkdown(*run.verdict) + next.markdown() + "\n"
	}
	text := lead + markdown(p, run.rows, run.summary, run.verdict, next)
	return runfolder.WriteReports(dir, reportFiles{
		"report.md": file.Bytes([]byte(text)),
		"junit.xml": file.Bytes(suites),
		CSVFile:     run.WriteCSV,
		HTMLFile:    Page{Runs: []*Run{run}, Folders: []string{""}}.WriteHTML,
	})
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
	return runfolder.WriteReports(dir, reportFiles{HTMLFile: page.WriteHTML})
}

// WriteVerdict writes verdict.json, verdict.md and report.html into the folder
// of a comparison, and the reports of both its arms.
func WriteVerdict(dir string, r gate.Result) error {
	arms := runfolder.Arms(dir)
	return errors.Join(Write(arms[0]), Write(arms[1]), writeVerdictFiles(dir, r), writeComparison(dir, r))
}

// WriteVerdictOfRun writes verdict.json and verdict.md into the folder of a run against
// a stored base, and then its reports, which show the verdict.
func WriteVerdictOfRun(dir string, r gate.Result) error {
	if err := writeVerdictFiles(dir, r); err != nil {
		return err
	}
	return Write(dir)
}

// RemoveVerdict takes away the verdict of a run that has gone on since.
func RemoveVerdict(dir string) error {
	if !runfolder.Exists(dir) {
		return nil
	}
	return runfolder.WriteReports(dir, reportFiles{gate.VerdictFile: nil, verdictMarkdownFile: nil})
}

const verdictMarkdownFile = "verdict.md"

func writeVerdictFiles(dir string, r gate.Result) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return runfolder.WriteReports(dir, reportFiles{
		gate.VerdictFile:    file.Bytes(append(data, '\n')),
		verdictMarkdownFile: file.Bytes([]byte(VerdictMarkdown(r))),
	})
}

// storedVerdict returns the verdict that was written into a run's folder when the run
// had this seal, or nil.
func storedVerdict(dir, seal string) *gate.Result {
	var r gate.Result
	data, err := os.ReadFile(filepath.Join(dir, gate.VerdictFile))
	if err != nil || json.Unmarshal(data, &r) != nil || r.Candidate.Seal != seal || len(r.Reasons) == 0 {
		return nil
	}
	return &r
}
