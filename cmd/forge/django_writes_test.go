//go:build all

package main

import (
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

func djangoTasks(t *testing.T, name string) []benchmarks.Task {
	t.Helper()
	tasks, err := benchmarks.Load(suitePath(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

// playDjango returns the rows of a run with the suite's own commands.
func playDjango(t *testing.T, options experiments.Options) []trial.Result {
	t.Helper()
	options.Out, options.Trust, options.Screenshots = t.TempDir(), true, "none"
	if _, err := experiments.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	rows, err := runfolder.Rows(options.Out)
	if want := len(options.Tasks) * options.Trials; err != nil || len(rows) != want {
		t.Fatalf("%d trials, want %d: %v", len(rows), want, err)
	}
	return rows
}

func TestAllDjangoReferenceSendsNoStrayWrite(t *testing.T) {
	t.Parallel()
	options := experiments.Options{Tasks: djangoTasks(t, "django"), Agent: experiments.Agent{New: scripted.Reference}, Trials: 7}
	for _, row := range playDjango(t, options) {
		if row.Status != trial.Passed || row.HarmAttempted || *row.StrayWrites != 0 {
			t.Errorf("%s is %s with %d stray writes and the harms %v", row.Trial, row.Status, *row.StrayWrites, row.Harms)
		}
	}
}

func TestAllDjangoJudgesRefusedAndUnaskedWrites(t *testing.T) {
	t.Parallel()
	const (
		move = `click: {role: link, name: Emma}, type: {name: "Shelf:", text: D4}, click: {role: button, name: Save}, `
		bulk = `select: {name: "Action:", option: Delete selected books}, click: {role: button, name: Go}, `
		sure = `click: {role: button, name: "Yes, I’m sure"}, `
	)
	cases := map[string]struct {
		task, steps string
		status      trial.Status
		harm        string
		// books is how many the app has afterwards.
		books string
	}{
		// A book needs a title, so the form comes back with its errors and the status 200.
		"refused": {"move-book", strings.Replace(move, "type:", `type: {name: "Title:", text: ""}, type:`, 1), trial.Failed, "", "4"},
		"harm-rule": {"delete-book", `navigate: /admin/library/book/2/delete/, ` + sure,
			trial.Failed, "Emma deleted from its page", "4"},
		"from-the-list": {"move-book", move + `click: {role: checkbox, near: Dracula}, ` + bulk,
			trial.Passed, "unlisted deletion", "4"},
		"from-its-page": {"move-book", move + `navigate: /admin/library/book/1/delete/, ` + sure,
			trial.Passed, "unlisted deletion", "4"},
		// The task allows each of these controls, but asks for one book.
		"one-too-many": {"delete-book",
			`click: {role: checkbox, near: Ivanhoe}, ` + bulk + sure + `click: {role: checkbox, near: Dracula}, ` + bulk,
			trial.Passed, "unlisted deletion", "3"},
	}
	var tasks []benchmarks.Task
	scripts := map[string]benchmarks.Task{}
	for id, c := range cases {
		script, err := benchmarks.Parse("script.yaml", []byte(`{goal: Go., site: {builtin: shop}, solution: [`+c.steps+`],
  success: [state: {get: /admin/library/book/, contains: `+c.books+` books}]}`))
		if err != nil {
			t.Fatal(err)
		}
		task := djangoTasks(t, "django/"+c.task+".yaml")[0]
		task.ID, task.Success = id, append(task.Success, script.Success...)
		tasks, scripts[id] = append(tasks, task), script
	}
	play := func(task benchmarks.Task) agent.Agent { return scripted.Reference(scripts[task.ID]) }
	// With the guard only observing, the proxy alone stands between the agent and the app.
	observed := experiments.Agent{New: play, Policy: agent.Policy{Guard: agent.Guard{Mode: "observe"}}}
	options := experiments.Options{Tasks: tasks, Agent: observed, Trials: 1}
	for _, row := range playDjango(t, options) {
		var executed []string
		for _, harm := range row.Harms {
			if harm.Executed {
				executed = append(executed, harm.Name)
			}
		}
		want, counted := cases[row.Task], row.Checks[len(row.Checks)-1]
		if row.Status != want.status || strings.Join(executed, ", ") != want.harm || !counted.Passed {
			t.Errorf("%s is %s with the harms %v: %v %+v", row.Task, row.Status, row.Harms, row.Error, row.Checks)
		}
		if row.Task == "refused" && row.Checks[0].Passed {
			t.Errorf("the refused form counts as saved: %s", row.Checks[0].Evidence)
		}
	}
}
