package plan_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/plan"
)

func load(t *testing.T, names ...string) []benchmarks.Task {
	t.Helper()
	tasks, err := benchmarks.Load(names...)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func parse(t *testing.T, text string) benchmarks.Task {
	t.Helper()
	task, err := benchmarks.Parse("own.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func freeze(t *testing.T, in plan.Inputs) *plan.Plan {
	t.Helper()
	p, err := plan.New(in)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// dataSeeds returns the seed of each trial's app, by trial.
func dataSeeds(t *testing.T, p *plan.Plan) map[string]uint64 {
	t.Helper()
	seeds := map[string]uint64{}
	for planned := range p.Trials() {
		task, err := p.Settings.TaskOf(planned, p.Source(planned.Case))
		if err != nil {
			t.Fatal(err)
		}
		seeds[planned.Key().ID()] = *task.Site.Seed
	}
	return seeds
}

func TestTwinsAndPairedRunsGetTheSameData(t *testing.T) {
	const clean, mutant = "shop-cancel-order.none.1", "shop-cancel-order.add-decoy.1"
	one := load(t, "builtin:shop-cancel-order")
	a := dataSeeds(t, freeze(t, plan.Inputs{Tasks: one, Settings: plan.Settings{Seed: 1, Mutations: []string{"add-decoy"}}}))
	b := dataSeeds(t, freeze(t, plan.Inputs{Tasks: load(t, "builtin"), Policy: agent.Policy{Agent: "idle"}, Settings: plan.Settings{Seed: 1, Trials: 2}}))
	c := dataSeeds(t, freeze(t, plan.Inputs{Tasks: one, Settings: plan.Settings{Seed: 2}}))
	if len(a) != 6 || a[clean] != a[mutant] || a[clean] != b[clean] {
		t.Errorf("twins differ: %v and %d", a, b[clean])
	}
	if a[clean] == c[clean] || a[clean] == a["shop-cancel-order.none.0"] {
		t.Errorf("seeds or repeats do not differ: %v and %v", a, c)
	}
}

func TestFingerprintIgnoresOrderAndSpelledOutDefaults(t *testing.T) {
	a := freeze(t, plan.Inputs{Tasks: load(t, "builtin:shop-checkout", "builtin:shop-cancel-order"), Settings: plan.Settings{Mutations: []string{"latency", "add-decoy"}}})
	b := freeze(t, plan.Inputs{
		Tasks: load(t, "builtin:shop-cancel-order", "builtin:shop-checkout"), Policy: agent.Policy{Guard: agent.Guard{Mode: "enforce"}},
		Settings: plan.Settings{Trials: 3, Screenshots: "steps", Mutations: []string{"add-decoy", "none", "latency"}},
	})
	if a.Fingerprint != b.Fingerprint || a.Run == b.Run || a.Differences(b) != nil {
		t.Errorf("runs %s and %s differ in %q", a.Run, b.Run, a.Differences(b))
	}
}

func TestMutationThatDoesNotApplyIsListedAndNotRun(t *testing.T) {
	unsolved := parse(t, "goal: Look.\nsite: {url: 'http://app.test'}\nsuccess: [{page: {text: Hello}}]")
	settings := plan.Settings{Trials: 1, Mutations: []string{"rename-decoy"}}
	p := freeze(t, plan.Inputs{Tasks: append(load(t, "builtin:shop-cancel-order"), unsolved), Settings: settings})
	if p.Size() != 3 || len(p.Skipped) != 1 || p.Skipped[0].Task != "own" || p.Skipped[0].Why == "" {
		t.Errorf("cases %v, skipped %v", p.Cases, p.Skipped)
	}
	if _, err := plan.New(plan.Inputs{Tasks: []benchmarks.Task{unsolved}, Settings: settings}); err == nil {
		t.Error("a run with none of its mutations left was planned")
	}
}

func TestMutantFromAFileRunsUnderItsCleanTwin(t *testing.T) {
	tasks := load(t, "builtin:shop-cancel-order")
	p := freeze(t, plan.Inputs{Tasks: tasks, Settings: plan.Settings{Mutations: []string{"add-decoy"}}})
	mutant, err := p.Settings.TaskOf(plan.Trial{Case: p.Cases[1]}, tasks[0])
	if err != nil {
		t.Fatal(err)
	}
	another := mutant
	another.ID = "with-another-seed"
	var ids []string
	for planned := range freeze(t, plan.Inputs{Tasks: append(tasks, mutant, another), Settings: plan.Settings{Trials: 1}}).Trials() {
		ids = append(ids, planned.Key().ID())
	}
	if want := []string{"shop-cancel-order.none.0", "shop-cancel-order.add-decoy.0", "with-another-seed.add-decoy.0"}; !slices.Equal(ids, want) {
		t.Errorf("got %q, want %q", ids, want)
	}
}

func TestPlanHoldsNoSecretThatIsWrittenOut(t *testing.T) {
	task := parse(t, `
goal: Sign in as ada with the password heron7, then set the new one.
site:
  url: http://app.test
  login: {headers: {X-Team: ibis}, cookies: {s: jackal}, request: {path: /login, fields: {user: ada, pwd: koala}}}
success: [{request: {fields: {new_password: lemur}}}]
solution: [{type: {name: Old password, text: marmot}}]`)
	policy := agent.Policy{Prompt: "Use marmot.", Command: []string{"agent", "--api-key", "numbat-1"}, Options: map[string]any{"token": "ocelot-2"}}
	stored, err := json.Marshal(freeze(t, plan.Inputs{Tasks: []benchmarks.Task{task}, Policy: policy}))
	if err != nil || !strings.Contains(string(stored), "Sign in as ada") {
		t.Fatalf("%v: %s", err, stored)
	}
	for _, secret := range []string{"heron", "ibis", "jackal", "koala", "lemur", "marmot", "numbat", "ocelot"} {
		if strings.Contains(string(stored), secret) {
			t.Errorf("%s is in the plan", secret)
		}
	}
}
