package history

import (
	"cmp"
	"slices"
	"time"
)

// Started is when the entry's run began. A verdict on it may come much later, so the
// entry's own time serves only for results that have no run's name.
func (e Entry) Started() time.Time {
	const layout = "20060102-150405" // how plan.NewName begins
	started, err := time.Parse(layout, e.Run[:min(len(e.Run), len(layout))])
	if err != nil {
		return e.Time
	}
	return started
}

// Trend has one entry for each run that can be compared with like, in the order in which
// the runs began. It is the run's first, with the run's latest verdict.
func Trend(entries []Entry, like Entry) []Entry {
	var runs []Entry
	places := map[string]int{}
	for _, e := range entries {
		if e.Success == nil || e.Suite != like.Suite || !e.Rules.Same(like.Rules) {
			continue
		}
		id := cmp.Or(e.Run, e.Seal)
		if place, seen := places[id]; !seen {
			// A base that began in the same second stays ahead, should it get an entry later.
			if base := e.Base; base != nil && base.Run != "" && base.Run != id {
				if _, seen := places[base.Run]; !seen {
					places[base.Run] = len(runs)
					runs = append(runs, Entry{})
				}
			}
			places[id] = len(runs)
			runs = append(runs, e)
		} else if e.Trials > runs[place].Trials { // it was resumed, or its place was kept
			runs[place] = e
		} else if e.Kind == Verdict {
			runs[place].Verdict = e.Verdict
		}
	}
	runs = slices.DeleteFunc(runs, func(e Entry) bool { return e.Success == nil })
	slices.SortStableFunc(runs, func(a, b Entry) int { return a.Started().Compare(b.Started()) })
	return runs
}
