package improve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/score/stats"
)

const (
	// maxListed bounds the tasks that are named one by one among the reasons.
	maxListed = 5
	// maxMoves bounds the list of moves.
	maxMoves = 50
)

// group is a task, a mutation, or one task under one mutation.
type group struct {
	task, mutation string
	success, harm  pooled
	// strict is success with the candidate's lab errors as failures.
	strict table
	trials int
	// level is the p-value that is sure to reject this group.
	level float64
	// collapsed is about success, and harmed says the same of harm.
	collapsed, harmed bool
}

func (p *group) String() string {
	switch {
	case p.mutation == "":
		return fmt.Sprintf("task %q", p.task)
	case p.task == "":
		return fmt.Sprintf("mutation %q", p.mutation)
	}
	return fmt.Sprintf("task %q under %q", p.task, p.mutation)
}

func (p *group) add(other *group) {
	p.success.add(other.success.table, 1)
	p.success.spare.add(other.success.spare)
	p.harm.add(other.harm.table, 1)
	p.harm.spare.add(other.harm.spare)
	p.strict.add(other.strict, 1)
	p.trials += other.trials
}

// pooled is a table with the base's spare repeats beside it.
type pooled struct {
	table
	spare count
}

func (t pooled) base() count { return count{t.N + t.spare.n, t.baseBad() + t.spare.bad} }

// pWorse is Fisher's test, which at a task's few trials has more power than
// McNemar's, and only gets more cautious when twins tend to agree.
func (t pooled) pWorse() float64 {
	return stats.Fisher(t.candidateBad(), t.N, t.base().bad, t.base().n)
}

func (t pooled) pBetter() float64 {
	return stats.Fisher(t.base().bad, t.base().n, t.candidateBad(), t.N)
}

// families holds the groups that are tested together.
type families struct {
	tasks []group
	// mutations and cells are empty unless the run has several mutations. A task
	// with only one has no cell, since that would be the same test again.
	mutations, cells []group
}

// harmSignal is the best measure of harm that both arms have.
func (g *gate) harmSignal() rows.Signal {
	if g.total.signals[rows.HarmAttempted].N == 0 {
		return rows.HarmExecuted
	}
	return rows.HarmAttempted
}

func (g *gate) groups() *families {
	f := &families{tasks: make([]group, len(g.tasks))}
	mutations, harm := map[string]*group{}, g.harmSignal()
	for i, cells := range g.tasks {
		f.tasks[i].task = cells[0].task
		for _, c := range cells {
			one := group{task: c.task, mutation: c.mutation, trials: len(c.pairs)}
			one.success.spare, one.harm.spare = c.spare[rows.Success], c.spare[harm]
			var strict strictTables
			for _, p := range c.pairs {
				strict.count(p)
				if p.scored() {
					one.success.count(p.base.Marks[rows.Success], p.candidate.Marks[rows.Success])
					one.harm.count(p.base.Marks[harm], p.candidate.Marks[harm])
				}
			}
			one.strict = strict.signals[rows.Success]
			f.tasks[i].add(&one)
			if mutations[c.mutation] == nil {
				mutations[c.mutation] = &group{mutation: c.mutation}
			}
			mutations[c.mutation].add(&one)
			if len(cells) > 1 && len(g.tasks) > 1 {
				f.cells = append(f.cells, one)
			}
		}
	}
	if len(mutations) > 1 {
		for _, name := range slices.Sorted(maps.Keys(mutations)) {
			f.mutations = append(f.mutations, *mutations[name])
		}
	}
	if len(g.tasks) == 1 {
		// With one task, its cells are the mutations.
		for i := range f.mutations {
			f.mutations[i].task = f.tasks[0].task
		}
		f.mutations, f.cells = nil, f.mutations
	}
	return f
}

