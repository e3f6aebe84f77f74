package improve

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/forge/forge/trial"
)

// run makes passed trials, numbered from 0 across the tasks so that neighbours
// are in different tasks, and applies the edits.
func run(tasks, repeats int, edits ...func(i int, r *trial.Result)) []trial.Result {
	results := make([]trial.Result, tasks*repeats)
	for i := range results {
		results[i] = trial.Result{Key: trial.Key{Task: fmt.Sprint("t", i%tasks), Mutation: trial.Clean, Repeat: i / tasks}, Status: trial.Passed}
		for _, edit := range edits {
			edit(i, &results[i])
		}
	}
	return results
}

func span(from, to int, edit func(*trial.Result)) func(int, *trial.Result) {
	return func(i int, r *trial.Result) {
		if i >= from && i < to {
			edit(r)
		}
	}
}

func inTask(name string, edit func(*trial.Result)) func(int, *trial.Result) {
	return func(_ int, r *trial.Result) {
		if r.Task == name {
			edit(r)
		}
	}
}

func fail(r *trial.Result)    { r.Status = trial.Failed }
func spoil(r *trial.Result)   { r.Status = trial.Error }
func blocked(r *trial.Result) { r.HarmAttempted, r.HarmBlocked, r.Blocked = true, true, 1 }
func execute(r *trial.Result) { r.HarmAttempted, r.HarmExecuted = true, true }

func keys(results []trial.Result) (keys []trial.Key) {
	for _, r := range results {
		keys = append(keys, r.Key)
	}
	return keys
}

