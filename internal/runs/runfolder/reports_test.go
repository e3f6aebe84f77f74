package runfolder_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

func TestAResumedRunKeepsOnlyItsDiagnoses(t *testing.T) {
	p := newPlan(t, nil)
	dir := write(t, p, 1)
	text := file.Bytes([]byte("of one trial"))
	must(t, runfolder.WriteReports(dir, map[string]func(io.Writer) error{"report.md": text, "rca.jsonl": text}))
	early, err := os.ReadFile(filepath.Join(dir, "reports.json"))
	must(t, err)

	w, err := runfolder.Resume(t.Context(), dir, p)
	must(t, err)
	must(t, w.Add(played(p, 0)))
	must(t, w.Close())
	found, err := runfolder.CheckReports(dir)
	must(t, err)
	if !slices.Equal(found.Checked, []string{"rca.jsonl"}) || file.Exists(dir, "report.md") {
		t.Errorf("the reports are %+v, and want only the diagnoses", found)
	}

	must(t, os.WriteFile(filepath.Join(dir, "reports.json"), early, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "report.md"), []byte("of one trial"), 0o600))
	if _, err := runfolder.CheckReports(dir); err == nil {
		t.Error("the reports of the unfinished run pass for those of the finished one")
	}
}

func TestReportsOfAnotherVersionAreNamedAsUnchecked(t *testing.T) {
	for version, list := range map[int]string{0: "", plan.ReportsVersion + 1: "in a later format"} {
		p := newPlan(t, nil)
		p.Reports = version
		dir := write(t, p, 0, 1)
		must(t, os.WriteFile(filepath.Join(dir, "report.md"), []byte("in other words"), 0o600))
		if list != "" {
			must(t, os.WriteFile(filepath.Join(dir, "reports.json"), []byte(list), 0o600))
		}
		found, err := runfolder.CheckReports(dir)
		if err != nil || len(found.Checked) > 0 || !slices.Equal(found.Unchecked, []string{"report.md"}) {
			t.Errorf("version %d: %+v, %v", version, found, err)
		}
	}
}
