package improve

import (
	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/score/stats"
	"github.com/forge/forge/trial"
)

// Watcher follows a comparison while it runs, by a test that stays valid however
// often it is asked. The zero value is ready for the first pair.
type Watcher struct {
	tables [rows.Signals]table
	// p holds each signal's adjusted p-value, and is frozen once one rejects.
	p       [rows.Signals]float64
	pairs   int
	rejects bool
}

// Add takes the next pair, and reports whether the candidate is already shown
// to be worse. Pairs must come in an order that was fixed beforehand, not in the
// order of finishing, in which quick failures come first. [Gate] derives the
// same answer from [Options.Planned] when [Options.Watched] is set.
func (w *Watcher) Add(base, candidate trial.Result) (worse bool) {
	return w.add(pair{new(rows.FromResult(&base)), new(rows.FromResult(&candidate))})
}

func (w *Watcher) add(p pair) bool {
	if w.rejects {
		return true
	}
	w.pairs++
	for s := range w.tables {
		if signals[s].earlyShare == 0 {
			w.p[s] = 1
			continue
		}
		t := &w.tables[s]
		before := t.Losses + t.Wins
		if p.scored() {
			t.count(p.base.Marks[s], p.candidate.Marks[s])
		}
		if w.pairs == 1 || t.Losses+t.Wins > before {
			w.p[s] = min(1, stats.AnytimeP(t.Losses, t.Wins)/(earlyShare*signals[s].earlyShare))
		}
		w.rejects = w.rejects || w.p[s] <= alpha
	}
	return w.rejects
}