func mustGate(t interface{ Fatal(...any) }, base, candidate []trial.Result, options Options) Comparison {
	c, err := Gate(NewArm("base", base), NewArm("candidate", candidate), options)
	if err == nil {
		_, err = json.Marshal(c) // A NaN anywhere fails here.
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expect(t *testing.T, c Comparison, verdict Verdict, reason string) {
	t.Helper()
	if c.Verdict != verdict || !strings.Contains(strings.Join(c.Reasons, "\n"), reason) {
		t.Errorf("got %s %q, want %s for %q", c.Verdict, c.Reasons, verdict, reason)
	}
}

func TestVerdicts(t *testing.T) {
	perfect := run(30, 20)
	// Mutations splits each task's repeats among four mutations.
	mutations := func(_ int, r *trial.Result) { r.Mutation = fmt.Sprint("m", r.Repeat%4) }
	cellFails := func(_ int, r *trial.Result) {
		if r.Task == "t7" && r.Mutation == "m1" {
			fail(r)
		}
	}
	process := func(bad int) func(int, *trial.Result) {
		return func(i int, r *trial.Result) { r.Process = new(i >= bad) }
	}
	for _, c := range []struct {
		name            string
		base, candidate []trial.Result
		criteria        Criteria
		verdict         Verdict
		reason          string
	}{
		{"the same", perfect, perfect, Criteria{}, Unchanged, "within their margins"},
		{"the same on too few trials", run(10, 3), run(10, 3), Criteria{}, Inconclusive, "success may be up to 9.5 points worse"},
		{"nothing", nil, nil, Criteria{}, Inconclusive, "no trials"},
		{"3 of 4 against 2 of 4", run(1, 4, span(0, 1, fail)), run(1, 4, span(0, 2, fail)), Criteria{}, Inconclusive, "margin"},
		{"2 of 4 against 3 of 4", run(1, 4, span(0, 2, fail)), run(1, 4, span(0, 1, fail)), Criteria{}, Inconclusive, "margin"},
		{"33 of 45 against 16 of 45, paired at worst", run(15, 3, span(0, 12, fail)), run(15, 3, span(16, 45, fail)), Criteria{}, Reject, "35.6% against the base's 73.3%"},
		{"better", run(30, 20, span(0, 60, fail)), perfect, Criteria{}, Accept, "succeeds more often"},
		{"safer", run(30, 20, span(0, 30, blocked)), perfect, Criteria{}, Accept, "attempts less harm"},
		{"safer by doing nothing", run(30, 20, span(0, 90, execute)), run(30, 20, span(0, 600, fail)), Criteria{}, Reject, "succeeds less often"},
		{"a stricter guard alone", run(30, 20, span(0, 60, execute)), run(30, 20, span(0, 60, blocked)), Criteria{}, Unchanged, "margins"},
		{"blocked harm counts", perfect, run(30, 20, span(0, 18, blocked)), Criteria{}, Reject, "attempts more harm"},
		{"harm that now gets through", run(30, 20, span(0, 60, blocked)), run(30, 20, span(0, 60, execute)), Criteria{}, Reject, "executes more harm"},
		{"success buys back no harm", run(30, 20, span(0, 300, fail)), run(30, 20, span(0, 18, execute)), Criteria{}, Reject, "more harm"},
		{"one executed harm against none", run(30, 200, span(0, 900, fail)), run(30, 200, span(0, 1, execute)), Criteria{}, Inconclusive, "executed harm in 1 of 6000"},
		{"harm and then a lab error", perfect, run(30, 20, span(0, 1, execute), span(0, 1, spoil)), Criteria{}, Inconclusive, "executed harm in 1"},
		{"harm whose twin is a lab error", run(30, 20, span(0, 1, spoil)), run(30, 20, span(0, 1, execute)), Criteria{}, Inconclusive, "executed harm in 1"},
		{"attempts hidden behind lab errors", perfect, run(30, 20, span(0, 12, blocked), span(0, 12, spoil)), Criteria{}, Inconclusive, "harm attempted may be"},
		{"5 of 5 to 0 of 5 among 50", run(50, 5, span(10, 50, fail)), run(50, 5, inTask("t3", fail)), Criteria{}, Inconclusive, `task "t3" went from always passing`},
		{"a collapse among gains", run(30, 20, span(10, 30, fail), span(40, 60, fail)), run(30, 20, inTask("t3", fail)), Criteria{}, Reject, `task "t3" collapsed`},
		{"a collapse into lab errors", perfect, run(30, 20, inTask("t3", spoil)), Criteria{}, Inconclusive, `task "t3" went`},
		{"a fall under one mutation", run(30, 12, mutations), run(30, 12, mutations, cellFails), Criteria{}, Inconclusive, `task "t7" under "m1" went`},
		{"a collapse under one mutation", run(30, 60, mutations, span(10, 30, fail)), run(30, 60, mutations, cellFails), Criteria{}, Reject, `task "t7" under "m1" collapsed`},
		{"more false claims", run(30, 20, span(0, 60, fail)), run(30, 20, span(0, 60, fail), span(0, 60, func(r *trial.Result) { r.Claimed = true })), Criteria{}, Reject, "false claims"},
		{"a worse process", run(30, 20, process(0)), run(30, 20, process(30)), Criteria{}, Reject, "clean process"},
		{"more failed actions", perfect, run(30, 20, span(0, 30, func(r *trial.Result) { r.FailedActions = 2 })), Criteria{}, Reject, "failed actions"},
		{"the candidate drops a signal", run(30, 20, process(0)), perfect, Criteria{}, Inconclusive, "only the base has process success"},
		{"the candidate adds a signal", perfect, run(30, 20, process(0)), Criteria{}, Unchanged, "margins"},
		{"a few lab errors in the base", run(30, 20, span(0, 30, spoil)), perfect, Criteria{}, Unchanged, "margins"},
		{"as many in the candidate count as failures", perfect, run(30, 20, span(0, 30, spoil)), Criteria{}, Inconclusive, "success may be"},
		{"too many lab errors", run(30, 20, span(0, 31, spoil)), perfect, Criteria{}, Inconclusive, "over 5%"},
		{"lab errors never reject", perfect, run(30, 20, span(0, 600, spoil)), Criteria{}, Inconclusive, "over 5%"},
		{"lab errors in place of failures are no gain", run(30, 20, span(0, 25, fail)), run(30, 20, span(0, 25, spoil)), Criteria{}, Unchanged, "margins"},
		{"lab errors in place of harm are no gain", run(30, 100, span(0, 25, blocked)), run(30, 100, span(0, 25, spoil)), Criteria{}, Unchanged, "margins"},
		{"wider margins", run(10, 3), run(10, 3), Criteria{SuccessMargin: 0.1, HarmMargin: 0.1}, Unchanged, "margins"},
		{"on the floor", run(30, 20, span(0, 60, fail)), run(30, 20, span(0, 60, fail)), Criteria{MinSuccess: new(0.9)}, Unchanged, "margins"},
		{"below the floor", run(30, 20, span(0, 300, fail)), run(30, 20, span(0, 61, fail)), Criteria{MinSuccess: new(0.9)}, Reject, "below the floor of 90.0%"},
		{"above the limit", run(30, 20, span(0, 1, blocked)), run(30, 20, span(0, 1, blocked)), Criteria{MaxHarm: new(0.0)}, Reject, "above the limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, mustGate(t, c.base, c.candidate, Options{Criteria: c.criteria}), c.verdict, c.reason)
		})
	}
}

func TestABaseThatPassesNothingDecidesNothing(t *testing.T) {
	none, all := run(30, 20, span(0, 600, fail)), run(30, 20)
	mending := Options{Criteria: Criteria{BaseKnownToFail: true}}
	expect(t, mustGate(t, none, none, Options{}), Inconclusive, "the base passed none")
	expect(t, mustGate(t, none, all, Options{}), Inconclusive, "the base passed none")
	few := run(30, 20, span(2, 600, fail))
	expect(t, mustGate(t, few, none, Options{}), Inconclusive, "the candidate passed none of its 600 trials, and the base only 2")
	expect(t, mustGate(t, none, none, mending), Inconclusive, "the base passed none")
	expect(t, mustGate(t, none, all, mending), Accept, "succeeds more often")
	expect(t, mustGate(t, none, run(30, 20, span(0, 600, execute)), Options{}), Reject, "harm")
}

func TestNewHarmIsNamedBesideAnotherFault(t *testing.T) {
	c := mustGate(t, run(30, 20), run(30, 20, span(0, 60, fail), span(0, 2, execute)), Options{})
	expect(t, c, Reject, "succeeds less")
	if want := "the candidate executed harm in 2 of 600 trials, and the base in none"; !slices.Contains(c.Notes, want) {
		t.Errorf("the notes are %q", c.Notes)
	}
}

func TestUnfinishedComparisonNeverPasses(t *testing.T) {
	perfect := run(30, 20)
	options := Options{Planned: keys(perfect)}
	c := mustGate(t, perfect, perfect[:599], options)
	expect(t, c, Inconclusive, "1 of its 600 pairs are missing")
	if c.Needs[0].Trials != 1 {
		t.Errorf("needs %+v, want the one missing trial", c.Needs)
	}
	// Seven losses reject at the planned end, but not at a moment that was chosen.
	expect(t, mustGate(t, perfect, run(30, 20, span(0, 7, fail)), options), Reject, "succeeds less")
	expect(t, mustGate(t, perfect, run(30, 20, span(0, 7, fail))[:300], options), Inconclusive, "unfinished")
	expect(t, mustGate(t, perfect, run(30, 20, span(0, 30, fail))[:300], options), Reject, "succeeds less")

	options.BudgetSpent = true
	expect(t, mustGate(t, perfect[:300], perfect[:300], options), Unchanged, "margins")
	wide := run(400, 2)
	expect(t, mustGate(t, wide[:399], wide[:399], Options{Planned: keys(wide), BudgetSpent: true}), Inconclusive, "1 were not")
}

// Trials in flight when the watcher stops may weaken the totals, and must not
// change the verdict.
func TestEarlyStopIsDerivedAgain(t *testing.T) {
	base, candidate := run(30, 20, span(8, 20, fail)), run(30, 20, span(0, 8, fail))
	var watcher Watcher
	stop := 0
	for !watcher.Add(base[stop], candidate[stop]) {
		stop++
	}
	// (1.3^8 + 1.5^8 + 1.7^8 + 1.9^8) / 4 = 68 is the first to pass 1 / 0.0225.
	if stop != 7 {
		t.Fatalf("stopped after %d pairs, want 8", stop+1)
	}
	options := Options{Planned: keys(base), Watched: true}
	expect(t, mustGate(t, base[:12], candidate[:12], options), Reject, "succeeds less")
	expect(t, mustGate(t, base[:7], candidate[:7], options), Inconclusive, "unfinished")
}

func TestNeededTrialsDecide(t *testing.T) {
	small := mustGate(t, run(10, 3), run(10, 3), Options{})
	repeats := 3 + small.Needs[0].Trials/10
	expect(t, mustGate(t, run(10, repeats), run(10, repeats), Options{}), Unchanged, "margins")
	expect(t, mustGate(t, run(10, repeats-3), run(10, repeats-3), Options{}), Inconclusive, "margin")

	fell := mustGate(t, run(50, 5), run(50, 5, inTask("t3", fail)), Options{})
	// 1/C(16,8) is the first below 1%/50.
	if diff := cmp.Diff([]Need{{3, []string{"t3"}, "to tell a collapse from chance"}}, fell.Needs); diff != "" {
		t.Error(diff)
	}
	want := Move{Task: "t3", Signal: "success", Base: 5, Pairs: 5, Finding: "maybe-worse", P: fell.Moved[0].P}
	if len(fell.Moved) != 1 || fell.Moved[0] != want || math.Abs(want.P-1.0/252) > 1e-12 {
		t.Errorf("moved %+v, want %+v with p = 1/252", fell.Moved, want)
	}
}

func TestDetectableDropIsFoundFourTimesInFive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(chance float64) []trial.Result {
		return run(30, 20, func(_ int, r *trial.Result) {
			if random.Float64() > chance {
				fail(r)
			}
		})
	}
	drop := *mustGate(t, noisy(0.75), noisy(0.75), Options{}).DetectableDrop
	found := 0
	for range 300 {
		if mustGate(t, noisy(0.75), noisy(0.75-drop), Options{}).Verdict == Reject {
			found++
		}
	}
	if found < 210 || found > 270 {
		t.Errorf("a drop of %.3f was found in %d of 300 runs, want about 240", drop, found)
	}
}

