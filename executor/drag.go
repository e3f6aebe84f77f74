package executor

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
)

// drag serves both pages that follow the pointer and those that use the
// browser's own drag and drop, which starts by itself from the same input.
func (a *actionRun) drag(ctx context.Context) (Effect, error) {
	if a.aim.point == nil {
		return a.outOfReach(), nil
	}
	from, to := *a.aim.point, pointAt(a.action.ToX, a.action.ToY)
	if to == nil && a.history.seen[a.action.To] == nil {
		return failed(agent.UnknownRef, "a drag ends at a known ref in \"to\", or at \"to_x\" and \"to_y\""), nil
	}
	a.guarded = true
	a.update(a.aim.tab.drawWhole)
	a.held.button = nil
	a.moveTo(from)
	a.held.button = &heldButton{aim: *a.aim, button: agent.Left}
	defer func() { a.held.button = nil }()
	if _, err := a.mouse(input.DispatchMouseEventTypeMousePressed, from, buttonEvent(agent.Left, 1)).Wait(ctx); err != nil {
		return Effect{}, err
	}
	effect, end, err := a.dragTo(ctx, from, to)
	if err != nil {
		return Effect{}, err
	}
	_, err = a.mouse(input.DispatchMouseEventTypeMouseReleased, end, buttonEvent(agent.Left, 1)).Wait(ctx)
	if err == nil {
		err = a.callInAllFrames(ctx, "disarm")
	}
	return effect, err
}

// dragTo moves the held pointer to the end of a drag, and says where to let go.
func (a *actionRun) dragTo(ctx context.Context, from point, to *point) (Effect, point, error) {
	// This round trip also brings in what the guard said of the press.
	if _, err := call[any](ctx, a.aim.world, "value"); err != nil {
		return Effect{}, from, err
	}
	if a.enforce && a.guardObjected() {
		return done, from, nil
	}
	// A page that drags by pointer events cancels the press, so no mousedown follows it.
	a.acceptPress()
	if err := a.callInAllFrames(ctx, "allowAllInput"); err != nil {
		return Effect{}, from, err
	}
	move := func(at point) error {
		_, err := a.moveTo(at).Wait(ctx)
		return err
	}
	way := a.action.Path
	if len(way) == 0 && a.action.To != "" {
		// The drag must have begun before the page scrolls to its end.
		way = [][2]float64{{from.X + 5, from.Y + 5}}
	}
	for _, p := range way {
		if err := move(point{p[0], p[1]}); err != nil {
			return Effect{}, from, err
		}
	}
	if a.action.To != "" {
		drop, err := a.aimAt(ctx, a.action.To, nil, pointerOnly)
		if err != nil {
			return Effect{}, from, err
		}
		if drop.point == nil || drop.Now.Role != drop.Seen.Role || (a.enforce && drop.Now.Name != drop.Seen.Name) {
			return failed(agent.NotDelivered, "the place to drop on changed or left the page"), from, move(from)
		}
		to = drop.point
	}
	return done, *to, a.glideTo(ctx, *to)
}

// glideTo moves the pointer to a point, by way of some others if a button is held.
func (a *actionRun) glideTo(ctx context.Context, to point) error {
	from, parts := a.held.pointer, []float64{1}
	if a.held.button != nil {
		// The last point comes twice, since a drop needs a move over its zone after entering it.
		parts = []float64{0.25, 0.5, 0.75, 1, 1}
	}
	for _, part := range parts {
		if _, err := a.moveTo(point{from.X + (to.X-from.X)*part, from.Y + (to.Y-from.Y)*part}).Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
