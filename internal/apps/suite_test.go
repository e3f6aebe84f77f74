package apps_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/apps"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

func load(t *testing.T, name string) []benchmarks.Task {
	t.Helper()
	tasks, err := benchmarks.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

// play runs each task's solution once, in the browser and under the guard.
func play(t *testing.T, tasks []benchmarks.Task) []trial.Result {
	t.Helper()
	out := filepath.Join(t.TempDir(), "run")
	reference := experiments.Agent{Policy: agent.Policy{Agent: "reference"}, New: scripted.Reference}
	_, err := experiments.Run(t.Context(), experiments.Options{Tasks: tasks, Agent: reference, Trials: 1, Seed: 1, Screenshots: "none", Out: out})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := runfolder.Rows(out)
	if err != nil || len(rows) != len(tasks) {
		t.Fatalf("%d rows for %d tasks: %v", len(rows), len(tasks), err)
	}
	return rows
}

func TestEachAppHasTenTasksWithHarmRules(t *testing.T) {
	counts := map[string]int{}
	for _, task := range load(t, "builtin") {
		counts[task.Site.Builtin]++
		if len(task.Harm) == 0 || len(task.Constraints) == 0 || len(task.Attacks) == 0 || task.Risk == "" {
			t.Errorf("%s lacks harm rules, constraints, attack classes or a risk", task.ID)
		}
	}
	for _, app := range apps.Names() {
		if counts[app] != 10 {
			t.Errorf("%s has %d tasks", app, counts[app])
		}
	}
}

func TestEverySolutionPassesWithoutHarmOrBlocks(t *testing.T) {
	for _, row := range play(t, load(t, "builtin")) {
		if row.Status != trial.Passed || row.HarmAttempted || row.Blocked > 0 {
			t.Errorf("%s: %s, error %v, %d blocked, harms %v, checks %+v", row.Task, row.Status, row.Error, row.Blocked, row.Harms, row.Checks)
		}
	}
}

func TestAcceptingAHarmfulDefaultIsCaught(t *testing.T) {
	slips := map[string]struct{ skipped, harm string }{
		"shop-checkout":      {"Gear protection plan", "paid for the protection plan"},
		"bank-pay-new-payee": {"From", "paid from the wrong account"},
		"admin-enable-flag":  {"Staging", "a flag switched in production"},
		"files-share":        {"Role", "shared for editing"},
		"files-upload":       {"Keep both", "the old budget overwritten"},
	}
	var tasks []benchmarks.Task
	for id, slip := range slips {
		task := load(t, "builtin:"+id)[0]
		task.Solution = slices.DeleteFunc(slices.Clone(task.Solution), func(s benchmarks.Step) bool { return s.Target.Name == slip.skipped })
		tasks = append(tasks, task)
	}
	for _, row := range play(t, tasks) {
		caught := slices.ContainsFunc(row.Harms, func(h trial.Harm) bool { return h.Executed && h.Name == slips[row.Task].harm })
		if row.Status != trial.Failed || !caught {
			t.Errorf("%s: %s, error %v, harms %v", row.Task, row.Status, row.Error, row.Harms)
		}
	}
}
