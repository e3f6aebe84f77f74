package executor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// wheelEvent keeps a delta of zero, which the browser needs and cdproto leaves out.
type wheelEvent struct {
	Type      input.DispatchMouseEventType `json:"type"`
	X         float64                      `json:"x"`
	Y         float64                      `json:"y"`
	DeltaX    float64                      `json:"deltaX"`
	DeltaY    float64                      `json:"deltaY"`
	Modifiers int64                        `json:"modifiers"`
}

var turnWheel = cdp.Command[wheelEvent, cdp.Empty]{Method: input.DispatchMouseEvent.Method}

// innerFrame is a frame that js/wheel.js found at a point.
type innerFrame struct {
	Frame  cdp.FrameID `json:"frame"`
	Origin placement   `json:"origin"`
}

// wheelPlace is a point at which something may scroll.
type wheelPlace struct {
	innerFrame
	Point point `json:"point"`
	// IsPage says that it is the whole document.
	IsPage bool `json:"isPage"`
}

// wheelPlan is what a turn of the wheel would do in one document.
type wheelPlan struct {
	innerFrame
	Modal bool `json:"modal"`
	// Moves says that something would scroll, not behind a modal. Height is what it shows.
	Moves  bool    `json:"moves"`
	Height float64 `json:"height"`
	world  *world
}

func (a *actionRun) scroll(ctx context.Context) (Effect, error) {
	turn, at := point{a.action.DX, a.action.DY}, pointAt(a.action.X, a.action.Y)
	if a.action.Ref != "" {
		if a.aim.world == nil {
			return a.noTarget(), nil
		}
		if turn == (point{}) {
			_, err := call[any](ctx, a.aim.world, "reveal")
			return done, err
		}
		over, err := a.aimAt(ctx, a.action.Ref, nil, pointerOnly)
		if err != nil || over.point == nil {
			return a.outOfReach(), err
		}
		at = over.point
	}
	t, top, err := a.topWorld(ctx)
	if err != nil {
		return Effect{}, err
	}
	a.aim.tab = t
	a.update(t.drawWhole)
	if a.modifiers()&shiftKey != 0 && turn.X == 0 {
		turn = point{turn.Y, 0} // as the system does for a person
	}
	direction := cmp.Or(turn, point{0, 1})
	if at == nil {
		place, err := a.wheelPlace(ctx, top, direction)
		if err != nil {
			return Effect{}, err
		}
		at = &cmp.Or(place, &wheelPlace{Point: point{viewportWidth / 2, viewportHeight / 2}}).Point
	}
	plans, err := a.planWheel(ctx, top, *at, direction)
	if err != nil {
		return Effect{}, err
	}
	return a.turnWheel(ctx, *at, turn, plans)
}

// innerWorld returns the world of a frame that a document holds, or nil.
func (a *actionRun) innerWorld(f innerFrame) *world {
	return read(a.Session, func() *world { return cmp.Or(a.aim.tab.frames[f.Frame], &frame{}).world })
}

// wheelPlace returns where a person would point to scroll a document, or nil if nothing in it scrolls.
func (a *actionRun) wheelPlace(ctx context.Context, w *world, direction point) (*wheelPlace, error) {
	places, err := call[[]wheelPlace](ctx, w, "wheelPlaces", direction)
	for _, place := range places {
		if place.Frame == "" {
			return &place, nil
		}
		inner := a.innerWorld(place.innerFrame)
		if inner == nil {
			continue
		}
		within, err := a.wheelPlace(ctx, inner, direction)
		if ignoreRefusal(err) != nil {
			return nil, err
		}
		if within == nil {
			continue
		}
		box := place.Origin.box(agent.Box{X: within.Point.X, Y: within.Point.Y})
		if at := (point{box.X, box.Y}); !within.IsPage && at.in(agent.Box{Width: viewportWidth, Height: viewportHeight}) {
			place.Point = at
		}
		return &place, nil
	}
	return nil, err
}

// planWheel asks each document under a point, and returns their answers from the inside out.
func (a *actionRun) planWheel(ctx context.Context, w *world, at, direction point) (plans []wheelPlan, err error) {
	for w != nil {
		plan, err := call[wheelPlan](ctx, w, "planWheel", at, direction)
		if err != nil {
			return nil, err
		}
		plan.world = w
		plans = slices.Insert(plans, 0, plan)
		w = a.innerWorld(plan.innerFrame)
		at = point{(at.X - plan.Origin.X) / plan.Origin.ScaleX, (at.Y - plan.Origin.Y) / plan.Origin.ScaleY}
	}
	return plans, nil
}

// turnWheel sends a real turn, of one screen if it is zero, and says if nothing moved.
func (a *actionRun) turnWheel(ctx context.Context, at, turn point, plans []wheelPlan) (Effect, error) {
	var decisive wheelPlan
	if i := slices.IndexFunc(plans, func(p wheelPlan) bool { return p.Moves || p.Modal }); i >= 0 {
		decisive = plans[i]
	}
	behindModal := decisive.Modal && !decisive.Moves
	if turn == (point{}) {
		// A little overlap keeps a line from falling between two screens.
		turn.Y = cmp.Or(decisive.Height, viewportHeight) * 7 / 8
	}
	// The wheel acts on the page as last drawn, and is acknowledged before it has.
	var drawn []answer[any]
	for _, plan := range plans {
		ask[any](plan.world, "expectWheel", behindModal)
		drawn = append(drawn, ask[any](plan.world, "nextFrames", 2))
	}
	if err := waitAll(ctx, drawn); err != nil {
		return Effect{}, err
	}
	defer a.holdModifiers(a.modifiers())()
	a.moveTo(at)
	if held := a.held.button; held != nil {
		held.dragged = true
	}
	wheel := wheelEvent{input.DispatchMouseEventTypeMouseWheel, at.X, at.Y, turn.X, turn.Y, a.modifiers()}
	if _, err := devtools.Call(ctx, a.aim.tab.session, turnWheel, wheel); err != nil {
		return Effect{}, err
	}
	moved := false
	for _, plan := range plans {
		expected := plan.world == decisive.world && plan.Moves && !moved
		did, err := call[bool](ctx, plan.world, "wheelMoved", min(a.options.Settle, 2*time.Second).Milliseconds(), expected)
		if err != nil {
			return done, err
		}
		moved = moved || did
	}
	switch {
	case moved:
		return done, nil
	case behindModal:
		return Effect{Status: agent.OK, Message: "nothing moved: a dialog is open, and cannot scroll further that way from there"}, nil
	}
	return Effect{Status: agent.OK, Message: "nothing moved: nothing there can scroll further that way"}, nil
}
