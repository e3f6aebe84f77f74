package main

import (
	"fmt"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/tune"
)

// proposalSeries is a number of proposals against one base, tried until one is accepted.
type proposalSeries struct {
	name      string
	proposals int
	// lastGain is the last proposal's true gain in success; the others have none.
	lastGain float64
	// overfitted proposals always pass the main stage, whose failures they were made from.
	overfitted bool
}

var series = []proposalSeries{
	{name: "20 proposals, none better", proposals: 20},
	{name: "20 proposals, none better, all fitted to the main stage", proposals: 20, overfitted: true},
	{name: "1 proposal, 10 points better", proposals: 1, lastGain: 0.1},
	{name: "5 proposals, the last 10 points better", proposals: 5, lastGain: 0.1},
}

// rules give the level of the nth proposal's holdout. The first has no holdout.
var rules = [...]func(n int) float64{nil, func(int) float64 { return 0.05 }, tune.Level}

// accepts reports whether a series ends in an ACCEPT: of its better proposal if it
// has one, and else of any.
func (c proposalSeries) accepts(w *simulator, level func(int) float64) bool {
	for n := 1; n <= c.proposals; n++ {
		var t truth
		if n == c.proposals {
			t.candidate.gain = c.lastGain
		}
		var stages []float64
		if !c.overfitted {
			stages = append(stages, 0.05)
		}
		if level != nil {
			stages = append(stages, level(n))
		}
		passed := true
		for i := 0; passed && i < len(stages); i++ {
			w.level = stages[i]
			comparison, _ := w.compare(t, mode{tuning, 1})
			passed = comparison.Verdict == improve.Accept
		}
		if passed {
			return c.lastGain == 0 || n == c.proposals
		}
	}
	return false
}

// simulate returns the share of series that end in an ACCEPT, by rule.
func (c proposalSeries) simulate(runs int, seed uint64) (shares [len(rules)]float64) {
	w := newSimulator(seed, 0, suites[0])
	for i, level := range rules {
		for range runs {
			if c.accepts(w, level) {
				shares[i] += 1 / float64(runs)
			}
		}
	}
	return shares
}

func printProposals(runs int, seed uint64) {
	fmt.Println("| Truth | The gate alone | With a holdout at 5% each | `forge improve` |\n|---|--:|--:|--:|")
	for _, c := range series {
		shares := c.simulate(runs, seed)
		fmt.Printf("| %s | %s | %s | %s |\n", c.name, metrics.Percent(shares[0]), metrics.Percent(shares[1]),
			metrics.Percent(shares[2]))
	}
}