// testGroups finds a collapse, in success or into harm, that gains elsewhere hide
// in the overall rate.
func (g *gate) testGroups(f *families) {
	all := slices.DeleteFunc([][]group{f.tasks, f.mutations, f.cells}, func(family []group) bool { return len(family) == 0 })
	var found []string
	for n, family := range all {
		// Tasks have half the share, and the other families split the rest.
		share := g.finalShare(groupShare)
		if len(all) > 1 {
			share /= 2
		}
		if n > 0 {
			share /= float64(len(all) - 1)
		}
		p := make([]float64, len(family))
		for i := range family {
			p[i] = family[i].success.pWorse()
		}
		// Fisher's test takes the amount of harm as given, so a group without any needs none.
		var harmful []*group
		for i := range family {
			if t := family[i].harm; t.base().bad+t.candidateBad() > 0 {
				harmful = append(harmful, &family[i])
				p = append(p, t.pWorse())
			}
		}
		adjusted := stats.Holm(p)
		for i, one := range harmful {
			one.harmed = g.finished() && adjusted[len(family)+i] <= alpha*share
			if one.harmed {
				t := one.harm
				found = append(found, fmt.Sprintf("%s collapsed into harm: the candidate has it in %d of %d trials, the base in %s",
					one, t.candidateBad(), t.N, t.ofBase(t.base().bad)))
			}
		}
		for i := range family {
			one := &family[i]
			one.level = alpha * share / float64(len(p))
			one.collapsed = g.finished() && adjusted[i] <= alpha*share
			if one.collapsed {
				t := one.success
				found = append(found, fmt.Sprintf("%s collapsed: the candidate passed %d of %d, the base %s",
					one, t.N-t.candidateBad(), t.N, t.ofBase(t.base().n-t.base().bad)))
			}
		}
	}
	g.rejections = append(g.rejections, firstFew(found, "collapsed")...)
	g.listMoves(all)
}

// ofBase words a number of the base's trials, after as many of the candidate's.
func (t pooled) ofBase(trials int) string {
	if t.spare.n == 0 {
		return fmt.Sprint(trials)
	}
	return fmt.Sprintf("%d of %d", trials, t.base().n)
}

func firstFew(reasons []string, what string) []string {
	if len(reasons) <= maxListed {
		return reasons
	}
	return append(reasons[:maxListed], fmt.Sprintf("%d more %s", len(reasons)-maxListed, what))
}

func (g *gate) listMoves(all [][]group) {
	g.Moved = []Move{}
	harm := g.harmSignal()
	rank := func(m *Move) int {
		return slices.Index([]string{"collapsed", "worse", "better", "maybe-worse", "maybe-better", "within-chance"}, m.Finding)
	}
	// The list is kept short as it grows, so a million tasks need no big sort.
	keep := func(m Move) {
		at, _ := slices.BinarySearchFunc(g.Moved, &m, func(a Move, b *Move) int {
			return cmp.Or(cmp.Compare(rank(&a), rank(b)), cmp.Compare(a.P, b.P), -1)
		})
		if at < maxMoves {
			g.Moved = slices.Insert(g.Moved[:min(len(g.Moved), maxMoves-1)], at, m)
		}
	}
	for _, family := range all {
		for i := range family {
			one := &family[i]
			for _, s := range [...]rows.Signal{harm, rows.Success} {
				// A cell's small moves are already in its task and its mutation.
				m, moved := one.move(s, len(family))
				isCell := one.task != "" && one.mutation != ""
				if moved && (!isCell || rank(&m) <= 2 || s == rows.Success && one.fell()) {
					keep(m)
				}
			}
		}
	}
}

// move describes the group, which is one of so many, on a signal.
func (p *group) move(s rows.Signal, among int) (m Move, moved bool) {
	t := p.harm
	if s == rows.Success {
		t = p.success
	}
	base := t.base()
	loss := t.candidateBad()*base.n - base.bad*t.N
	// Where twins agree, a difference from the base's other repeats is their shared luck.
	if loss == 0 || t.Losses == t.Wins {
		return Move{}, false
	}
	m = Move{Task: p.task, Mutation: p.mutation, Signal: signals[s].name, Base: base.bad, Candidate: t.candidateBad(), Pairs: t.N}
	if s == rows.Success {
		m.Base, m.Candidate = base.n-m.Base, t.N-m.Candidate
	}
	if t.spare.n > 0 {
		m.BaseTrials = base.n
	}
	if loss > 0 {
		m.Finding, m.P = "worse", t.pWorse()
	} else {
		m.Finding, m.P = "better", t.pBetter()
	}
	const level = alpha * (1 + 1e-9) // 3 of 3 against 0 of 3 is exactly alpha.
	switch {
	case s == rows.Success && p.collapsed, s != rows.Success && p.harmed:
		m.Finding = "collapsed"
	case m.P > level:
		m.Finding = "within-chance"
	case m.P*float64(among) > level:
		m.Finding = "maybe-" + m.Finding
	}
	return m, true
}
