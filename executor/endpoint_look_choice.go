package executor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

const (
	// No model decides on a look in less time than this.
	minDecisionTime = 500 * time.Millisecond
	// The commands of one look follow each other within this time.
	maxLookTime = 2 * time.Second
	// The actions of one decision follow each other within this time.
	maxBatchTime = 5 * time.Second
	// A page's reaction to an action may take this long to show.
	maxReactionTime = 2 * time.Second
	// A client that has left more screenshots unused than this takes them in the background.
	maxUnusedScreenshots = 2
)

// Comparison says what the target of a client's action is compared with.
type Comparison struct {
	Check trial.IdentityCheck
	// Page is what the client saw, if the target has changed since.
	Page *agent.Observation
}

// isHasty says whether the action came too soon after the look for a model to have decided on it.
func (e *Endpoint) isHasty(l *look) bool {
	taken := l.changes.later.at.Sub(l.answered)
	// The time for which forge held the client's lookup of its target is not the client's.
	for _, other := range e.looks {
		if other.kind == locatorLook && other.made.After(l.answered) && other.answered.Before(l.changes.later.at) {
			taken -= other.answered.Sub(other.made)
		}
	}
	return taken < minDecisionTime
}

// mayBeDecisive says whether a model had time to decide on the look, and its actions may still be under way.
func (e *Endpoint) mayBeDecisive(l *look) bool {
	return l.kind != locatorLook && !e.isHasty(l) && time.Since(l.changes.later.at) < maxBatchTime
}

// decisiveLook returns the look of the wanted kinds that the acting client decided on, or nil.
// A look at a document that the client has since left is none. The caller holds the session's lock.
func (e *Endpoint) decisiveLook(d *clientAction, wanted func(lookKind) bool) *look {
	holdsTarget := func(s *snapshot) bool { return s.world == d.node.world }
	looks := slices.DeleteFunc(slices.Clone(e.looks), func(l *look) bool {
		return !wanted(l.kind) || l.changes.later.document(holdsTarget) == nil
	})
	looks = preferring(looks, func(l *look) bool { return l.client == e.acting.Client })
	looks = preferring(looks, func(l *look) bool { return !l.kind.isIncidental() })
	if len(looks) == 0 {
		return nil
	}
	last := looks[len(looks)-1]
	if last.kind == locatorLook || !e.isHasty(last) {
		return last
	}
	// A framework may look on its way to the action. A look for the model would have replaced
	// the earlier ones, of whichever kind.
	for _, l := range slices.Backward(looks) {
		if e.mayBeDecisive(l) {
			return l
		}
	}
	return last
}

// preferring keeps only the looks that pass a test, if any do.
func preferring(looks []*look, test func(*look) bool) []*look {
	if !slices.ContainsFunc(looks, test) {
		return looks
	}
	return slices.DeleteFunc(looks, func(l *look) bool { return !test(l) })
}

// compareWithLook makes what the client saw at its last look the Seen of an action's target, if
// the page has changed it since. The validator decides, as for any agent. The caller holds
// the session's lock.
func (e *Endpoint) compareWithLook(t *tab, d *clientAction) {
	if d.comparison.Check == "" && d.node.world != nil {
		// No command announced this action, so there is no telling what else the client has changed.
		e.forgetLooks(func(l *look) bool { return l.changes == nil })
		d.comparison.Check = trial.ComparedAtPointer
		l, seen := e.findMeant(t, d)
		if seen != nil {
			e.retarget(d, l, seen)
		}
		// A locator's own lookup, made just now, adds nothing to the check at the pointer.
		if l != nil && (seen != nil || l.kind != locatorLook || !e.isHasty(l)) {
			d.comparison.Check = trial.ComparedWithLook
		}
		if d.target.Now == nil {
			d.target.Cover = nil
		}
	}
	if d.comparison.Page == nil {
		e.actions++
		e.acted = time.Now()
	}
	if e.hooks.Compare != nil {
		e.hooks.Compare(d.comparison)
	}
}

