package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// Paired counts pairs of trials. A loss is a pair that only the base got right,
// and a win one that only the candidate did.
type Paired struct{ N, Losses, Wins int }

// Swapped exchanges the arms.
func (p Paired) Swapped() Paired { return Paired{p.N, p.Wins, p.Losses} }

// WorstLoss is the one-sided upper bound of the net loss, (Losses − Wins) / N.
// It is Tango's score bound with half a pair of continuity correction, without
// which it errs somewhat more often than it says.
func (p Paired) WorstLoss(confidence float64) float64 {
	if p.N == 0 {
		return 1
	}
	n, losses, wins := float64(p.N), float64(p.Losses), float64(p.Wins)
	z := quantile(confidence)
	bound := bisect((losses-wins)/n, 1, func(loss float64) bool {
		// winRate is the likeliest chance of a win, given this net loss.
		b := (2*n-losses+wins)*loss - losses - wins
		winRate := (math.Sqrt(max(0, b*b+8*n*wins*loss*(1-loss))) - b) / (4 * n)
		return n*loss-(losses-wins)-0.5 > z*math.Sqrt(max(0, n*(2*winRate+loss*(1-loss))))
	})
	if p.Losses == 0 {
		// The exact bound for an event that was never seen.
		return min(bound, 1-math.Pow(1-confidence, 1/n))
	}
	return bound
}

// Widen adds to a bound from [Paired.WorstLoss] a further variance of each pair.
func (p Paired) Widen(bound, variance, confidence float64) float64 {
	n := float64(p.N)
	loss := float64(p.Losses-p.Wins) / n
	return loss + math.Hypot(bound-loss, quantile(confidence)*math.Sqrt(variance/n))
}

// bisect finds where a condition turns true, or returns high if it never does.
func bisect(low, high float64, holds func(float64) bool) float64 {
	for range 40 {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// DetectableLoss is the smallest net loss that McNemar's test at level alpha
// finds with the given power in n pairs, of which the share noise disagree by
// chance. It is a normal approximation, and 1 when no loss would be found.
func DetectableLoss(n int, noise, alpha, power float64) float64 {
	pairs := float64(n)
	return bisect(0, 1, func(loss float64) bool {
		disagree := min(1, noise+loss)
		return pairs*loss-1 > quantile(1-alpha)*math.Sqrt(pairs*disagree)+quantile(power)*math.Sqrt(pairs*(disagree-loss*loss))
	})
}

// PairsForMargin is about how many pairs show two equal agents to be within the
// margin, at the given confidence and with the given power.
func PairsForMargin(margin, noise, confidence, power float64) int {
	// Under the hypothesis to be refuted, at least the margin's share disagree.
	spread := quantile(confidence)*math.Sqrt(max(noise, margin)) + quantile(power)*math.Sqrt(noise)
	return int(math.Ceil(spread*spread/(margin*margin) + 1/margin))
}

// AnytimeP is a one-sided p-value for more losses than wins that stays valid
// however often it is looked at: were losses no likelier than wins, the chance
// that it ever falls to alpha is at most alpha (Ville's inequality). It is the
// inverse of a mixture of likelihood ratios, which bets on large effects because
// only they can end a run early.
func AnytimeP(losses, wins int) float64 {
	bets := [...]float64{0.65, 0.75, 0.85, 0.95}
	evidence := 0.0
	for _, lossShare := range bets {
		evidence += math.Exp(float64(losses)*math.Log(2*lossShare) + float64(wins)*math.Log(2*(1-lossShare)))
	}
	return min(1, float64(len(bets))/evidence)
}

// Jackknife is the two-sided interval of an estimate over clusters, given the
// estimate again with each cluster left out. It needs at least two.
func Jackknife(estimate float64, leftOut []float64, confidence float64) Interval {
	n := float64(len(leftOut))
	mean, squares := 0.0, 0.0
	for _, value := range leftOut {
		mean += value / n
	}
	for _, value := range leftOut {
		squares += (value - mean) * (value - mean)
	}
	half := studentsT(n-1, (1+confidence)/2) * math.Sqrt(squares*(n-1)/n)
	return Interval{estimate - half, estimate + half}
}

// knownQuantiles remembers those of [studentsT], which are slow to find.
var knownQuantiles sync.Map

func studentsT(freedom, p float64) float64 {
	key := [2]float64{freedom, p}
	t, known := knownQuantiles.Load(key)
	if !known {
		t = distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(p)
		knownQuantiles.Store(key, t)
	}
	return t.(float64)
}
