package stats

import (
	"math"
	"testing"
)

// The chance of a wrong "within the margin" is summed over every table, with the
// true loss exactly at the margin.
func TestWorstLossErrsAtMostFivePercent(t *testing.T) {
	for _, c := range []struct {
		n               int
		margin, winRate float64
	}{{60, 0.05, 1e-9}, {150, 0.02, 1e-9}, {300, 0.02, 0.01}, {100, 0.05, 0.02}, {200, 0.05, 0.1}, {600, 0.05, 0.15}} {
		lossRate, wrong := c.winRate+c.margin, 0.0
		for wins := 0; wins <= c.n/3; wins++ {
			for losses := 0; (Paired{c.n, losses, wins}).WorstLoss(0.95) < c.margin; losses++ {
				wrong += math.Exp(logChoose(c.n, wins) + logChoose(c.n-wins, losses) + float64(wins)*math.Log(c.winRate) +
					float64(losses)*math.Log(lossRate) + float64(c.n-wins-losses)*math.Log(1-lossRate-c.winRate))
			}
		}
		if wrong > 0.05 || wrong < 0.02 {
			t.Errorf("%+v: wrong with chance %.4f, want 0.02 to 0.05", c, wrong)
		}
	}
}

func TestWorstLossAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		p         Paired
		low, high float64
	}{{Paired{}, 1, 1}, {Paired{10, 10, 0}, 1, 1}, {Paired{10, 0, 10}, -0.6, -0.4}, {Paired{149, 0, 0}, 0.0198, 0.02}} {
		if got := c.p.WorstLoss(0.95); !(got >= c.low && got <= c.high) {
			t.Errorf("%+v: got %v, want %v to %v", c.p, got, c.low, c.high)
		}
	}
}

// Every path of 1,000 fair coin flips is followed, with a look after each flip.
func TestAnytimePSurvivesPeeking(t *testing.T) {
	alive, alarms := []float64{1}, 0.0 // by the number of losses
	for n := 1; n <= 1000; n++ {
		next := make([]float64, n+1)
		for losses, chance := range alive {
			next[losses] += chance / 2
			next[losses+1] += chance / 2
		}
		for losses := range next {
			if AnytimeP(losses, n-losses) <= 0.05 {
				alarms, next[losses] = alarms+next[losses], 0
			}
		}
		alive = next
	}
	if alarms > 0.05 || alarms < 0.03 {
		t.Errorf("false alarms with chance %.4f, want 0.03 to 0.05", alarms)
	}
	if got := AnytimeP(1e6, 0); got != 0 {
		t.Errorf("overwhelming evidence gives %v, want 0", got)
	}
}

func TestJackknifeOfAMeanIsTheTInterval(t *testing.T) {
	// The values 1, 2, 3 have a standard error of 1/√3, and t(0.975, 2) is 4.3027.
	got := Jackknife(2, []float64{2.5, 2, 1.5}, 0.95)
	if want := 2 + 4.302653/math.Sqrt(3); math.Abs(got.High-want) > 1e-5 {
		t.Errorf("got %+v, want a high end of %v", got, want)
	}
}
