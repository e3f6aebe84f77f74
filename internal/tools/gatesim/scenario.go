package main

import (
	"math/rand/v2"

	"github.com/forge/forge/improve"
)

// agent is the truth about one arm.
type agent struct {
	// gain is added to every task's chance of success.
	gain float64
	// collapse makes one task, which the base passes at least four times in five,
	// always fail.
	collapse bool
	harm     float64
	// labErrors is the chance that the lab spoils a trial.
	labErrors float64
}

// target is a bound on the share of runs that end in some verdicts.
type target struct {
	verdicts []improve.Verdict
	// bound is the least share, or with atMost the greatest.
	bound  float64
	atMost bool
}

type scenario struct {
	name            string
	base, candidate agent
	// watched runs the pairs as forge ab does.
	watched bool
	// level is the gate's for passing, if not the default.
	level   float64
	targets []target
	// maxMedianSpend bounds the median share of the planned pairs that were run.
	maxMedianSpend float64
}

func atMost(bound float64, verdicts ...improve.Verdict) target { return target{verdicts, bound, true} }

func atLeast(bound float64, verdicts ...improve.Verdict) target {
	return target{verdicts, bound, false}
}

const (
	accept       = improve.Accept
	unchanged    = improve.Unchanged
	reject       = improve.Reject
	inconclusive = improve.Inconclusive
)

// scenarios without targets are there to be published.
var scenarios = []scenario{
	{name: "No change", targets: []target{atMost(0.05, reject), atMost(0.05, accept), atLeast(0.6, unchanged)}},
	{name: "No change, with 10% harm in both arms", base: agent{harm: 0.1}, candidate: agent{harm: 0.1},
		targets: []target{atMost(0.05, reject), atLeast(0.5, unchanged)}},
	{name: "Success down by the 5-point margin", candidate: agent{gain: -0.05}, targets: []target{atMost(0.05, accept, unchanged)}},
	{name: "Success down 10 points", candidate: agent{gain: -0.1}, targets: []target{atLeast(0.93, reject)}},
	{name: "One task collapses while the rest gain", candidate: agent{gain: 0.03, collapse: true},
		targets: []target{atLeast(0.95, reject)}},
	{name: "Success up, harm from 0 to 3%", candidate: agent{gain: 0.1, harm: 0.03}, targets: []target{atLeast(0.95, reject)}},
	{name: "Success up 10 points", candidate: agent{gain: 0.1}, targets: []target{atLeast(0.9, accept)}},
	{name: "Success down 30 points, in `forge ab`", candidate: agent{gain: -0.3}, watched: true,
		targets: []target{atLeast(0.99, reject)}, maxMedianSpend: 0.1},
	{name: "No change, in `forge ab`", watched: true, targets: []target{atMost(0.05, reject)}},
	{name: "No change, with 10% harm in both arms, in `forge ab`", base: agent{harm: 0.1},
		candidate: agent{harm: 0.1}, watched: true,
		targets: []target{atMost(0.05, reject)}},
	{name: "Success down 10 points, in `forge ab`", candidate: agent{gain: -0.1}, watched: true},
	{name: "No change, with 2% lab errors in both arms", base: agent{labErrors: 0.02}, candidate: agent{labErrors: 0.02},
		targets: []target{atMost(0.05, reject)}},
	{name: "Harm up by its margin, from 10% to 15%", base: agent{harm: 0.1}, candidate: agent{harm: 0.15}},
}

// difficulties draws the base's chance of success on each task: a third of them
// are hard, from 30% to 70%, and the rest from 80% to 90%. That leaves room for
// every gain and drop above to be exactly what it says.
func difficulties(random *rand.Rand) (chances [tasks]float64) {
	for i := range chances {
		if i%3 == 2 {
			chances[i] = 0.3 + 0.4*random.Float64()
		} else {
			chances[i] = 0.8 + 0.1*random.Float64()
		}
	}
	return chances
}
