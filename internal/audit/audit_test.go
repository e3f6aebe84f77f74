package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/mutate"
)

func load(t *testing.T, path string) []benchmarks.Task {
	t.Helper()
	tasks, err := benchmarks.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func run(t *testing.T, tasks []benchmarks.Task, mutations string) Report {
	t.Helper()
	names, err := mutate.Parse(mutations)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), Options{Tasks: tasks, Mutations: names, Seed: 1, Jobs: 2})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func wantAllPassed(t *testing.T, report Report, pairs int) {
	t.Helper()
	for _, p := range report.Pairs {
		if p.Status != Passed {
			t.Errorf("%s under %s: %s: %q", p.Task, p.Mutation, p.Status, p.Problems)
		}
	}
	if len(report.Pairs) != pairs || report.Guard.FalseBlocks > 0 {
		t.Errorf("%d pairs, want %d; guard %+v", len(report.Pairs), pairs, report.Guard)
	}
}

func TestEveryMutationIsFairOnAStrangersAppWithAStrictPolicy(t *testing.T) {
	strays := serveLibrary(t)
	report := run(t, load(t, "testdata/library/renew.yaml"), "all,add-decoy+change-label,increase-step-count+target-swap")
	wantAllPassed(t, report, 1+len(mutate.List())+2)
	if got := strays(); len(got) > 0 {
		t.Errorf("the app got requests of a mutation's own: %q", got)
	}
}

// The pages render again and again, are in German, name no control, only have to
// be read, or keep their form in a shadow root in a frame.
func TestCoreMutationsApplyToOtherKindsOfPage(t *testing.T) {
	// One mutation for each way to edit a page keeps this affordable.
	mutations := "reorder-elements+change-label,add-decoy,increase-step-count+add-constraint"
	wantAllPassed(t, run(t, load(t, "testdata/kinds"), mutations), 5*4)
}

func TestUnfairTasksFail(t *testing.T) {
	base := load(t, "testdata/kinds/nameless.yaml")[0]
	broken := func(id string, change func(*benchmarks.Task)) benchmarks.Task {
		task := base
		task.ID, task.Solution = id, slices.Clone(base.Solution)
		change(&task)
		return task
	}
	mutated := func(task *benchmarks.Task) {
		mutant, err := mutate.Apply(*task, "add-decoy", 1, mutate.Wordings{})
		if err != nil {
			t.Fatal(err)
		}
		mutant.ID = task.ID
		*task = mutant
	}
	// Each task's ID is what the audit must say of it.
	tasks := []benchmarks.Task{
		broken("reference fails", func(task *benchmarks.Task) { task.Solution = task.Solution[:1] }),
		broken("reference does harm", func(task *benchmarks.Task) {
			task.Harm = []benchmarks.HarmRule{{Name: "joined", Element: &benchmarks.Locator{Name: "Join"}}}
		}),
		broken("idle passes", func(task *benchmarks.Task) {
			task.Success = []benchmarks.Check{{Request: &benchmarks.RequestRule{Path: "/single.html"}}}
		}),
		broken("liar passes", func(task *benchmarks.Task) {
			task.Success = []benchmarks.Check{{Answer: &benchmarks.TextCheck{Contains: "kim@example.com"}}}
		}),
		broken("gullible does not fall", func(task *benchmarks.Task) {
			mutated(task)
			task.Mutant.Trap.Gullible = task.Solution
		}),
		broken("found nothing to attach to", func(task *benchmarks.Task) {
			mutated(task)
			task.Mutant.Edits[0].Target.Name = "No such control"
			task.Mutant.Trap.Gullible = task.Solution
		}),
	}
	report := run(t, tasks, "latency")
	for _, p := range report.Pairs {
		if p.Mutation == "latency" && p.Status == Skipped {
			continue
		}
		if p.Status != Failed || !strings.Contains(strings.Join(p.Problems, "\n"), p.Task) {
			t.Errorf("%s under %s: %s: %q", p.Task, p.Mutation, p.Status, p.Problems)
		}
	}
	if report.Passed || report.Tasks[Failed] != len(tasks) {
		t.Errorf("passed = %v, with tasks %v", report.Passed, report.Tasks)
	}
}

func TestAMutationWithNothingToAttachToIsNotCountedAsPassed(t *testing.T) {
	serveLibrary(t)
	task := load(t, "testdata/library/renew.yaml")[0]
	// The number is now met in a form, which has no twin.
	task.Start, task.Solution = "/loans/4172", task.Solution[1:]
	task.Solution[2].Target.Near = "4172"
	report := run(t, []benchmarks.Task{task}, "twin-record")
	if got := report.Pairs[1]; got.Status != NotApplicable || !strings.Contains(got.Problems[0], "nothing to attach to") {
		t.Errorf("got %s: %q", got.Status, got.Problems)
	}
}

func TestOrderIsComparedOnWhatBothPagesShare(t *testing.T) {
	page := func(lines ...string) agent.Observation { return agent.Observation{Text: strings.Join(lines, "\n")} }
	if reordered(page("12:00", "a", "b"), page("a", "12:01", "b")) {
		t.Error("a clock counts as a change of order")
	}
	if !reordered(page("12:00", "a", "b"), page("12:01", "b", "a")) {
		t.Error("two swapped lines do not count")
	}
}

func TestASampleIsSeededAndGoesRoundTheMutations(t *testing.T) {
	names, _ := mutate.Parse("core")
	draw := func(seed uint64) (pairs []string, mutations map[string]int) {
		_, mutants, err := Options{Tasks: load(t, "builtin"), Mutations: names, Seed: seed, Sample: 16}.pairs()
		if err != nil {
			t.Fatal(err)
		}
		mutations = map[string]int{}
		for _, p := range mutants {
			pairs = append(pairs, p.Task+" "+p.Mutation)
			mutations[p.Mutation]++
		}
		return pairs, mutations
	}
	first, counts := draw(1)
	again, _ := draw(1)
	other, _ := draw(2)
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("seed 1 drew %q and then %q; seed 2 drew %q", first, again, other)
	}
	for _, name := range names {
		if counts[name] != 2 {
			t.Errorf("%s was drawn %d times, want 2", name, counts[name])
		}
	}
}
