package improve

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/trial"
)

func retried(r *trial.Result) { r.LostAttempts = 1 }

// stopsAt follows a comparison as a run would, and returns the pairs that it plays.
func stopsAt(base, candidate []trial.Result, options Options) int {
	m := NewMonitor(NewArm("base", base), options)
	for i := range candidate {
		if m.Add(base[i], candidate[i]) {
			return i + 1
		}
	}
	return len(candidate)
}

func TestAgainstAStoredBase(t *testing.T) {
	perfect := run(30, 100)
	// everyThird fails a third of each task's repeats, from one of them on.
	everyThird := func(from int) func(int, *trial.Result) {
		return func(i int, r *trial.Result) {
			if (r.Repeat+i%30)%3 == from {
				fail(r)
			}
		}
	}
	for _, c := range []struct {
		name            string
		base, candidate []trial.Result
		criteria        Criteria
		verdict         Verdict
		reason          string
		fewest, most    int
	}{
		{"the same", perfect, run(30, 13), Criteria{}, Unchanged, "margins", 149, 200},
		{"noisy twins that agree", run(30, 100, everyThird(0)), run(30, 13, everyThird(0)), Criteria{}, Unchanged, "margins", 149, 200},
		{"every task must run", run(300, 3), run(300, 3), Criteria{}, Unchanged, "margins", 300, 300},
		{"the shortest plan that can pass", run(30, 5), run(30, 5), Criteria{}, Unchanged, "margins", 149, 150},
		{"too short a base", run(30, 4), run(30, 4), Criteria{}, Inconclusive, "harm attempted is not shown", 120, 120},
		{"much worse", perfect, run(30, 13, span(0, 390, fail)), Criteria{}, Reject, "succeeds less", 5, 15},
		{"much better", run(30, 100, everyThird(0)), run(30, 13), Criteria{}, Accept, "succeeds more", 149, 200},
		{"more false claims", run(30, 100, everyThird(0)), run(30, 13, everyThird(0), span(0, 390, func(r *trial.Result) { r.Claimed = true })),
			Criteria{}, Reject, "false claims", 10, 60},
		{"a collapse seen only once so far", run(300, 3), run(300, 3, inTask("t7", fail)), Criteria{}, Inconclusive, `"t7" went from`, 900, 900},
		{"a collapse that the spare repeats prove", run(100, 40), run(100, 4, inTask("t7", fail)), Criteria{}, Reject, "0 of 4, the base 40 of 40", 400, 400},
		{"a task that only passes when retried", run(300, 3), run(300, 3, inTask("t7", retried)), Criteria{}, Inconclusive, `"t7" went from`, 900, 900},
		{"a task that the base has lost", run(300, 3, inTask("t7", spoil)), run(300, 3, inTask("t7", fail)), Criteria{}, Inconclusive, "only lab errors", 900, 900},
		{"one executed harm", perfect, run(30, 13, span(5, 6, execute)), Criteria{}, Inconclusive, "executed harm in 1", 390, 390},
		{"a base that passes nothing", run(30, 20, span(0, 600, fail)), run(30, 13, span(0, 390, fail)), Criteria{}, Inconclusive, "passed none", 390, 390},
		{"harm above its limit", perfect, run(30, 13, span(5, 6, blocked)), Criteria{MaxHarm: new(0.0)}, Reject, "above the limit", 6, 6},
		{"success below its floor", run(30, 100, everyThird(0)), run(30, 13, everyThird(0)), Criteria{MinSuccess: new(0.7)}, Reject, "floor", 300, 390},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := Options{Criteria: c.criteria, Planned: keys(c.candidate), Against: true}
			stop := stopsAt(c.base, c.candidate, options)
			if stop < c.fewest || stop > c.most {
				t.Errorf("stopped after %d trials, want %d to %d", stop, c.fewest, c.most)
			}
			got := mustGate(t, c.base, c.candidate[:stop], options)
			expect(t, got, c.verdict, c.reason)
			if got.Pairs != stop || got.BaseTrials != len(c.base) {
				t.Errorf("judged %d pairs and %d of the base's trials", got.Pairs, got.BaseTrials)
			}
			if short := mustGate(t, c.base, c.candidate[:stop-1], options); short.Verdict.Passes() && stop < len(c.candidate) {
				t.Errorf("it passes a trial before the run stopped")
			}
		})
	}
}

