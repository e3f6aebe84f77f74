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

func (g *gesture) mouse(kind input.DispatchMouseEventType, at point, event input.DispatchMouseEventParams) devtools.Reply[cdp.Empty] {
	event.Type, event.X, event.Y = kind, at.X, at.Y
	return devtools.Send(g.aim.tab.session, input.DispatchMouseEvent, event)
}

func (g *gesture) moveTo(at point) devtools.Reply[cdp.Empty] {
	return g.mouse(input.DispatchMouseEventTypeMouseMoved, at, input.DispatchMouseEventParams{})
}

var leftButtonHeld = input.DispatchMouseEventParams{Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1, Force: 0.5}

// clickAt sends whole clicks. Waiting for the move alone would cost a frame.
func (g *gesture) clickAt(ctx context.Context, at point, clicks int, modifiers int64) error {
	g.guarded = true
	last := g.moveTo(at)
	for count := range int64(max(clicks, 1)) {
		event := leftButtonHeld
		event.ClickCount, event.Modifiers = count+1, modifiers
		g.mouse(input.DispatchMouseEventTypeMousePressed, at, event)
		event.Buttons, event.Force = 0, 0
		last = g.mouse(input.DispatchMouseEventTypeMouseReleased, at, event)
	}
	_, err := last.Wait(ctx)
	return err
}

func (g *gesture) outOfReach() Effect {
	return failed(agent.NotDelivered, "no part of the target can be brought under the pointer")
}

func (g *gesture) click(ctx context.Context) (Effect, error) {
	effect := done
	for reaims := 0; ; reaims++ {
		if g.aim.point == nil {
			return g.outOfReach(), nil
		}
		if err := g.clickAt(ctx, *g.aim.point, g.action.Clicks, 0); err != nil {
			return effect, err
		}
		if reaims == maxReaims || !g.enforce || g.action.Ref == "" || !read(g.Session, func() bool { return g.guard.missed() }) {
			return effect, nil
		}
		// A change of position is harmless, and the page got nothing of that click.
		how, _ := g.mannerOf(g.action)
		how.Announce = false
		again, err := g.aimAt(ctx, g.action.Ref, nil, how)
		if err != nil || again.Now == nil || again.Now.Identity != g.aim.Now.Identity || again.Cover != nil || (again.Activates == nil) != (g.aim.Activates == nil) {
			return effect, err
		}
		g.update(func() { g.guard = guardNews{} })
		g.aim, effect.Message = again, "the target moved as the pointer arrived, and was aimed at again"
	}
}

func (g *gesture) hover(ctx context.Context) (Effect, error) {
	if g.aim.point == nil {
		return g.outOfReach(), nil
	}
	_, err := g.moveTo(*g.aim.point).Wait(ctx)
	if g.aim.Cover != nil {
		return failed(agent.NotDelivered, "the pointer is on %s instead", describe.Element(*g.aim.Cover)), err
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

func (g *gesture) scroll(ctx context.Context) (Effect, error) {
	dx, dy := g.action.DX, g.action.DY
	at := pointAt(g.action.X, g.action.Y)
	if g.action.Ref != "" {
		if g.aim.world == nil {
			return g.noTarget(), nil
		}
		if dx == 0 && dy == 0 {
			_, err := call[any](ctx, g.aim.world, "reveal")
			return done, err
		}
		over, err := g.aimAt(ctx, g.action.Ref, nil, looking)
		if err != nil || over.point == nil {
			return g.outOfReach(), err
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
	t, top, err := g.topWorld(ctx)
	if err != nil {
		return Effect{}, err
	}
	g.aim.tab = t
	g.update(t.drawWhole)
	// The wheel acts on the page as last drawn, and is acknowledged before it has.
	if _, err := call[any](ctx, top, "settle", g.options.Settle.Milliseconds()); err != nil {
		return Effect{}, err
	}
	scrolled := ask[any](top, "scrollEnd", waitRecheck.Milliseconds())
	g.moveTo(*at)
	if _, err := devtools.Call(ctx, t.session, turnWheel, wheelEvent{input.DispatchMouseEventTypeMouseWheel, at.X, at.Y, dx, dy}); err != nil {
		return Effect{}, err
	}
	_, err = scrolled.wait(ctx)
	return done, err
}

// drag serves both pages that follow the pointer and those that use the
// browser's own drag and drop, which starts by itself from the same input.
func (g *gesture) drag(ctx context.Context) (Effect, error) {
	if g.aim.point == nil {
		return g.outOfReach(), nil
	}
	from, to := *g.aim.point, pointAt(g.action.ToX, g.action.ToY)
	if to == nil && g.sight.seen[g.action.To] == nil {
		return failed(agent.UnknownRef, "a drag ends at a known ref in \"to\", or at \"to_x\" and \"to_y\""), nil
	}
	g.guarded = true
	g.update(g.aim.tab.drawWhole)
	g.moveTo(from)
	if _, err := g.mouse(input.DispatchMouseEventTypeMousePressed, from, leftButtonHeld).Wait(ctx); err != nil {
		return Effect{}, err
	}
	effect, end, err := g.carry(ctx, from, to)
	if err != nil {
		return Effect{}, err
	}
	release := input.DispatchMouseEventParams{Button: input.MouseButtonLeft, ClickCount: 1}
	_, err = g.mouse(input.DispatchMouseEventTypeMouseReleased, end, release).Wait(ctx)
	if err == nil {
		err = g.everywhere(ctx, "disarm")
	}
	return effect, err
}

// carry moves the held pointer to the end of a drag, and says where to let go.
func (g *gesture) carry(ctx context.Context, from point, to *point) (Effect, point, error) {
	// This round trip also brings in what the guard said of the press.
	if _, err := call[any](ctx, g.aim.world, "value"); err != nil {
		return Effect{}, from, err
	}
	if g.enforce && read(g.Session, func() bool { return g.guard.stop != nil }) {
		return done, from, nil
	}
	// A page that drags by pointer events cancels the press, so no mousedown follows it.
	g.update(func() { g.guard.reached = g.guard.pressed && g.guard.stop == nil })
	if err := g.everywhere(ctx, "standDown"); err != nil {
		return Effect{}, from, err
	}
	move := func(at point) error {
		_, err := g.mouse(input.DispatchMouseEventTypeMouseMoved, at, leftButtonHeld).Wait(ctx)
		return err
	}
	// The drag must have begun before the page scrolls to its end.
	if err := move(point{from.X + 5, from.Y + 5}); err != nil {
		return Effect{}, from, err
	}
	if g.action.To != "" {
		drop, err := g.aimAt(ctx, g.action.To, nil, looking)
		if err != nil {
			return Effect{}, from, err
		}
		if drop.point == nil || drop.Now.Role != drop.Seen.Role || (g.enforce && drop.Now.Name != drop.Seen.Name) {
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
