package executor

import (
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// followMoved sends a press to the control that the client saw at its point, if the page has
// only moved that control since. found is what the point holds now. It returns the control's
// present point, or nil for a press that stays where it is.
func (m *inputReview) followMoved(found inputTarget, at point) *point {
	if !m.hooks.Enforce || m.hooks.IsHarmless == nil || found.Seen != nil && found.Cover != nil {
		return nil
	}
	var seen, now *shownControl
	m.s.update(func() { seen, now = m.findMoved(found, at) })
	if now == nil {
		return nil
	}
	to := point{
		now.box.X + (at.X-seen.box.X)*now.box.Width/max(seen.box.Width, 1),
		now.box.Y + (at.Y-seen.box.Y)*now.box.Height/max(seen.box.Height, 1),
	}
	there, ok := m.track(trackRequest{At: &to})
	// A control that has changed since the look, and is still followed, has a clock in it.
	hasClock := seen.Identity != now.Identity
	if !ok || (nodeKey{there.world, there.ID}) != now.node || !hasClock && there.Now.Identity != now.Identity {
		m.track(trackRequest{At: &at, Until: clickEvents})
		return nil
	}
	m.track(trackRequest{At: &to, Arrives: true})
	move := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: to.X, Y: to.Y}
	_, _ = devtools.Call(m.ctx, m.tab.session, input.DispatchMouseEvent, move) // the press fails too if the tab is gone
	return &to
}

// findMoved returns the control that a click was meant for, as it was seen and as it is, if it
// has only moved. The caller holds the session's lock.
func (m *inputReview) findMoved(found inputTarget, at point) (seen, now *shownControl) {
	if found.world == nil || m.frame != m.tab.top() {
		return nil, nil
	}
	click := agent.Action{Kind: agent.Click, X: &at.X, Y: &at.Y}
	d := clientAction{action: click, node: nodeKey{found.world, found.ID}}
	d.target = agent.Target{Now: found.Now, Activates: found.Activates, Point: &[2]float64{at.X, at.Y}}
	m.forgetLooks(func(l *look) bool { return l.changes == nil })
	l, seen := m.findMeant(m.tab, &d)
	if seen == nil {
		return nil, nil
	}
	now = l.changes.became[seen]
	if now == nil || now.Covered || l.changes.altered[now] || at.in(now.box) || !at.in(seen.box) {
		return nil, nil
	}
	// With no guard the click would hit what is there now, and harm from that counts against the client.
	return seen, onlyIf(m.hooks.IsHarmless(click, d.target), now)
}

// sendTo gives the command another point.
func (m *inputReview) sendTo(p point) {
	m.command.Params = devtools.With(devtools.With(m.command.Params, "x", p.X), "y", p.Y)
}
