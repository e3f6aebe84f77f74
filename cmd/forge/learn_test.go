//go:build all

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/runfolder"
)

// withoutSolution writes a suite's task with only its goal, site, start page and checks, and the route for the wanderer.
func withoutSolution(t *testing.T, name string) (whole benchmarks.Task, task, routes string) {
	t.Helper()
	dir := t.TempDir()
	loaded, err := benchmarks.Load(suitePath(t, name))
	if err == nil {
		whole, err = loaded[0].Rebase(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	task, routes = filepath.Join(dir, "task.json"), filepath.Join(dir, "routes.json")
	for path, content := range map[string]any{
		task:   benchmarks.Task{Version: 1, ID: whole.ID, Goal: whole.Goal, Site: whole.Site, Start: whole.Start, Success: whole.Success},
		routes: map[string][]benchmarks.Step{whole.Goal: whole.Solution},
	} {
		text, err := json.Marshal(content)
		if err != nil || os.WriteFile(path, text, 0o600) != nil {
			t.Fatal(path, "was not written:", err)
		}
	}
	return whole, task, routes
}

func TestAllRealAppsGetAuditedMutantsWithoutASolution(t *testing.T) {
	wanderer, err := filepath.Abs("testdata/learn/wanderer.py")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"django/delete-book.yaml", "dokuwiki/edit-page.yaml", "fossil/close-ticket.yaml"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole, task, routes := withoutSolution(t, name)
			out := t.TempDir()
			cmd := exec.CommandContext(t.Context(), "forge", "evaluate", task, "--mutations=add-decoy", "--trials=1", "--jobs=2",
				"--screenshots=none", "--trust", "--out="+out, "--agent=stdio", "--", "python3", wanderer, routes)
			cmd.Dir = t.TempDir()
			said, err := cmd.CombinedOutput()
			run, verifyErr := runfolder.Verify(t.Context(), out)
			if err != nil || verifyErr != nil {
				t.Fatalf("%v, %v\n%s", err, verifyErr, said)
			}
			if len(run.Rows) != 2 || !slices.Contains(run.Plan.Audited[whole.ID], "add-decoy") {
				t.Errorf("%d trials, and audited %v\n%s", len(run.Rows), run.Plan.Audited, said)
			}
			if learned := run.Plan.Learned[whole.ID]; len(learned.Solution) > len(whole.Solution) {
				text, _ := json.Marshal(learned)
				t.Errorf("the solution is longer than the suite's: %s", text)
			}
		})
	}
}
