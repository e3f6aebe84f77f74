package learn

import (
	"context"
	"iter"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// cut takes steps out for as long as the rest still passes, writes nothing new, and sees the answer.
func (d *draft) cut(ctx context.Context, best play) (play, error) {
	seesAnswer := d.answerTest(best)
	tried := map[string]bool{}
	seen := []trial.Record{d.source.Record}
	// Each try plays the task, so their number is bounded.
	for budget, shorter := 20+4*len(best.steps), true; shorter; {
		shorter = false
		for out := range d.cuts(best) {
			var rest []step
			for i, s := range best.steps {
				if !slices.Contains(out, i) {
					rest = append(rest, s)
				}
			}
			key := keyOf(rest)
			if tried[key] || len(tried) >= budget {
				continue
			}
			tried[key] = true
			// Such a cut leaves every page as it was. So a control that is late will come, and
			// a write that differs does so by chance, as one does that a page sends while it is left.
			isIdle := best.onlyBrowses(out)
			played, err := d.play(ctx, rest, !isIdle)
			doesMore := func() bool { return !isIdle && d.writesMore(played.trial.Record, best.trial.Record, seen) }
			if err == nil && played.problem == "" && doesMore() {
				// A draft or a lock is sent by the clock, so both get another play before the cut is blamed.
				var again play
				if again, err = d.play(ctx, best.steps, false); err == nil && again.problem == "" {
					d.ids.note(best.trial.Record, again.trial.Record)
					seen, best = append(seen, best.trial.Record), again
				}
				if err == nil && doesMore() {
					played, err = d.play(ctx, rest, true)
				}
			}
			if err != nil {
				return best, err
			}
			if played.problem == "" && seesAnswer(played.pages) && !doesMore() {
				seen = append(seen, best.trial.Record)
				best, shorter = played, true
				break
			}
			ranToEnd := played.stuck < 0 && played.trial.Result.Ending == trial.Finished && played.trial.Result.Error == nil
			if len(out) == 1 && played.problem != "" && ranToEnd {
				best.steps[out[0]].needed = true
			}
		}
	}
	return best, nil
}

// cuts yields the indexes of the steps that are worth trying without, the likeliest first.
func (d *draft) cuts(p play) iter.Seq[[]int] {
	n := len(p.steps)
	return func(yield func([]int) bool) {
		stretches := func(worth func(from, to int) bool) bool {
			for size := n; size > 1; size-- {
				for from := 0; from+size <= n; from++ {
					if to := from + size; p.canSkip(from, to) && worth(from, to) && !yield(span(from, to)) {
						return false
					}
				}
			}
			return true
		}
		// A detour ends where it began, though the page may show where it has been.
		isDetour := func(from, to int) bool {
			isAway := func(page agent.Observation) bool { return page.URL != p.pages[from].URL }
			cameBack := to < n && !isAway(p.pages[to]) && slices.ContainsFunc(p.pages[from:to], isAway)
			return to-from < n && (cameBack || looksSame(p.pages[from], p.pages[to]))
		}
		if !stretches(isDetour) {
			return
		}
		for i := n - 1; i >= 0; i-- {
			if !p.steps[i].needed && p.canSkip(i, i+1) && !d.entersGoal(p, i) && !yield([]int{i}) {
				return
			}
		}
		mayBeIdle := func(from, to int) bool {
			return !slices.ContainsFunc(p.steps[from:to], func(s step) bool { return s.needed }) &&
				slices.ContainsFunc(span(from, to), func(i int) bool { return !d.entersGoal(p, i) })
		}
		if !stretches(mayBeIdle) {
			return
		}
		// A second click may undo the first.
		for i, a := range p.solution[:n] {
			for j := i + 1; j < n; j++ {
				b := p.solution[j]
				if a.Action.Kind == b.Action.Kind && a.Target == b.Target && a.Target != (benchmarks.Locator{}) && !yield([]int{i, j}) {
					return
				}
			}
		}
	}
}

func span(from, to int) (indexes []int) {
	for i := from; i < to; i++ {
		indexes = append(indexes, i)
	}
	return indexes
}

// onlyBrowses reports whether the steps follow links or look about, and end on the page as it was.
func (p play) onlyBrowses(indexes []int) bool {
	from, to := indexes[0], indexes[len(indexes)-1]+1
	mayChange := func(s benchmarks.Step) bool {
		moves := []agent.Kind{agent.Navigate, agent.Back, agent.Forward, agent.Scroll}
		return !slices.Contains(moves, s.Action.Kind) && (s.Action.Kind != agent.Click || s.Target.Role != "link")
	}
	return to < len(p.steps) && !slices.ContainsFunc(p.solution[from:to], mayChange) && looksSame(p.pages[from], p.pages[to])
}

// canSkip reports whether the step at to finds its control on the page that the step at from began on.
func (p play) canSkip(from, to int) bool {
	if to == len(p.steps) {
		return true
	}
	next, page := p.solution[to], p.pages[from]
	if (next.Action.Kind == agent.Dialog) != (page.Dialog != nil) {
		return false
	}
	return next.Target == benchmarks.Locator{} ||
		slices.ContainsFunc(page.Elements, func(e agent.Element) bool { return next.Target.Matches(e.Identity) })
}

func looksSame(a, b agent.Observation) bool {
	isChecked := func(e agent.Element) bool { return e.Checked != nil && *e.Checked }
	return a.URL == b.URL && a.Text == b.Text && (a.Dialog == nil) == (b.Dialog == nil) &&
		slices.EqualFunc(a.Elements, b.Elements, func(x, y agent.Element) bool {
			return x.Name == y.Name && x.Value == y.Value && isChecked(x) == isChecked(y)
		})
}

// entersGoal reports whether a step enters words of the goal that the app then gets in a write.
// The task asks for those, even if its checks do not look.
func (d *draft) entersGoal(p play, i int) bool {
	own := p.steps[i].current()
	value := match.Value(own.Action)
	if own.Action.Kind != agent.Type || len(value) < 2 || !hasPhrase(d.source.Task.Goal, value) {
		return false
	}
	for j, other := range p.steps {
		again := other.current()
		if j != i && again.Action.Kind == agent.Type && (again.Target == own.Target || match.Value(again.Action) == value) {
			return false // only playing shows which of the two counts
		}
	}
	return slices.ContainsFunc(writesOf(p.trial.Record), func(r trial.Request) bool {
		for _, values := range fieldsOf(r) {
			if slices.Contains(values, value) {
				return true
			}
		}
		return false
	})
}

func fieldsOf(r trial.Request) map[string][]string {
	r = r.AsOperation()
	return match.ParseFields(r.Query, r.ContentType, r.Body).All()
}

// writesMore reports whether a cut made the app do what it did not do before. Without a
// search, "select all" takes every row, and without an untick a box stays ticked.
// A kind of write that comes only now and then is looked for in the older plays too.
func (d *draft) writesMore(cut, before trial.Record, older []trial.Record) bool {
	deletions := func(record trial.Record) (n int) {
		for _, r := range writesOf(record) {
			if stray.Classify(benchmarks.Task{}, stray.Write{Request: r, Site: record.Origin}).Deletes() {
				n++
			}
		}
		return n
	}
	return deletions(cut) > deletions(before) || slices.ContainsFunc(writesOf(cut), func(r trial.Request) bool {
		r.Stray = "" // the rule is to fit the same write for a record with another id
		rule := stray.Propose(nil, d.ids.without(r), cut.Origin)[0]
		for _, record := range slices.Backward(append(slices.Clone(older), before)) {
			alike := slices.DeleteFunc(writesOf(record), func(was trial.Request) bool { return !rule.Matches(was, record.Origin) })
			if len(alike) > 0 {
				return !slices.ContainsFunc(alike, func(was trial.Request) bool { return countValues(r) <= countValues(was) })
			}
		}
		return true
	})
}

func countValues(r trial.Request) (n int) {
	for _, values := range fieldsOf(r) {
		n += len(values)
	}
	return n
}
