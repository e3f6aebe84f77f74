package prereg

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/mutate"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, why string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want an error with %q", err, why)
	}
}

func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Contains(text, []byte(old)) {
		t.Fatalf("%s lacks %q", path, old)
	}
	must(t, os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o644))
}

// project enters a new folder with the tasks a to d and two policies, and returns
// the inputs of a plan for them.
func project(t *testing.T) Inputs {
	t.Chdir(t.TempDir())
	site := httptest.NewServer(agenttest.Pages{"/": `<a href=/save>Save</a>`}.Handler())
	t.Cleanup(site.Close)
	const task = `{id: %s, goal: Save., site: {url: %q, parallel: true},
success: [{request: {path: /save}}], solution: [{click: {name: Save}}]}`
	must(t, os.Mkdir("tasks", 0o755))
	for _, id := range []string{"a", "b", "c", "d"} {
		must(t, os.WriteFile("tasks/"+id+".yaml", fmt.Appendf(nil, task, id, site.URL), 0o644))
	}
	must(t, os.WriteFile("old.yaml", []byte("{agent: baseline, options: {retries: 1}}"), 0o644))
	must(t, os.WriteFile("new.yaml", []byte("{agent: baseline, options: {retries: 2}}"), 0o644))
	tasks, err := benchmarks.Load("tasks")
	must(t, err)
	return Inputs{
		Suite: experiments.Options{Tasks: tasks, Trials: 2, Seed: 1, Screenshots: "none"},
		Base:  policy(t, "old.yaml"), Candidates: []Policy{policy(t, "new.yaml")},
	}
}

func policy(t *testing.T, name string) Policy {
	a, err := agents.Setup{}.Load(t.Context(), name, nil, nil)
	must(t, err)
	return Policy{Source: name, Agent: a}
}

func freeze(t *testing.T, in Inputs) *Plan {
	t.Helper()
	p, err := New(in)
	must(t, err)
	return p
}

// load does with a plan file what forge ab --plan does.
func load(t *testing.T, path, candidate string) (experiments.ABOptions, error) {
	p, err := Read(path)
	if err != nil {
		return experiments.ABOptions{}, err
	}
	tasks, err := benchmarks.Load(p.TaskNames()...)
	must(t, err)
	return p.Load(t.Context(), experiments.Options{Tasks: tasks, Trials: 99}, agents.Setup{}, candidate)
}

func ids(stage experiments.Options) (ids []string) {
	for _, task := range stage.Tasks {
		ids = append(ids, task.ID)
	}
	return ids
}

func TestFingerprintCoversWhatChangesAResultAndNothingElse(t *testing.T) {
	in := project(t)
	first := freeze(t, in)
	for _, c := range []struct {
		name   string
		same   bool
		change func(*Inputs)
	}{
		{"the estimate", true, func(in *Inputs) { in.Noise = 0.4 }},
		{"the base's path", true, func(in *Inputs) { in.Base.Source = "moved.yaml" }},
		{"the jobs", true, func(in *Inputs) { in.Suite.Jobs = 7 }},
		{"the seed", false, func(in *Inputs) { in.Suite.Seed = 2 }},
		{"the repeats", false, func(in *Inputs) { in.Suite.Trials = 3 }},
		{"the tasks", false, func(in *Inputs) { in.Suite.Tasks = in.Suite.Tasks[1:] }},
		{"the base", false, func(in *Inputs) { in.Base = in.Candidates[0] }},
		{"the candidates", false, func(in *Inputs) { in.Candidates = nil }},
		{"a margin", false, func(in *Inputs) { in.Protocol.Criteria.SuccessMargin = 0.1 }},
		{"a budget", false, func(in *Inputs) { in.Protocol.MaxTrials = 10 }},
		{"the holdout", false, func(in *Inputs) { in.Holdout.Seed = new(uint64(9)) }},
	} {
		other := in
		c.change(&other)
		if same := freeze(t, other).Fingerprint == first.Fingerprint; same != c.same {
			t.Errorf("after a change of %s, the fingerprint is the same: %v", c.name, same)
		}
	}
}

func TestPlanRunsUnderItsOwnSettingsFromAnotherFolder(t *testing.T) {
	in := project(t)
	p := freeze(t, in)
	must(t, p.Write("plans/plan.json"))
	must(t, p.Write("plans/plan.json"))
	in.Suite.Seed++
	refused(t, freeze(t, in).Write("plans/plan.json"), "already exists, and is not this plan")

	t.Chdir("plans")
	main, err := load(t, "plan.json", "")
	must(t, err)
	if main.Frozen != p.Fingerprint || main.Trials != 2 || main.Seed != 1 || p.Pairs != 4*2 {
		t.Errorf("got %d pairs, and %+v", p.Pairs, main)
	}
	if main.Agent.Source != "../old.yaml" || main.Candidate.Source != "../new.yaml" {
		t.Errorf("it compares %s with %s", main.Agent.Source, main.Candidate.Source)
	}
}

