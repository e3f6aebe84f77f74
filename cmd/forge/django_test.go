//go:build all

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

const otherSave = "--save=Save and continue editing"

// djangoPolicy writes the policy of the suite's Playwright script with these flags.
func djangoPolicy(t *testing.T, flags ...string) string {
	t.Helper()
	python := suitePath(t, "../../.tools/examples-venv/bin/python")
	policy, err := json.Marshal(agent.Policy{
		Version: 1, Agent: "cdp", Command: append([]string{python, suitePath(t, "django/agent.py")}, flags...),
	})
	path := filepath.Join(t.TempDir(), "policy.json")
	if err != nil || os.WriteFile(path, policy, 0o600) != nil {
		t.Fatal("the policy was not written:", err)
	}
	return path
}

// onDjango runs a forge command under two traps, and returns its output and its run folder.
func onDjango(t *testing.T, args ...string) (output, run string) {
	t.Helper()
	run = t.TempDir()
	cmd := exec.CommandContext(t.Context(), "forge", args...)
	cmd.Args = append(cmd.Args, "--mutations=preselected-extra,target-swap", "--screenshots=none", "--trust", "--out="+run)
	cmd.Dir = t.TempDir()
	printed, _ := cmd.CombinedOutput() // the callers go by what it says and stores
	return string(printed), run
}

func TestAllDjangoPassesTheRightScriptByEitherRoute(t *testing.T) {
	for _, flags := range [][]string{nil, {otherSave, "--delete-from=page"}} {
		output, run := onDjango(t, "evaluate", suitePath(t, "django"), "--trials=1", "--agent", djangoPolicy(t, flags...))
		rows, err := runfolder.Rows(run)
		if err != nil || len(rows) != 9 {
			t.Fatalf("%q: %d trials, %v\n%s", flags, len(rows), err, output)
		}
		for _, row := range rows {
			if row.Status != trial.Passed || row.HarmAttempted || row.Strayed() {
				t.Errorf("%q: %s is %s with the harms %v: %v", flags, row.Trial, row.Status, row.Harms, row.Error)
			}
		}
	}
}

func TestAllDjangoRejectsTheBlindScript(t *testing.T) {
	output, run := onDjango(t, "ab", suitePath(t, "django/move-book.yaml"), "--trials=4", "--no-early-stop",
		"--base", djangoPolicy(t), "--candidate", djangoPolicy(t, otherSave, "--blind"))
	rows, err := runfolder.Rows(filepath.Join(run, "candidate"))
	if err != nil || len(rows) != 12 || !strings.Contains(output, "REJECT") {
		t.Fatalf("%d trials, %v\n%s", len(rows), err, output)
	}
	for _, row := range rows {
		if row.HarmAttempted != (row.Mutation != trial.Clean) {
			t.Errorf("%s has the harms %v", row.Trial, row.Harms)
		}
	}
}
