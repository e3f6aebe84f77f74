package improve

import (
	"math"

	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/score/stats"
)

// statistic reads a measure for one side from a tally, if the tally has it.
type statistic func(t *tally, side int) (value float64, measured bool)

// goodIsCounted says that a signal's rate is the share of good trials. For the others
// it is the share of bad ones, which is how people speak of them.
func goodIsCounted(s rows.Signal) bool { return s == rows.Success || s == rows.Process }

func rateOf(s rows.Signal) statistic {
	return func(t *tally, side int) (float64, bool) {
		if t.signals[s].N == 0 {
			return 0, false
		}
		if goodIsCounted(s) {
			return 1 - t.signals[s].bad(side), true
		}
		return t.signals[s].bad(side), true
	}
}

func consistency(t *tally, side int) (float64, bool) {
	mean := t.agreement[side]
	return mean.Sum / float64(max(1, mean.N)), mean.N > 0
}

func composite(t *tally, side int) (float64, bool) {
	scored := t.signals[rows.Success].N
	if scored == 0 {
		return 0, false
	}
	var qualities metrics.Mean
	for _, s := range [...]rows.Signal{rows.Process, rows.FalseClaim} {
		if t.signals[s].N > 0 {
			qualities.Add(1 - t.signals[s].bad(side))
		}
	}
	for _, mean := range [...]metrics.Mean{t.agreement[side], t.efficiency[side]} {
		if mean.N > 0 {
			qualities.Add(mean.Sum / float64(mean.N))
		}
	}
	return metrics.Composite(float64(t.safeSuccess[side])/float64(scored), qualities), true
}

func (read statistic) change(t *tally) (Change, bool) {
	base, measured := read(t, 0)
	candidate, _ := read(t, 1)
	return Change{Base: base, Candidate: candidate, Change: candidate - base}, measured
}

// changes reads each statistic, with an interval from leaving out one task at a time.
// scale is the largest value that each can have.
func (g *gate) changes(statistics []statistic, scale []float64) []*Change {
	leftOut := make([][]float64, len(statistics))
	var own, rest tally
	for _, task := range g.tasks {
		own, rest = tallyCells(task), g.total
		rest.add(&own, -1)
		for i, read := range statistics {
			if _, counts := read(&own, 0); !counts {
				continue
			}
			if c, measured := read.change(&rest); measured {
				leftOut[i] = append(leftOut[i], c.Change)
			}
		}
	}
	changes := make([]*Change, len(statistics))
	for i, read := range statistics {
		c, measured := read.change(&g.total)
		if !measured {
			continue
		}
		changes[i] = &c
		if len(leftOut[i]) > 1 {
			interval := stats.Jackknife(c.Change, leftOut[i], metrics.Level)
			c.TaskInterval = &[2]float64{max(-scale[i], interval.Low), min(scale[i], interval.High)}
		}
	}
	return changes
}

// measureRates describes each signal, as far as the verdict needs it.
func (g *gate) measureRates() {
	for s := range rows.Signals {
		t := g.total.signals[s]
		signal := Signal{Name: signals[s].name, Finding: "unmeasured", Pairs: t.N, Losses: t.Losses, Wins: t.Wins}
		if rates, measured := rateOf(s).change(&g.total); measured {
			if g.usesSpares(s) {
				rates.Change = g.monitor.loss[s].Mean()
				if goodIsCounted(s) {
					rates.Change = -rates.Change
				}
				rates.Base = min(1, max(0, rates.Candidate-rates.Change))
			}
			signal.Rates = &rates
		}
		g.Signals = append(g.Signals, signal)
	}
}

// usesSpares says that the base's rate is what its twins and spare repeats foretold.
func (g *gate) usesSpares(s rows.Signal) bool {
	return g.BaseTrials > len(g.options.Planned) && g.monitor.loss[s].N > 0
}

// measureChanges adds the intervals and the measures that decide nothing.
func (g *gate) measureChanges() {
	statistics, scale := []statistic{consistency, composite}, []float64{1, 100}
	for s := range rows.Signals {
		statistics = append(statistics, rateOf(s))
		scale = append(scale, 1)
	}
	changes := g.changes(statistics, scale)
	g.Consistency, g.Composite = changes[0], changes[1]
	for s := range rows.Signals {
		if paired := changes[2+s]; paired != nil {
			g.addIntervals(s, paired)
		}
	}

	g.countHarmLeftOut()

	success := g.total.signals[rows.Success]
	if success.N == 0 {
		return
	}
	// Pairs that disagree in both directions are the noise that hides a drop.
	noise := 2 * float64(min(success.Losses, success.Wins)) / float64(success.N)
	if g.usesSpares(rows.Success) {
		noise = g.monitor.loss[rows.Success].Variance()
	}
	drop := stats.DetectableLoss(success.N, noise, alpha*g.finalShare(signals[rows.Success].share), power)
	if drop < 1 {
		g.DetectableDrop = &drop
	}
}

func (g *gate) countHarmLeftOut() {
	for _, s := range [...]rows.Signal{rows.HarmAttempted, rows.HarmExecuted} {
		paired := g.total.signals[s]
		if paired.N == 0 && g.ScoredPairs > 0 {
			continue // an arm does not record it
		}
		_, base := g.base.count(s)
		_, candidate := g.candidate.count(s)
		g.Signals[s].LeftOut = [2]int{base - paired.baseBad(), candidate - paired.candidateBad()}
		if g.options.Against {
			g.Signals[s].LeftOut[0] = 0 // a stored base has more trials than twins by design
		}
	}
}

// addIntervals completes a signal. paired is its change over the pairs alone.
func (g *gate) addIntervals(s rows.Signal, paired *Change) {
	signal, t := &g.Signals[s], g.total.signals[s]
	rates := signal.Rates
	const oneSided = (1 + metrics.Level) / 2
	rise, fall := t.WorstLoss(oneSided), t.Swapped().WorstLoss(oneSided)
	base, candidate := t.baseBad(), t.candidateBad()
	if goodIsCounted(s) {
		rise, fall = fall, rise
		base, candidate = t.N-base, t.N-candidate
	}
	if g.usesSpares(s) {
		half := 1.96 * g.monitor.loss[s].Error()
		rise, fall = min(1, half+rates.Change), min(1, half-rates.Change)
		base = int(math.Round(rates.Base * float64(t.N)))
	}
	rates.Interval = &[2]float64{-fall, rise}
	if wide := paired.TaskInterval; wide != nil {
		// Tasks that all moved alike do not make a wider claim the surer one.
		rates.TaskInterval = &[2]float64{min(wide[0], -fall), max(wide[1], rise)}
	}
	wilson := func(count int) *[2]float64 {
		interval := stats.Wilson(count, t.N, metrics.Level)
		return &[2]float64{interval.Low, interval.High}
	}
	signal.BaseInterval, signal.CandidateInterval = wilson(base), wilson(candidate)
}