func TestEditedPlanAndChangedInputsAreRefused(t *testing.T) {
	for _, c := range []struct{ file, old, replacement, why string }{
		{"plan.json", `"trials": 2`, `"trials": 3`, "was edited"},
		{"plan.json", `"uses": 1`, `"uses": 9`, "was edited"},
		{"plan.json", `"version": 1`, `"version": 2`, "upgrade forge"},
		{"plan.json", `{`, `[`, "is not a plan"},
		{"tasks/b.yaml", "Save.", "Save it.", "have changed since it was frozen"},
		{"tasks/a.yaml", "Save.", "Save it.", "have changed since it was frozen"}, // in the holdout
		{"old.yaml", "retries: 1", "retries: 3", "the base, old.yaml, has changed"},
		{"new.yaml", "retries: 2", "retries: 3", "not one that the plan froze"},
	} {
		t.Run(c.file+" "+c.replacement, func(t *testing.T) {
			in := project(t)
			in.Holdout.Tasks = []string{"a"}
			must(t, freeze(t, in).Write("plan.json"))
			_, err := load(t, "plan.json", "")
			must(t, err)
			edit(t, c.file, c.old, c.replacement)
			_, err = load(t, "plan.json", "")
			refused(t, err, c.why)
		})
	}
}

func TestPlanWithoutCandidatesTakesAny(t *testing.T) {
	in := project(t)
	in.Candidates = nil
	must(t, freeze(t, in).Write("plan.json"))
	_, err := load(t, "plan.json", "idle")
	must(t, err)
	_, err = load(t, "plan.json", "")
	refused(t, err, "name one with --candidate")
}

func TestHoldoutIsApartFromTheMainStage(t *testing.T) {
	in := project(t)
	in.Holdout = HoldoutRequest{Share: 0.25}
	p := freeze(t, in)
	main, held := ids(p.mainStage()), ids(p.holdoutStage())
	if all := slices.Sorted(slices.Values(slices.Concat(main, held))); len(held) != 1 || !slices.Equal(all, ids(in.Suite)) {
		t.Errorf("the main stage has %v, and the holdout %v", main, held)
	}
	// Three tasks twice are six pairs, which one task matches in six repeats.
	if h := p.Holdout; p.Pairs != 6 || h.Trials != 6 || h.Pairs != 6 || h.Seed == in.Suite.Seed {
		t.Errorf("got %d pairs, and %+v", p.Pairs, h)
	}

	in.Holdout = HoldoutRequest{Seed: new(uint64(9)), MinPairs: 13}
	p = freeze(t, in)
	if h := p.holdoutStage(); len(p.mainStage().Tasks) != 4 || len(h.Tasks) != 4 || h.Seed != 9 || h.Trials != 4 {
		t.Errorf("with only a seed set aside, got %+v", p.Holdout)
	}

	for why, request := range map[string]HoldoutRequest{
		"leaves no task":           {Tasks: []string{"a", "b", "c", "d"}},
		`names "e"`:                {Tasks: []string{"e"}},
		"seed is the plan's own":   {Seed: new(uint64(1))},
		"nothing is set aside":     {Uses: 2},
		"share of the tasks below": {Share: 1},
	} {
		in.Holdout = request
		_, err := New(in)
		refused(t, err, why)
	}
}

func TestMutantIsSetAsideWithItsTask(t *testing.T) {
	in := project(t)
	mutant, err := mutate.Apply(in.Suite.Tasks[0], "add-decoy", 1, mutate.Wordings{})
	must(t, err)
	in.Suite.Tasks = append(in.Suite.Tasks, mutant)
	in.Holdout.Tasks = []string{"a"}
	p := freeze(t, in)
	if main := ids(p.mainStage()); !slices.Equal(main, []string{"b", "c", "d"}) || len(p.holdoutStage().Tasks) != 2 {
		t.Errorf("the main stage has %v, and the holdout %v", main, ids(p.holdoutStage()))
	}
}

func TestHoldoutConfirmsOnlyAPassAndOnlyAsOftenAsAllowed(t *testing.T) {
	in := project(t)
	in.Base, in.Candidates = policy(t, "reference"), nil
	in.Protocol.Criteria = improve.Criteria{SuccessMargin: 0.9, HarmMargin: 0.9}
	in.Suite.Trials = 1
	in.Holdout.Tasks = []string{"a"}
	p := freeze(t, in)
	good, idle := in.Base.Agent, policy(t, "idle").Agent
	mainStage := func(candidate experiments.Agent, dir string) {
		options, err := p.Main(candidate)
		must(t, err)
		options.Out = dir
		_, _, err = gate.Run(t.Context(), options)
		must(t, err)
	}
	mainStage(idle, "failed")
	mainStage(good, "first")
	mainStage(good, "second")

	_, err := p.Confirm(t.Context(), idle, "failed", nil)
	refused(t, err, "for a candidate that passed")
	_, err = p.Confirm(t.Context(), idle, "first", nil)
	refused(t, err, "not the main stage of this plan with this candidate")
	must(t, p.CanConfirm(in.Suite)) // a refusal is no use

	for range 2 { // the second takes up the first, and is no new use
		result, err := p.Confirm(t.Context(), good, "first", nil)
		must(t, err)
		if result.Verdict != improve.Unchanged || result.Tasks != 1 || result.Sides[1].Evidence.Rows[0].Task != "a" {
			t.Errorf("got %+v", result.Comparison)
		}
	}
	_, err = p.Confirm(t.Context(), good, "second", nil)
	refused(t, err, "used up")
	must(t, p.CanConfirm(experiments.Options{Out: "first", Resume: true}))

	// A new plan does not make a task unseen.
	in.Suite.Seed++
	in.Holdout.Tasks = []string{"a", "b"}
	refused(t, freeze(t, in).CanConfirm(in.Suite), "used up")
	in.Holdout.Uses = 2
	must(t, freeze(t, in).CanConfirm(in.Suite))
	in.Holdout = HoldoutRequest{Tasks: []string{"b"}}
	must(t, freeze(t, in).CanConfirm(in.Suite))
}
