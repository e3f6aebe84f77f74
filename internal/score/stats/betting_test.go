package stats

import (
	"math/rand/v2"
	"testing"
)

// winsOf plays scores of +up or −1, with a mean, and returns the share of bets that are won.
func winsOf(mean, up float64) float64 {
	const bets, scores = 2000, 200
	random := rand.New(rand.NewPCG(1, 2))
	won := 0
	for range bets {
		b := NewBet(0.05, scores)
		for range scores {
			score := -1.0
			if random.Float64() < (1+mean)/(1+up) {
				score = up
			}
			b.Add(score, Outlook{Lowest: -1, Hoped: min(up, 0.1), Variance: up})
		}
		if b.Shown() {
			won++
		}
	}
	return float64(won) / bets
}

func TestBetKeepsItsLevelAtEveryLook(t *testing.T) {
	for _, up := range []float64{1, 0.2, 0.02} {
		// The bound is the level and two standard errors.
		if share := winsOf(0, up); share > 0.06 || share < 0.02 {
			t.Errorf("fair scores of %v or -1 won %.3f of the bets", up, share)
		}
	}
	// A test of fixed size has a power of 88% here.
	if share := winsOf(0.2, 1); share < 0.8 {
		t.Errorf("scores with a mean of 0.2 won %.3f of the bets", share)
	}
}