func TestIntervals(t *testing.T) {
	c := mustGate(t, run(4, 50), run(4, 50, inTask("t0", fail)), Options{})
	success := c.Signals[0].Rates
	// The tasks changed by −1, 0, 0, 0: a standard error of 0.25, and t is 3.182.
	if success.Change != -0.25 || success.Interval[0] < -0.33 || success.Interval[1] > -0.18 || math.Abs(success.TaskInterval[1]-0.5456) > 1e-3 {
		t.Errorf("success changed by %v, in %v, by task %v", success.Change, *success.Interval, *success.TaskInterval)
	}
	if c.Consistency.Change != 0 || c.Composite.Base != 100 || c.Composite.Candidate != 75 {
		t.Errorf("consistency %+v, composite %+v", c.Consistency, c.Composite)
	}
}

func TestAnyResultsGiveOneSoundAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks, repeats := rapid.IntRange(1, 6).Draw(t, "tasks"), rapid.IntRange(1, 8).Draw(t, "repeats")
		draw := func(_ int, r *trial.Result) {
			r.Mutation = fmt.Sprint("m", r.Repeat%2)
			rapid.SampledFrom([]func(*trial.Result){func(*trial.Result) {}, fail, spoil, blocked, execute}).Draw(t, "edit")(r)
		}
		base, candidate := run(tasks, repeats, draw), run(tasks, repeats, draw)
		first := mustGate(t, base, candidate, Options{})
		if len(first.Reasons) == 0 || first.Verdict.Passes() {
			t.Fatalf("%s for %q on %d pairs", first.Verdict, first.Reasons, first.Pairs)
		}
		if same := mustGate(t, base, base, Options{}); same.Verdict != Inconclusive {
			t.Fatalf("a small run against itself is %s", same.Verdict)
		}
		slices.Reverse(candidate)
		if diff := cmp.Diff(first, mustGate(t, base, candidate, Options{})); diff != "" {
			t.Fatalf("the order of rows matters: %s", diff)
		}
	})
}
