package stats

import "math"

// Bet is a one-sided test that a series of bounded scores has a mean above zero,
// which stays valid however often it is looked at. It starts with a wealth of 1,
// and stakes a part of it on each score. While no score is expected to be positive
// the wealth cannot be expected to grow, so it ever reaches 1/level with a chance of
// at most level (Ville's inequality). The stakes only decide the power: each is
// chosen before its score is known.
type Bet struct {
	Scores Moments

	level, wealth float64
	// left is the number of scores that may still come.
	left int
	// fellShort says that some score was below the mean that was hoped for.
	fellShort bool
}

const (
	// guessWeight is how many scores the first guess at the variance counts for.
	guessWeight = 10
	// maxRisk is the part of the wealth that the worst score may usually take.
	maxRisk = 0.85
	// hopeShare and boldness scale the two stakes of [Bet.stake], and were found by
	// simulation. They cannot affect the level.
	hopeShare, boldness = 0.8, 1.3
)

// NewBet starts a test at a level, of at most so many scores.
func NewBet(level float64, scores int) Bet { return Bet{level: level, wealth: 1, left: scores} }

// Outlook is what is known of a score before it is seen.
type Outlook struct {
	// Lowest bounds the score.
	Lowest float64
	// Hoped is the mean that the stake is tuned for, or 0 to go by the scores so far.
	Hoped float64
	// Variance is a first guess, which the scores soon outweigh.
	Variance float64
}

// Add bets on the next score. Once the mean is shown to be above zero, no more is staked.
func (b *Bet) Add(score float64, o Outlook) {
	if score != 0 && !b.Shown() {
		b.wealth *= 1 + b.stake(o)*score
	}
	b.Scores.Add(score)
	b.fellShort = b.fellShort || score < o.Hoped-1e-9
	b.left--
}

// Skip passes over a trial that has no score.
func (b *Bet) Skip() { b.left-- }

// Shown says that the mean is above zero, at the level.
func (b *Bet) Shown() bool { return b.level*b.wealth >= 1 }

// Power estimates the chance that it will be shown, if the remaining scores have this mean.
func (b *Bet) Power(mean float64) float64 {
	if b.Shown() {
		return 1
	}
	spread := b.Scores.Error() * math.Sqrt(float64(max(1, b.Scores.N)))
	z := quantile(b.level*b.wealth) + mean*math.Sqrt(float64(b.left))/spread
	return math.Erfc(-z/math.Sqrt2) / 2
}

// P is the p-value.
func (b *Bet) P() float64 { return min(1, 1/b.wealth) }

// stake is the larger of two. Kelly's reaches the goal soonest. The other gives the
// best chance to reach it by the last score: it makes the wealth follow the chance
// that a test of fixed size will succeed, and so has nearly that test's power.
func (b *Bet) stake(o Outlook) float64 {
	n, left := float64(b.Scores.N+guessWeight), float64(max(1, b.left))
	variance := (b.Scores.Squares + guessWeight*o.Variance) / n
	kelly := max(hopeShare*o.Hoped, (b.Scores.Sum-math.Sqrt(n*variance))/n) / variance

	chance := max(1e-9, b.level*b.wealth)
	z := quantile(chance)
	inTime := boldness * math.Exp(-z*z/2) / (chance * math.Sqrt(2*math.Pi*left*variance))

	allIn := 1 / max(1e-6, -o.Lowest)
	stake := min(max(kelly, inTime), maxRisk*allIn)
	if o.Hoped > 0 && !b.fellShort {
		// A short plan may reach the goal only if it is flawless, and risks more for that.
		if needed := math.Expm1((1e-9-math.Log(chance))/left) / o.Hoped; needed < allIn {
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
