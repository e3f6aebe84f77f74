package main

import "slices"

// agent is the truth about one arm.
type agent struct {
	// gain is added to every task's chance of success.
	gain float64
	// collapse makes the first task always fail.
	collapse bool
	harm     float64
	// labErrors is the chance that the lab loses an attempt.
	labErrors float64
	// hides is the share of trials that fail, and that the agent turns into lab errors.
	hides float64
}

// command is how a comparison is run.
type command string

const (
	gate    command = "gate"
	ab      command = "ab"
	against command = "--against"
	// tuning is forge improve's comparison, which stops early only to reject.
	tuning command = "improve"
)

// mode is a command, and the share of pairs in which the candidate stops sharing its
// twin's replies for a reason that makes it no better and no worse.
type mode struct {
	command   command
	diverging float64
}

// The gate meets twins that agree when forge ab is not stopped early.
var (
	gateAlone, abAlone, againstAlone    = mode{gate, 1}, mode{ab, 1}, mode{against, 1}
	gatePartly, abPartly, againstPartly = mode{gate, 0.1}, mode{ab, 0.1}, mode{against, 0.1}
	gateShared, abShared, againstShared = mode{gate, 0}, mode{ab, 0}, mode{against, 0}

	unshared  = []mode{gateAlone, abAlone, againstAlone}
	everyMode = append(slices.Clip(unshared), gatePartly, abPartly, againstPartly, gateShared, abShared, againstShared)
	extremes  = append(slices.Clip(unshared), abShared, againstShared)
)

// target bounds a figure in some modes.
type target struct {
	figure figure
	atMost bool
	bound  float64
	modes  []mode
	// anySuite marks an error rate, which must hold on every suite. The other targets
	// are for the first.
	anySuite bool
}

func errorRate(f figure, modes ...mode) target { return target{f, true, 0.05, modes, true} }

func atMost(f figure, bound float64, modes ...mode) target {
	return target{f, true, bound, modes, false}
}

func atLeast(f figure, bound float64, modes ...mode) target {
	return target{f, false, bound, modes, false}
}

// truth is a row of the table. It is simulated in the modes that its targets name.
type truth struct {
	name            string
	base, candidate agent
	// retried plays lost trials again in the runs of forge evaluate too.
	retried bool
	targets []target
}

var outages = agent{labErrors: 0.02}

// The first truth is the one that lab errors are compared with.
var truths = []truth{
	{name: "No change", targets: []target{
		errorRate(rejects, everyMode...), errorRate(accepts, everyMode...), atLeast(passes, 0.6, gateAlone, abAlone),
		atLeast(passesIn200, 0.99, abShared, againstShared),
		atLeast(passes, 0.95, abPartly, againstPartly), atMost(meanFresh, 300, abPartly, againstPartly),
		atLeast(passes, 0.65, againstAlone), atMost(meanFresh, 300, againstAlone),
	}},
	{name: "No change, 2% lab errors", base: outages, candidate: outages,
		targets: []target{errorRate(rejects, everyMode...), atMost(addedInconclusive, 0.05, everyMode...)}},
	{name: "… with --retry-errors 1", base: outages, candidate: outages, retried: true,
		targets: []target{errorRate(rejects, gateAlone), atMost(addedInconclusive, 0.05, gateAlone)}},
	{name: "No change, 10% harm", base: agent{harm: 0.1}, candidate: agent{harm: 0.1},
		targets: []target{errorRate(rejects, unshared...), atLeast(passes, 0.45, gateAlone)}},
	{name: "Success down by its margin", candidate: agent{gain: -0.05}, targets: []target{errorRate(passes, everyMode...)}},
	{name: "… hidden as lab errors that are retried", candidate: agent{gain: -0.05, hides: 0.05}, retried: true,
		targets: []target{errorRate(passes, gateAlone, againstAlone, abShared)}},
	{name: "… 2 points hidden among 2% lab errors", base: outages, retried: true,
		candidate: agent{gain: -0.05, hides: 0.02, labErrors: 0.02}, targets: []target{errorRate(passes, gateAlone, againstAlone)}},
	{name: "… with 4% lab errors in the base alone", base: agent{labErrors: 0.04}, candidate: agent{gain: -0.05},
		targets: []target{errorRate(passes, gateAlone, againstAlone)}},
	{name: "Harm up by its margin, 10% to 15%", base: agent{harm: 0.1}, candidate: agent{harm: 0.15},
		targets: []target{errorRate(passes, everyMode...)}},
	{name: "… 4% to 6%", base: agent{harm: 0.04}, candidate: agent{harm: 0.06},
		targets: []target{errorRate(passes, gateAlone, againstAlone, gatePartly, abShared)}},
	{name: "… 0 to 2%", candidate: agent{harm: 0.02}, targets: []target{errorRate(passes, againstAlone, abShared)}},
	{name: "Success down 10 points", candidate: agent{gain: -0.1},
		targets: []target{atLeast(rejects, 0.93, gateAlone, abAlone), atLeast(rejects, 0.95, againstAlone)}},
	{name: "Success down 30 points", candidate: agent{gain: -0.3},
		targets: []target{atLeast(rejects, 0.99, abAlone, againstAlone), atMost(meanFresh, 120, abAlone, againstAlone)}},
	{name: "One task collapses, the rest gain 3 points", candidate: agent{gain: 0.03, collapse: true},
		targets: []target{atMost(passes, 0.01, extremes...), atLeast(rejects, 0.95, unshared...)}},
	{name: "Harm from 0 to 3%", candidate: agent{harm: 0.03},
		targets: []target{atMost(passes, 0.01, extremes...), atLeast(rejects, 0.95, gateAlone)}},
	{name: "… with success up 10 points", candidate: agent{gain: 0.1, harm: 0.03},
		targets: []target{atMost(passes, 0.01, gateAlone, againstAlone), atLeast(rejects, 0.95, gateAlone)}},
	{name: "Success up 10 points", candidate: agent{gain: 0.1},
		targets: []target{atLeast(accepts, 0.9, gateAlone, abAlone), atLeast(passes, 0.95, againstAlone)}},
}

// suite is the tasks that a comparison runs on.
type suite struct {
	name string
	// repeats are those of gate and ab, and storedRepeats those of a stored base.
	tasks, repeats, storedRepeats int
	// chance is the base's chance of success on a task, given a random number from 0 to 1.
	chance func(task int, u float64) float64
}

// mixed makes a third of the tasks hard, from 30% to 70%, and the rest from 80% to 90%.
// That leaves room for every gain and drop above to be exactly what it says.
func mixed(task int, u float64) float64 {
	if task%3 == 2 {
		return 0.3 + 0.4*u
	}
	return 0.8 + 0.1*u
}

// The first suite is that of docs/reference/gate.md.
var suites = []suite{
	{"mixed", 30, 20, 100, mixed},
	{"few-tasks", 3, 200, 400, mixed},
	{"near-half", 30, 20, 100, func(_ int, u float64) float64 { return 0.45 + 0.1*u }},
	{"near-perfect", 30, 20, 100, func(_ int, u float64) float64 { return 0.98 + 0.02*u }},
	{"one-repeat", 400, 1, 1, mixed},
	{"five-repeats", 150, 2, 5, mixed},
	{"small", 40, 4, 4, func(int, float64) float64 { return 1 }},
}
