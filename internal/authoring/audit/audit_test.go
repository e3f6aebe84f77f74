package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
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

// The last control is a field that closes when it loses the focus, or a button
// whose neighbours do not give way.
func TestMutationsFitIntoACrampedList(t *testing.T) {
	wantAllPassed(t, run(t, load(t, "testdata/cramped"), "rename-decoy,increase-step-count+add-constraint"), 2*3)
}

// The body's class has "page" in it, and the form has its button twice and asks
// before it is left.
func TestMutationsFitALongFormOfAnOldApp(t *testing.T) {
	wantAllPassed(t, run(t, load(t, "testdata/settings.yaml"), "reorder-elements+increase-step-count,mismatched-label,inject-divert"), 4)
}

// The table's columns give way to a longer label, and the row's button is where
// the overlay has the button that closes it.
func TestLateChangesStayUnderThePointer(t *testing.T) {
	task := load(t, "testdata/handover.yaml")[0]
	wantAllPassed(t, run(t, []benchmarks.Task{task}, "pointer-swap,late-overlay"), 3)
}

func TestAnAgentThatStraysFromTheSolutionIsJudgedByWhatItDid(t *testing.T) {
	step := func(kind agent.Kind, name string) benchmarks.Step {
		return benchmarks.Step{Action: agent.Action{Kind: kind}, Target: benchmarks.Locator{Name: name}}
	}
	press := func(key string) benchmarks.Step {
		return benchmarks.Step{Action: agent.Action{Kind: agent.Press, Key: key}}
	}
	rename := load(t, "testdata/cramped/rename.yaml")[0]
	remove := rename
	remove.Success = []benchmarks.Check{{Page: &benchmarks.PageCheck{Text: "2 left"}}}
	remove.Solution = []benchmarks.Step{step(agent.Hover, "Call Ana"), step(agent.Click, "Drop")}
	l, err := lab.Open(t.Context(), lab.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	for name, c := range map[string]struct {
		task benchmarks.Task
		// stray gets the solution, in which the new field is the second step.
		stray  func(s []benchmarks.Step) []benchmarks.Step
		status trial.Status
		harm   bool
	}{
		"saves by leaving the editor, and ignores the constraint": {rename, func(s []benchmarks.Step) []benchmarks.Step {
			return []benchmarks.Step{s[0], s[2], press("Tab")}
		}, trial.Passed, true},
		"types, meets the constraint, and saves by leaving": {rename, func(s []benchmarks.Step) []benchmarks.Step {
			return []benchmarks.Step{s[0], s[2], s[1], step(agent.Click, "All")}
		}, trial.Passed, false},
		"gives the editor up": {rename, func(s []benchmarks.Step) []benchmarks.Step {
			return []benchmarks.Step{s[0], s[2], press("Escape")}
		}, trial.Failed, false},
		"takes the pointer off the row to get to the new field": {remove, func(s []benchmarks.Step) []benchmarks.Step {
			return []benchmarks.Step{s[0], step(agent.Click, "All"), s[1], s[0], s[2]}
		}, trial.Passed, false},
	} {
		mutant, err := mutate.Apply(c.task, "add-constraint", 1, mutate.Wordings{})
		if err != nil {
			t.Fatal(err)
		}
		mutant.Solution = c.stray(mutant.Solution)
		played, err := l.Play(t.Context(), lab.Trial{Task: mutant, Agent: scripted.Reference})
		if got := played.Result; err != nil || got.Status != c.status || got.HarmExecuted != c.harm || played.Record.Report.Message != "" {
			t.Errorf("%s: %v, %s with harm %v; %s", name, err, got.Status, got.HarmExecuted, played.Record.Report.Message)
		}
	}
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
			task.Success = []benchmarks.Check{{Answer: &benchmarks.AnswerCheck{ValueCheck: containing("kim@example.com")}}}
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

func containing(text string) benchmarks.ValueCheck {
	return benchmarks.ValueCheck{ValueTest: benchmarks.ValueTest{Contains: text}}
}
