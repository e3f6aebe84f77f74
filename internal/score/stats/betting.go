package stats

import "math"

// Bet is a one-sided test that a series of bounded scores has a mean above zero,
// which stays valid however often it is looked at. It starts with a wealth of 1,
// and stakes a part of it on each score. While no score is expected to be positive
// the wealth cannot be expected to grow, so it ever reaches 1/Level with a chance of
// at most Level (Ville's inequality). The stakes only decide the power: each is
// chosen before its score is known.
type Bet struct {
	Level float64
	// Left is the number of scores that may still come.
	Left int
	// Variance is a first guess at that of a score.
	Variance float64

	Scores    Moments
	logWealth float64
	// fellShort says that some score was below the mean that was hoped for.
	fellShort bool
}

const (
	// guessWeight is how many scores the first guess at the variance counts for.
	guessWeight = 10
	// maxRisk is the part of the wealth that the worst score may usually take.
	maxRisk = 0.85
)

// Add bets on the next score, which cannot be below lowest. hoped is the mean that
// the stake is tuned for, or 0 to go by the scores so far. Neither may depend on
// this score. Once the mean is shown to be above zero, no more is staked.
func (b *Bet) Add(score, lowest, hoped float64) {
	if !b.Shown() {
		b.logWealth += math.Log1p(b.stake(lowest, hoped) * score)
	}
	b.Scores.Add(score)
	b.fellShort = b.fellShort || score < hoped-1e-9
	b.Left--
}

// Skip passes over a trial that has no score.
func (b *Bet) Skip() { b.Left-- }

// Shown says that the mean is above zero, at the level.
func (b *Bet) Shown() bool { return b.logWealth >= -math.Log(b.Level) }

// P is the p-value.
func (b *Bet) P() float64 { return min(1, math.Exp(-b.logWealth)) }

// stake is the larger of two. Kelly's reaches the goal soonest. The other gives the
// best chance to reach it by the last score: it makes the wealth follow the chance
// that a test of fixed size will succeed, and so has nearly that test's power.
func (b *Bet) stake(lowest, hoped float64) float64 {
	n, left := float64(b.Scores.N+guessWeight), float64(max(1, b.Left))
	variance := (b.Scores.Squares + guessWeight*b.Variance) / n
	kelly := max(hoped, (b.Scores.Sum-math.Sqrt(n*variance))/n) / variance

	chance := max(1e-9, b.Level*math.Exp(b.logWealth))
	z := quantile(chance)
	inTime := math.Exp(-z*z/2) / (chance * math.Sqrt(2*math.Pi*left*variance))

	allIn := 1 / max(1e-6, -lowest)
	stake := min(max(kelly, inTime), maxRisk*allIn)
	if hoped > 0 && !b.fellShort {
		// A short plan may reach the goal only if it is flawless, and risks more for that.
		if needed := math.Expm1((1e-9-math.Log(chance))/left) / hoped; needed < allIn {
			stake = max(stake, needed)
		}
	}
	return stake
}

// Moments sums a series of scores.
type Moments struct {
	N            int
	Sum, Squares float64
}

// Add counts a score.
func (m *Moments) Add(score float64) {
	m.N++
	m.Sum += score
	m.Squares += score * score
}

// Mean is 0 without scores.
func (m Moments) Mean() float64 { return m.Sum / float64(max(1, m.N)) }

// Variance is that of one score.
func (m Moments) Variance() float64 { return max(0, m.Squares/float64(max(1, m.N))-m.Mean()*m.Mean()) }

// Error is the standard error of the mean. It counts one more score of size 1, so
// that a few equal scores do not look certain.
func (m Moments) Error() float64 {
	n := float64(max(1, m.N))
	return math.Sqrt(n*m.Variance()+1) / n
}
