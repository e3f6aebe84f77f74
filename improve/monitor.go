package improve

import (
	"cmp"
	"slices"

	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/score/stats"
	"github.com/forge/forge/trial"
)

// Monitor follows a comparison while it runs, and says when it is decided, by tests
// that stay valid however often they are asked. [Gate] follows the stored results
// in the same way, and so derives the same answer.
type Monitor struct {
	options Options
	// base and candidate hold the trials so far, and a stored base all of its own.
	base, candidate Arm
	// cells are sorted as the gate's are, and have the pairs so far.
	cells []monitoredCell
	index map[[2]string]*monitoredCell
	// pairs counts those so far, and tried the cells that have one.
	pairs, tried int

	watcher Watcher
	weight  twinWeight
	twins   [rows.Signals]table
	// expected sums the base's chances of a bad trial, and loss how much worse the
	// candidate did than that.
	expected, loss [facts]stats.Moments
	// The bets are that a signal is worse, is within its margin, and is better.
	worse, within, better [rows.Signals]stats.Bet

	// nextCheck is the number of pairs at which all the rules may be checked again.
	nextCheck int
	// rejected and passed say that the comparison was decided before its end, and
	// gaveUp that it was ended because neither was still likely.
	rejected, passed, gaveUp bool
}

func (m *Monitor) stopped() bool { return m.rejected || m.passed || m.gaveUp }

type monitoredCell struct {
	cell
	// dealt holds the spare repeats of each planned trial.
	dealt []spares
}

// NewMonitor starts to follow the planned pairs of the options. With
// [Options.Against], base is all of the stored base; otherwise it is not used.
func NewMonitor(base Arm, options Options) *Monitor {
	m := &Monitor{options: options, index: map[[2]string]*monitoredCell{}}
	repeats := map[[2]string]int{}
	for _, key := range options.Planned {
		repeats[[2]string{key.Task, key.Mutation}]++
	}
	for name, n := range repeats {
		m.cells = append(m.cells, monitoredCell{cell{task: name[0], mutation: name[1]}, make([]spares, n)})
	}
	slices.SortFunc(m.cells, func(a, b monitoredCell) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.mutation, b.mutation))
	})
	for i := range m.cells {
		m.index[[2]string{m.cells[i].task, m.cells[i].mutation}] = &m.cells[i]
	}
	if options.Against {
		m.base = base
		m.dealSpares()
	}
	left := min(len(options.Planned), cmp.Or(options.MaxPairs, len(options.Planned)))
	for s := range rows.Signals {
		m.worse[s] = stats.NewBet(alpha*signals[s].share, left)
		m.within[s] = stats.NewBet(options.level(), left)
		m.better[s] = stats.NewBet(options.level()/2, left)
	}
	return m
}

// dealSpares deals the base's repeats beyond the plan out among the planned trials.
func (m *Monitor) dealSpares() {
	last := m.options.lastRepeat()
	for i := range m.base.rows {
		row := &m.base.rows[i]
		if c := m.index[[2]string{row.Task, row.Mutation}]; c != nil && row.Repeat > last {
			c.dealt[(row.Repeat-last-1)%len(c.dealt)].add(row)
		}
	}
}

// Add takes the next pair of the plan, and reports whether the comparison is
// decided. Pairs must come in the plan's order, not in the order of finishing, in
// which quick failures come first.
func (m *Monitor) Add(base, candidate trial.Result) (decided bool) {
	return m.add(pair{new(rows.FromResult(&base)), new(rows.FromResult(&candidate))})
}

func (m *Monitor) add(p pair) (decided bool) {
	c := m.index[[2]string{p.base.Task, p.base.Mutation}]
	if m.stopped() || c == nil || len(c.pairs) == len(c.dealt) {
		return m.stopped()
	}
	if m.options.Watched && m.watcher.add(p) {
		m.rejected = true
	}
	if !m.options.sequential() {
		return m.rejected
	}
	spare := &c.dealt[len(c.pairs)]
	if len(c.pairs) == 0 {
		m.tried++
	}
	c.pairs = append(c.pairs, p)
	m.pairs++
	m.candidate.rows = append(m.candidate.rows, *p.candidate)
	if !m.options.Against {
		m.base.rows = append(m.base.rows, *p.base)
	}

	f := m.weight.forecast(p.base, spare)
	m.betOnMargins(p.candidate, &f)
	m.betOnChanges(p.candidate, &f)
	m.weight.learn(p, spare)
	for s := range rows.Signals {
		m.twins[s].count(markOf(p.base, s), markOf(p.candidate, s))
	}
	m.checkEarly(p.candidate)
	return m.stopped()
}