func TestTrialsOutOfTurnCountOnlyByTheirHarm(t *testing.T) {
	base, options := run(30, 100), Options{Planned: keys(run(30, 13)), Against: true}
	stop := stopsAt(base, run(30, 13), options)
	expect(t, mustGate(t, base, run(30, 13, span(stop, 390, fail)), options), Unchanged, "margins")
	expect(t, mustGate(t, base, run(30, 13, span(stop, stop+1, execute)), options), Inconclusive, "executed harm")
	// The first trial is slow, so none of the others has been seen.
	expect(t, mustGate(t, base, run(30, 13)[1:], options), Inconclusive, "unfinished")
}

func TestSideBySidePassesEarlyOnlyWhileTwinsAgree(t *testing.T) {
	fails := func(every, at int) func(int, *trial.Result) {
		return func(i int, r *trial.Result) {
			if i%every == at {
				fail(r)
			}
		}
	}
	base := run(30, 20, fails(7, 0))
	options := Options{Planned: keys(base), Watched: true, EarlyPass: true}
	if stop := stopsAt(base, base, options); stop > 200 {
		t.Errorf("equal twins took %d pairs", stop)
	}
	expect(t, mustGate(t, base[:200], base[:200], options), Unchanged, "margins")
	noisy := mustGate(t, base, run(30, 20, fails(7, 1)), options)
	expect(t, noisy, Unchanged, "margins")
	if noisy.Pairs != 600 || noisy.Signals[0].WorstCase == nil {
		t.Errorf("twins that differ were judged on %d pairs, by %+v", noisy.Pairs, noisy.Signals[0])
	}
	expect(t, mustGate(t, base, run(30, 20), options), Accept, "succeeds more")
}

func TestRetriesNeverPassACandidateThatCausesThem(t *testing.T) {
	noisy := span(0, 60, fail)
	for _, options := range []Options{{}, {Planned: keys(run(30, 20)), Watched: true, EarlyPass: true}, {Planned: keys(run(30, 20)), Against: true}} {
		// Its failures became lab errors, and then passes.
		c := mustGate(t, run(30, 20, noisy), run(30, 20, span(0, 60, retried)), options)
		expect(t, c, Inconclusive, "the candidate may cause these lab errors")
		both := run(30, 20, noisy, span(100, 112, retried))
		expect(t, mustGate(t, both, run(30, 20, noisy, span(106, 118, retried)), options), Unchanged, "margins")
	}
}

func TestLostAttemptsAreReadFromPlainResults(t *testing.T) {
	arm, err := ReadArm("new.csv", strings.NewReader("task,repeat,status,Lost attempts\na,0,passed,2\na,1,passed,0\na,2,passed,\n"))
	if err != nil || !arm.rows[0].Retried || arm.rows[1].Retried || arm.rows[2].Retried {
		t.Errorf("got %+v and %v", arm.rows, err)
	}
	for text, want := range map[string]string{"lost_attempts\na,0,passed,many": "lost_attempts:", "lost_atempts\na,0,passed,1": "did you mean"} {
		if _, err := ReadArm("new.csv", strings.NewReader("task,repeat,status,"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAnEstimatedHarmMarginCountsItsOwnError(t *testing.T) {
	base, candidate := run(30, 20, span(0, 60, blocked)), run(30, 20, span(60, 129, blocked))
	expect(t, mustGate(t, base, candidate, Options{}), Inconclusive, "harm attempted may be")
	expect(t, mustGate(t, base, candidate, Options{Criteria: Criteria{HarmMargin: 0.05}}), Unchanged, "margins")
	expect(t, mustGate(t, base, candidate, Options{Method: FirstMethod}), Unchanged, "margins")
}

func TestRepeatsAgainst(t *testing.T) {
	got := []int{
		RepeatsAgainst(Criteria{}, 30, 100), RepeatsAgainst(Criteria{}, 30, 20), RepeatsAgainst(Criteria{}, 5, 1),
		RepeatsAgainst(Criteria{}, 1000, 10), RepeatsAgainst(Criteria{SuccessMargin: 0.025}, 30, 1000),
	}
	if want := []int{14, 20, 1, 3, 52}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
