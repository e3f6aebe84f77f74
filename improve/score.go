package improve

import "github.com/forge/forge/internal/score/rows"

// A sequential test scores each trial of the candidate against what the base leads
// one to expect: a weighted mean of its twin, and of some of the base's spare
// repeats of the same task and mutation, which have no twin. Each spare repeat
// serves one trial only. So the scores are independent however twins depend on each
// other, and the base's own sampling error is part of their noise.

// Two more facts about a trial are scored like the guarded signals.
const (
	// firstAttempt is success, with a trial that the lab ever lost as a failure.
	firstAttempt = rows.Signals + iota
	// lostAttempt is bad when the lab lost any attempt.
	lostAttempt
	facts
)

// markOf is how a trial did on a signal or another fact. A lab error has no signal.
func markOf(row *rows.Row, s rows.Signal) rows.Mark {
	switch {
	case s >= rows.Signals && row.Lost():
		return rows.Bad
	case s == lostAttempt:
		return rows.Good
	case s == firstAttempt:
		return row.Marks[rows.Success]
	case row.LabError():
		return rows.Unmeasured
	}
	return row.Marks[s]
}

// badness is 1 for a bad mark, and else 0.
func badness(mark rows.Mark) float64 {
	if mark == rows.Bad {
		return 1
	}
	return 0
}

// count is the number of trials that have a signal, and of the bad ones among them.
type count struct{ n, bad int }

func (c *count) add(other count) {
	c.n += other.n
	c.bad += other.bad
}

func (c count) rate() float64 { return float64(c.bad) / float64(max(1, c.n)) }

// spares sums some of the base's spare repeats.
type spares [facts]count

func (b *spares) add(row *rows.Row) {
	for s := range b {
		if mark := markOf(row, rows.Signal(s)); mark != rows.Unmeasured {
			b[s].add(count{1, int(badness(mark))})
		}
	}
}

// twinWeight learns how well a twin foretells the candidate's trial, beyond the spare
// repeats. It is a regression over all signals, since shared replies make all agree.
type twinWeight struct{ products, squares float64 }

// expected is the chance of a bad trial by the base, from the twin and the spare repeats.
func (w twinWeight) expected(twin rows.Mark, spare count) (chance float64, measured bool) {
	switch {
	case spare.n == 0:
		return badness(twin), twin != rows.Unmeasured
	case twin == rows.Unmeasured:
		return spare.rate(), true
	}
	// Until more is known, the twin counts like any other repeat.
	const guessWeight = 1
	even := 1 / float64(spare.n+1)
	weight := min(1, max(even, (w.products+guessWeight*even)/(w.squares+guessWeight)))
	return weight*badness(twin) + (1-weight)*spare.rate(), true
}

func (w *twinWeight) learn(p pair, spare *spares) {
	for s := range rows.Signals {
		twin, own := markOf(p.base, s), markOf(p.candidate, s)
		if twin != rows.Unmeasured && own != rows.Unmeasured && spare[s].n > 0 {
			surprise := badness(twin) - spare[s].rate()
			w.products += surprise * (badness(own) - spare[s].rate())
			w.squares += surprise * surprise
		}
	}
}

// forecast is what the base leads one to expect of one trial.
type forecast [facts]struct {
	bad      float64
	measured bool
}

func (w twinWeight) forecast(twin *rows.Row, spare *spares) (f forecast) {
	for s := range f {
		f[s].bad, f[s].measured = w.expected(markOf(twin, rows.Signal(s)), spare[s])
	}
	// Twins that share their replies do not share an outage, so what lost attempts add to
	// the failures is taken from the spare repeats alone.
	if spare[rows.Success].n > 0 {
		f[firstAttempt].bad = f[rows.Success].bad + spare[firstAttempt].rate() - spare[rows.Success].rate()
	}
	return f
}
