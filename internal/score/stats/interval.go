// Package stats holds the intervals and tests behind forge's rates and verdicts.
package stats

import "math"

// Interval is a range of plausible values.
type Interval struct{ Low, High float64 }

// quantile is the standard normal value with probability p below it.
func quantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

// Wilson is the two-sided score interval of a rate. Unlike the Wald interval it
// keeps its width at 0% and 100%, where agents often are.
func Wilson(successes, trials int, confidence float64) Interval {
	if trials == 0 {
		return Interval{0, 1}
	}
	return wilson(float64(successes)/float64(trials), trials, confidence)
}

func wilson(rate float64, trials int, confidence float64) Interval {
	z, n := quantile((1+confidence)/2), float64(trials)
	centre := (rate + z*z/(2*n)) / (1 + z*z/n)
	half := z * math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n)) / (1 + z*z/n)
	// Rounding must not leave the rate outside its own interval.
	return Interval{min(rate, max(0, centre-half)), max(rate, min(1, centre+half))}
}

// Newcombe is the interval of a − b for two independent rates, each given with
// its number of trials, which must be positive.
func Newcombe(a float64, aTrials int, b float64, bTrials int, confidence float64) Interval {
	wa, wb := wilson(a, aTrials, confidence), wilson(b, bTrials, confidence)
	return Interval{
		Low:  a - b - math.Hypot(a-wa.Low, wb.High-b),
		High: a - b + math.Hypot(wa.High-a, b-wb.Low),
	}
}

// PassPowerK is the chance that k of the trials, drawn without replacement, all
// passed: an unbiased estimate of the rate to the power k. It needs k ≤ trials.
func PassPowerK(successes, trials, k int) float64 {
	if k > successes {
		return 0
	}
	chance := 1.0
	for i := range k {
		chance *= float64(successes-i) / float64(trials-i)
	}
	return chance
}

// Agreement is the chance that two different trials had the same outcome. It
// needs at least two trials.
func Agreement(successes, trials int) float64 {
	return PassPowerK(successes, trials, 2) + PassPowerK(trials-successes, trials, 2)
}