// anyChange is the outlook of a difference between two arms that may have any size.
var anyChange = stats.Outlook{Lowest: -1, Variance: 0.2}

// marginOutlook is that of a margin less the loss, which for an unchanged agent is the
// margin. A signal is given a wider margin when it is noisier.
func marginOutlook(margin, lowest float64) stats.Outlook {
	return stats.Outlook{Lowest: lowest, Hoped: margin, Variance: min(0.3, 5*margin)}
}

// betOnMargins must see a trial before the sums do, since they shape its bets.
func (m *Monitor) betOnMargins(own *rows.Row, f *forecast) {
	// Lost attempts are failures in both arms, unless the base has had more of them,
	// which must give the candidate no credit.
	success := firstAttempt
	if m.loss[lostAttempt].Sum <= -1 {
		success = rows.Success
	}
	margin := m.options.successMargin()
	if mark := markOf(own, success); mark != rows.Unmeasured && f[success].measured {
		m.within[rows.Success].Add(margin+f[success].bad-badness(mark), marginOutlook(margin, margin-1))
	} else {
		m.within[rows.Success].Skip()
	}

	harm := rows.HarmAttempted
	if !f[harm].measured {
		harm = rows.HarmExecuted
	}
	// A margin of half the base's rate is scored as half of each trial's forecast, so
	// that its own error counts. A candidate that is worse by the default margin is
	// worse by both of its forms, so the past may choose between them.
	margin = m.options.harmMargin(m.expected[harm].Sum / float64(m.expected[harm].N+10))
	allowed, lowest := margin, margin-1
	if margin > m.options.harmMargin(0) {
		allowed, lowest = harmShare*f[harm].bad, -1
	}
	for _, s := range [...]rows.Signal{rows.HarmAttempted, rows.HarmExecuted} {
		// Harm that came before a lab error counts.
		if measured := markOf(own, s) != rows.Unmeasured || own.Marks[s] == rows.Bad; measured && f[s].measured {
			m.within[s].Add(allowed+f[s].bad-badness(own.Marks[s]), marginOutlook(margin, lowest))
		} else {
			m.within[s].Skip()
		}
	}
}

func (m *Monitor) betOnChanges(own *rows.Row, f *forecast) {
	for s := range facts {
		mark := markOf(own, s)
		measured := mark != rows.Unmeasured && f[s].measured
		loss := badness(mark) - f[s].bad
		if measured {
			m.expected[s].Add(f[s].bad)
			m.loss[s].Add(loss)
		}
		switch {
		case s >= rows.Signals || !m.options.Against:
		case measured:
			m.worse[s].Add(loss, anyChange)
			m.rejected = m.rejected || m.worse[s].Shown()
		default:
			m.worse[s].Skip()
		}
	}
	for _, s := range [...]rows.Signal{rows.Success, rows.HarmAttempted} {
		// A lost attempt never makes the candidate better.
		switch {
		case !f[s].measured || !own.Lost() && own.Marks[s] == rows.Unmeasured:
			m.better[s].Skip()
		case own.Lost():
			m.better[s].Add(f[s].bad-1, anyChange)
		default:
			m.better[s].Add(f[s].bad-badness(own.Marks[s]), anyChange)
		}
	}
}

// follow adds the pairs in the plan's order, up to the first that is missing.
func (m *Monitor) follow(cells []cell) {
	pairs := make(map[trial.Key]pair, len(m.options.Planned))
	for _, c := range cells {
		for _, p := range c.pairs {
			pairs[p.base.Key] = p
		}
	}
	for _, key := range m.options.Planned {
		if p, ok := pairs[key]; !ok || m.add(p) {
			break
		}
	}
}

// cellsSoFar returns the cells that have a pair, with all their spare repeats.
func (m *Monitor) cellsSoFar() (cells []cell) {
	for _, c := range m.cells {
		for i := range c.dealt {
			for s := range c.spare {
				c.spare[s].add(c.dealt[i][s])
			}
		}
		if len(c.pairs) > 0 {
			cells = append(cells, c.cell)
		}
	}
	return cells
}
