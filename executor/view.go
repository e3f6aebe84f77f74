package executor

import (
	"slices"
	"time"

	"github.com/forge/forge/agent"
)

// view is a tab's controls at one moment, such as when a CDP client took a screenshot.
type view struct {
	documents snapshots
	// at is when the tab began to be read.
	at time.Time

	// controls and byNode are made on first use, since most views are replaced unused.
	controls []*shownControl
	byNode   map[nodeKey]*shownControl
	// changes is nil until the client's next action. It is set under the session's lock.
	changes *viewChanges
}

// shownControl is a control in a view. box is its place in the top document.
type shownControl struct {
	*control
	node nodeKey
	box  agent.Box
}

func (v *view) index() {
	v.byNode = map[nodeKey]*shownControl{}
	for _, document := range v.documents {
		for _, found := range document.Elements {
			c := &shownControl{found, nodeKey{document.world, found.ID}, document.place.box(found.Box)}
			v.controls = append(v.controls, c)
			v.byNode[c.node] = c
		}
	}
}

// sameAs relies on an unchanged control being shared by the snapshots of its document.
func (v *view) sameAs(other *view) bool {
	return slices.EqualFunc(v.documents, other.documents, func(a, b *snapshot) bool {
		return a.world == b.world && a.place == b.place && slices.Equal(a.Elements, b.Elements)
	})
}

// document returns the first of the view's documents that passes a test, or nil.
func (v *view) document(test func(*snapshot) bool) *snapshot {
	if i := slices.IndexFunc(v.documents, test); i >= 0 {
		return v.documents[i]
	}
	return nil
}

// controlAt returns the smallest control at a point that nothing covers.
func (v *view) controlAt(p point) (best *shownControl) {
	for _, c := range v.controls {
		if c.showsAt(p) && (best == nil || area(c.box) <= area(best.box)) {
			best = c
		}
	}
	return best
}

// focused returns the control with the focus. An inner frame's comes last.
func (v *view) focused() *shownControl {
	for _, c := range slices.Backward(v.controls) {
		if c.Focused {
			return c
		}
	}
	return nil
}

func (c *shownControl) showsAt(p point) bool { return c != nil && !c.Covered && p.in(c.box) }

func (c *shownControl) middle() point {
	return point{c.box.X + c.box.Width/2, c.box.Y + c.box.Height/2}
}

// element returns a copy, with its place in the top document.
func (c *shownControl) element() *agent.Element {
	element := c.Element
	element.Box = c.box
	return &element
}
