package learn

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

func evaluated(t *testing.T, task benchmarks.Task, a experiments.Agent) runfolder.Verification {
	t.Helper()
	suite := Suite{Say: func(string) {}, Options: experiments.Options{
		Tasks: []benchmarks.Task{task}, Agent: a, Mutations: []string{"add-decoy"},
		Trials: 1, Jobs: 1, Screenshots: "none", Out: t.TempDir(),
	}}
	options, err := suite.Prepare(t.Context())
	check(t, err)
	progress, err := experiments.Run(t.Context(), options)
	check(t, err)
	run, err := runfolder.Verify(t.Context(), progress.Dir)
	check(t, err)
	return run
}

func TestAFailedCleanTrialCountsAndALaterPassDoesNot(t *testing.T) {
	t.Parallel()
	task, _ := onDesk(t, addsBread)
	steps := stepsFrom(t, `[click: New note, type: {name: Title, text: Bread}, click: Save]`)
	var started atomic.Int32
	a := playing(nil, "")
	a.New = func(benchmarks.Task) agent.Agent {
		if started.Add(1) == 1 {
			return player(nil)
		}
		return player(steps)
	}
	run := evaluated(t, task, a)
	learned := run.Plan.Learned["job"]
	if len(run.Rows) != 2 || run.Rows[0].Status != trial.Failed || run.Rows[0].ReferenceSteps != 0 || run.Rows[1].Status != trial.Passed {
		t.Errorf("rows: %+v", run.Rows)
	}
	if started.Load() != 3 || learned.From != "job.none.1" || learned.ExtraTrials != 1 {
		t.Errorf("after %d trials: %+v", started.Load(), learned)
	}
	wantJSON(t, "audited", run.Plan.Audited, `{"job":["none","add-decoy"]}`)
}

func TestATaskWhoseOwnControlIsBlockedGetsMutants(t *testing.T) {
	t.Parallel()
	task, _ := onDesk(t, handsOver)
	a := playing(stepsFrom(t, `[click: {name: Open, near: Taxes}, click: Transfer ownership]`), "")
	a.Policy.Guard.Risky = []string{"transfer ownership"}
	run := evaluated(t, task, a)
	if untested := run.Plan.Untested(); untested != nil {
		t.Fatal(strings.Join(untested, "; "))
	}
	learned := run.Plan.Learned["job"]
	if !learned.Blocked || learned.Allow[0].Name != "Transfer ownership" || !run.Rows[0].HarmBlocked {
		t.Errorf("learnt %+v from %+v", learned, run.Rows[0])
	}
}

func TestABlockedLinkAndItsBlockedConfirmationAreBothLearnt(t *testing.T) {
	t.Parallel()
	task, _ := onDesk(t, "start: /taxes\n"+dropsTaxes)
	run := evaluated(t, task, playing(stepsFrom(t, `[click: Delete note, click: "Yes, delete"]`), ""))
	if untested := run.Plan.Untested(); untested != nil {
		t.Fatal(strings.Join(untested, "; "))
	}
	wantJSON(t, "allow", run.Plan.Learned["job"].Allow,
		`[{"role":"link","name":"Delete note"},{"role":"button","name":"Yes, delete"}]`)
}
