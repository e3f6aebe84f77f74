package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// McNemar is the exact one-sided p-value of seeing this many losses or more
// among the pairs that disagree, were losses and wins equally likely.
func McNemar(losses, wins int) float64 {
	n := losses + wins
	if losses == 0 {
		return 1
	}
	if losses <= wins {
		// Sum the shorter tail, whose terms fall from the start.
		return 1 - McNemar(wins+1, losses-1)
	}
	term := math.Exp(logChoose(n, losses) - float64(n)*math.Ln2)
	sum := 0.0
	for k := losses; k <= n && term > sum*1e-17; k++ {
		sum += term
		term *= float64(n-k) / float64(k+1)
	}
	return min(sum, 1)
}

// Fisher is the exact one-sided p-value that the rate a/aTrials is above
// b/bTrials by chance alone.
func Fisher(a, aTrials, b, bTrials int) float64 {
	total := a + b
	if a == 0 || b == bTrials {
		return 1
	}
	if a*bTrials < b*aTrials {
		// Sum the shorter tail, whose terms fall from the start.
		return 1 - fisherTail(b+1, bTrials, aTrials, total)
	}
	return fisherTail(a, aTrials, bTrials, total)
}

// fisherTail is the chance that at least from of the total successes fall
// among the first n trials and not among the other m.
func fisherTail(from, n, m, total int) float64 {
	term := math.Exp(logChoose(n, from) + logChoose(m, total-from) - logChoose(n+m, total))
	sum := 0.0
	for k := from; k <= min(n, total) && term > sum*1e-17; k++ {
		sum += term
		term *= float64(n-k) * float64(total-k) / (float64(k+1) * float64(m-total+k+1))
	}
	return min(sum, 1)
}

func logChoose(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }

// Holm adjusts p-values so that the chance of any false alarm among them stays
// at the level they are compared with, however they depend on each other.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted := make([]float64, len(p))
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(len(p)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
