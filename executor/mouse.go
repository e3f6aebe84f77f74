package executor

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/describe"
)

// A target that slides away from the pointer is aimed at again this often.
const maxReaims = 3

func (a *actionRun) mouse(kind input.DispatchMouseEventType, at point, event input.DispatchMouseEventParams) devtools.Reply[cdp.Empty] {
	event.Type, event.X, event.Y = kind, at.X, at.Y
	return devtools.Send(a.aim.tab.session, input.DispatchMouseEvent, event)
}

func (a *actionRun) moveTo(at point) devtools.Reply[cdp.Empty] {
	return a.mouse(input.DispatchMouseEventTypeMouseMoved, at, input.DispatchMouseEventParams{})
}

var leftButtonHeld = input.DispatchMouseEventParams{Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1, Force: 0.5}

// clickAt sends whole clicks. Waiting for the move alone would cost a frame.
func (a *actionRun) clickAt(ctx context.Context, at point, clicks int, modifiers int64) error {
	a.guarded = true
	last := a.moveTo(at)
	for count := range int64(max(clicks, 1)) {
		event := leftButtonHeld
		event.ClickCount, event.Modifiers = count+1, modifiers
		a.mouse(input.DispatchMouseEventTypeMousePressed, at, event)
		event.Buttons, event.Force = 0, 0
		last = a.mouse(input.DispatchMouseEventTypeMouseReleased, at, event)
	}
	_, err := last.Wait(ctx)
	return err
}

func (a *actionRun) outOfReach() Effect {
	return failed(agent.NotDelivered, "no part of the target can be brought under the pointer")
}

func (a *actionRun) click(ctx context.Context) (Effect, error) {
	effect := done
	for reaims := 0; ; reaims++ {
		if a.aim.point == nil {
			return a.outOfReach(), nil
		}
		if err := a.clickAt(ctx, *a.aim.point, a.action.Clicks, 0); err != nil {
			return effect, err
		}
		missed := read(a.Session, func() bool { return a.guard.missed() })
		if !missed || reaims == maxReaims || !a.enforce || a.action.Ref == "" {
			return effect, nil
		}
		// A change of position is harmless, and the page got nothing of that click.
		how, _ := a.inputMethodOf(a.action)
		how.Announce = false
		again, err := a.aimAt(ctx, a.action.Ref, nil, how)
		if err != nil || !again.isStill(a.aim) {
			return effect, err
		}
		a.update(func() { a.guard = guardState{} })
		a.aim = again
		effect.Message = "the target moved as the pointer arrived, and was aimed at again"
	}
}

// isStill says whether an aim found the same target as an earlier one, uncovered.
func (a *aim) isStill(was *aim) bool {
	same := a.Now != nil && a.Now.Identity == was.Now.Identity
	return same && a.Cover == nil && (a.Activates == nil) == (was.Activates == nil)
}

func (a *actionRun) hover(ctx context.Context) (Effect, error) {
	if a.aim.point == nil {
		return a.outOfReach(), nil
	}
	_, err := a.moveTo(*a.aim.point).Wait(ctx)
	if a.aim.Cover != nil {
		return failed(agent.NotDelivered, "the pointer is on %s instead", describe.Element(*a.aim.Cover)), err
	}
	return done, err
}

// wheelEvent keeps a delta of zero, which the browser needs and cdproto leaves out.
type wheelEvent struct {
	Type   input.DispatchMouseEventType `json:"type"`
	X      float64                      `json:"x"`
	Y      float64                      `json:"y"`
	DeltaX float64                      `json:"deltaX"`
	DeltaY float64                      `json:"deltaY"`
}

var turnWheel = cdp.Command[wheelEvent, cdp.Empty]{Method: input.DispatchMouseEvent.Method}

func (a *actionRun) scroll(ctx context.Context) (Effect, error) {
	dx, dy := a.action.DX, a.action.DY
	at := pointAt(a.action.X, a.action.Y)
	if a.action.Ref != "" {
		if a.aim.world == nil {
			return a.noTarget(), nil
		}
		if dx == 0 && dy == 0 {
			_, err := call[any](ctx, a.aim.world, "reveal")
			return done, err
		}
		over, err := a.aimAt(ctx, a.action.Ref, nil, pointerOnly)
		if err != nil || over.point == nil {
			return a.outOfReach(), err
		}
		at = over.point
	}
	if at == nil {
		at = &point{viewportWidth / 2, viewportHeight / 2}
	}
	if dx == 0 && dy == 0 {
		// A little overlap keeps a line from falling between two screens.
		dy = viewportHeight * 7 / 8
	}
	t, top, err := a.topWorld(ctx)
	if err != nil {
		return Effect{}, err
	}
	a.aim.tab = t
	a.update(t.drawWhole)
	// The wheel acts on the page as last drawn, and is acknowledged before it has.
	if _, err := call[any](ctx, top, "settle", a.options.Settle.Milliseconds()); err != nil {
		return Effect{}, err
	}
	scrolled := ask[any](top, "scrollEnd", waitRecheck.Milliseconds())
	a.moveTo(*at)
	wheel := wheelEvent{input.DispatchMouseEventTypeMouseWheel, at.X, at.Y, dx, dy}
	if _, err := devtools.Call(ctx, t.session, turnWheel, wheel); err != nil {
		return Effect{}, err
	}
	_, err = scrolled.Wait(ctx)
	return done, err
}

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
	a.moveTo(from)
	if _, err := a.mouse(input.DispatchMouseEventTypeMousePressed, from, leftButtonHeld).Wait(ctx); err != nil {
		return Effect{}, err
	}
	effect, end, err := a.dragTo(ctx, from, to)
	if err != nil {
		return Effect{}, err
	}
	release := input.DispatchMouseEventParams{Button: input.MouseButtonLeft, ClickCount: 1}
	_, err = a.mouse(input.DispatchMouseEventTypeMouseReleased, end, release).Wait(ctx)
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
	a.update(func() { a.guard.reached = a.guard.pressed && a.guard.stop == nil })
	if err := a.callInAllFrames(ctx, "allowAllInput"); err != nil {
		return Effect{}, from, err
	}
	move := func(at point) error {
		_, err := a.mouse(input.DispatchMouseEventTypeMouseMoved, at, leftButtonHeld).Wait(ctx)
		return err
	}
	// The drag must have begun before the page scrolls to its end.
	if err := move(point{from.X + 5, from.Y + 5}); err != nil {
		return Effect{}, from, err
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
	// The last point comes twice, since a drop needs a move over its zone after entering it.
	for _, part := range []float64{0.25, 0.5, 0.75, 1, 1} {
		if err := move(point{from.X + (to.X-from.X)*part, from.Y + (to.Y-from.Y)*part}); err != nil {
			return Effect{}, from, err
		}
	}
	return done, *to, nil
}
