package executor

import (
	"math"
	"slices"
	"time"

	"github.com/forge/forge/agent"
)

// maxSuccessorSearches bounds the gone controls whose successor is sought by place or name.
const maxSuccessorSearches = 500

// viewChanges is what a page changed by itself between a view and the client's next action.
// What changes after that may be the action's doing, and is never held against the view.
type viewChanges struct {
	// later is the tab just before that action.
	later *view
	// became maps the view's controls to the same node in later, or to what was
	// rendered in its place. was is the reverse.
	became, was map[*shownControl]*shownControl
	// altered holds the controls of later whose identity has changed, clocks aside.
	altered map[*shownControl]bool
	// page is the view as an observation, if anything changed.
	page *agent.Observation
	// actions is the endpoint's count of actions at the time.
	actions int
}

// compare matches the controls of a view with those of a later one. Clocks still count as changes.
func (v *view) compare(later *view) *viewChanges {
	v.index()
	c := &viewChanges{
		later: later, altered: map[*shownControl]bool{},
		became: map[*shownControl]*shownControl{}, was: map[*shownControl]*shownControl{},
	}
	// A control that was on the page beside another is no successor to it, however alike.
	var fresh, gone []*shownControl
	twins := map[agent.Identity][]*shownControl{}
	for _, now := range later.controls {
		if seen := v.byNode[now.node]; seen != nil {
			c.match(seen, now)
		} else {
			fresh = append(fresh, now)
			twins[now.Identity] = append(twins[now.Identity], now)
		}
	}
	for _, seen := range v.controls {
		if c.became[seen] != nil {
			continue
		}
		if same := twins[seen.Identity]; len(same) > 0 {
			c.match(seen, same[0])
			twins[seen.Identity] = same[1:]
		} else if len(gone) < maxSuccessorSearches {
			gone = append(gone, seen)
		}
	}
	for _, seen := range gone {
		c.matchSuccessor(seen, fresh)
	}
	return c
}

func (c *viewChanges) match(seen, now *shownControl) {
	c.became[seen], c.was[now] = now, seen
	if seen.Identity != now.Identity {
		c.altered[now] = true
	}
}

// matchSuccessor matches a control that has gone with the only new one of its name, or
// else with a new one of its kind in its place.
func (c *viewChanges) matchSuccessor(seen *shownControl, fresh []*shownControl) {
	var named []*shownControl
	var inPlace *shownControl
	for _, now := range fresh {
		if now.Tag != seen.Tag || c.was[now] != nil {
			continue
		}
		if now.Name == seen.Name {
			named = append(named, now)
		}
		if seen.middle().in(now.box) {
			inPlace = now
		}
	}
	if len(named) == 1 {
		c.match(seen, named[0])
	} else if inPlace != nil {
		c.match(seen, inPlace)
	}
}

// clockQuestion is the ClockQuestion of js/external/look.js.
type clockQuestion struct {
	ID   int            `json:"id"`
	Seen agent.Identity `json:"seen"`
}

// askAboutClocks asks each document which of its altered controls differ by clocks
// alone.
func (v *view) askAboutClocks(c *viewChanges) (asked []clockAnswer) {
	byWorld := map[*world][]*shownControl{}
	for _, now := range c.later.controls {
		if c.altered[now] {
			byWorld[now.node.world] = append(byWorld[now.node.world], now)
		}
	}
	for w, controls := range byWorld {
		var questions []clockQuestion
		for _, now := range controls {
			questions = append(questions, clockQuestion{now.ID, c.was[now].Identity})
		}
		reply := ask[[]bool](w, "differByClocks", questions, time.Since(v.at).Seconds())
		asked = append(asked, clockAnswer{reply, controls, c})
	}
	return asked
}

// clockAnswer will say, for each of the controls, whether it differs by clocks alone.
type clockAnswer struct {
	answer[[]bool]
	controls []*shownControl
	changes  *viewChanges
}

// meantAt returns the control that a click at a point was meant for, if the page has since
// put something else there. hit is what the click reaches, and nil if that is no control.
func (v *view) meantAt(p point, hit *shownControl) *shownControl {
	c := v.changes
	// Controls can overlap, and a view knows only of the covers over their middles.
	if seen := c.was[hit]; seen != nil && p.in(seen.box) && (!seen.Covered || hit.Covered) {
		return nil
	}
	seen := v.controlAt(p)
	if seen == nil {
		return nil
	}
	left := !c.became[seen].showsAt(p)
	if hit == nil {
		return onlyIf(left, seen)
	}
	before := c.was[hit]
	arrived := before == nil || !p.in(before.box)
	alike := before != nil && before.Identity == seen.Identity && !c.altered[hit]
	// A hit that was not yet showing there was brought there by the client's own action, unless
	// it is new: a modal takes the clicks on its backdrop, outside its box.
	showing := hit.showsAt(p) || left && arrived && (before == nil || p.in(hit.box))
	return onlyIf(showing && (left || arrived) && !alike, seen)
}

// coveredAt returns the control whose middle is at a point, and that has been covered since
// the view. A client that looked up its place will click the cover.
func (v *view) coveredAt(p point) *shownControl {
	i := slices.IndexFunc(v.controls, func(seen *shownControl) bool {
		now := v.changes.became[seen]
		if now == nil || seen.Covered || !now.Covered {
			return false
		}
		middle := now.middle()
		return math.Hypot(middle.X-p.X, middle.Y-p.Y) <= 2
	})
	if i < 0 {
		return nil
	}
	return v.controls[i]
}

// meantByKeys returns the control that had the focus, if the page has since moved it to hit.
func (v *view) meantByKeys(hit *shownControl) *shownControl {
	seen := v.focused()
	return onlyIf(seen != nil && hit != nil && hit.Focused && v.changes.became[seen] != hit, seen)
}

// alteredFrom returns what hit was in the view, if its identity has changed.
func (v *view) alteredFrom(hit *shownControl) *shownControl {
	return onlyIf(v.changes.altered[hit], v.changes.was[hit])
}

func onlyIf(condition bool, c *shownControl) *shownControl {
	if condition {
		return c
	}
	return nil
}