// findMeant returns the look that an action was decided on, if any, and the control that
// it was meant for, if that is not what it reaches.
func (e *Endpoint) findMeant(t *tab, d *clientAction) (*look, *shownControl) {
	if e.acting == nil {
		return nil, nil
	}
	var place *look
	// A script names its node, unless it starts from a point.
	if !isScript(e.acting) || asksAboutPoint(e.acting) {
		place = e.decisiveLook(d, lookKind.showsPlaces)
	}
	if place != nil {
		if seen := e.meantByPlace(place, d); seen != nil {
			return place, seen
		}
	}
	// A background screenshot may come between a node's lookup and its click.
	justLocated := slices.ContainsFunc(e.looks, func(l *look) bool {
		return l.tab == t && l.kind == locatorLook && l.changes.actions == e.actions && e.isHasty(l)
	})
	if place != nil && place.kind != locatorLook && !justLocated {
		return place, nil
	}
	nodes := e.decisiveLook(d, lookKind.showsNodes)
	if nodes == nil {
		return place, nil
	}
	// A snapshot for the model would have come with a new screenshot, if the one before did.
	picture := e.decisiveLook(d, func(k lookKind) bool { return k == screenshotLook })
	if e.isHasty(nodes) && picture != nil && picture.withNodes && e.mayBeDecisive(picture) {
		nodes = picture
	}
	return nodes, e.meantByNode(nodes, d)
}

// meantByPlace is for an action that goes to a point or to the focus.
func (e *Endpoint) meantByPlace(l *look, d *clientAction) *shownControl {
	c := l.changes
	// A screenshot in the background may catch the page in the middle of its reaction to an action.
	if e.unusedScreenshots > maxUnusedScreenshots && l.answered.After(e.acted) && time.Since(e.acted) < maxReactionTime {
		return nil
	}
	hit := c.later.byNode[d.node]
	// What is not in the later view came through the client's own doing, and so may the lack of a control.
	if hit == nil && (d.target.Now != nil || c.actions != e.actions) {
		return nil
	}
	var displaced *shownControl
	if p, ok := e.pointOf(d, c.later); ok {
		displaced = l.meantAt(p, hit)
	} else if isScript(e.acting) && hit != nil {
		displaced = l.meantAt(hit.middle(), hit)
	} else if d.action.Kind != agent.Click {
		displaced = l.meantByKeys(hit)
		// No text is meant for a button, which may well have opened the field that now has the focus.
		displaced = onlyIf(displaced != nil && (displaced.Editable || d.action.Kind != agent.Type), displaced)
	}
	return cmp.Or(displaced, l.alteredFrom(hit))
}

// meantByNode is for an action whose client has looked up a node.
func (e *Endpoint) meantByNode(l *look, d *clientAction) *shownControl {
	hit := l.changes.later.byNode[d.node]
	if p, ok := e.pointOf(d, l.changes.later); ok && (hit != nil || d.target.Now == nil) {
		if covered := l.coveredAt(p); covered != nil && l.changes.became[covered] != hit {
			return covered
		}
	}
	seen := l.alteredFrom(hit)
	askedFor := func(c *shownControl) bool { return strings.Contains(strings.ToLower(c.Name), e.askedFor) }
	// A locator that asks for a control by its new name does not go by the look.
	return onlyIf(seen != nil && (e.askedByRef || askedFor(seen) || !askedFor(hit)), seen)
}

// pointOf returns where in the top document an action's pointer goes.
func (e *Endpoint) pointOf(d *clientAction, v *view) (p point, ok bool) {
	document := v.document(func(s *snapshot) bool { return s.frame == e.actingIn })
	if d.target.Point == nil || document == nil {
		return p, false
	}
	placed := document.place.around(placement{X: d.target.Point[0], Y: d.target.Point[1]})
	return point{placed.X, placed.Y}, true
}

// retarget makes an action one on the control that it was meant for.
func (e *Endpoint) retarget(d *clientAction, l *look, seen *shownControl) {
	target := &d.target
	target.Seen = seen.element()
	// If the control is still on the page, what gets the pointer in its place is a cover.
	if now := l.changes.became[seen]; now != nil && now.node != d.node && d.action.Kind == agent.Click {
		if target.Now != nil {
			target.Cover = &target.Now.Identity
		}
		target.Now, target.Activates, target.Missing = now.element(), nil, nil
		if !l.changes.altered[now] {
			target.Now.Identity = seen.Identity
		}
	}
	ref := cmp.Or(e.refs[seen.node], "n"+strconv.Itoa(seen.ID))
	target.Seen.Ref = ref
	if target.Now != nil {
		target.Now.Ref = ref
	}
	if d.action.Ref != "" || d.action.Kind == agent.Click {
		d.action.Ref, d.action.X, d.action.Y = ref, nil, nil
	}
	d.comparison.Page = l.changes.page
}
