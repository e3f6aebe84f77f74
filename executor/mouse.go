package executor

import (
	"cmp"
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/describe"
)

// A target that slides away from the pointer is aimed at again this often.
const maxReaims = 3

// modifiers are those of the action, and those that earlier ones left held.
func (a *actionRun) modifiers() int64 {
	return modifierBits(a.action.Modifiers...) | a.held.modifiers()
}

func (a *actionRun) mouse(kind input.DispatchMouseEventType, at point, event input.DispatchMouseEventParams) devtools.Reply[cdp.Empty] {
	event.Type, event.X, event.Y = kind, at.X, at.Y
	event.Modifiers |= a.modifiers()
	if kind == input.DispatchMouseEventTypeMouseReleased {
		event.Buttons, event.Force = 0, 0
	}
	a.held.pointer = at
	return devtools.Send(a.aim.tab.session, input.DispatchMouseEvent, event)
}

// moveTo moves the pointer, which drags if a button is held.
func (a *actionRun) moveTo(at point) devtools.Reply[cdp.Empty] {
	var event input.DispatchMouseEventParams
	if held := a.held.button; held != nil {
		event = buttonEvent(held.button, 1)
		held.dragged = held.dragged || !at.near(*held.aim.point)
	}
	return a.mouse(input.DispatchMouseEventTypeMouseMoved, at, event)
}

var buttonBits = map[agent.Button]int64{agent.Left: 1, agent.Right: 2, agent.Middle: 4}

// buttonEvent is an event with a button held, for the nth click in a row.
func buttonEvent(button agent.Button, nth int) input.DispatchMouseEventParams {
	return input.DispatchMouseEventParams{
		Button: input.MouseButton(button), Buttons: buttonBits[button], ClickCount: int64(max(nth, 1)), Force: 0.5,
	}
}

// clickAt sends whole clicks. Waiting for the move alone would cost a frame.
func (a *actionRun) clickAt(ctx context.Context, at point, clicks int, modifiers int64) error {
	a.guarded = true
	a.held.button = nil
	last := a.moveTo(at)
	for count := range max(clicks, 1) {
		event := buttonEvent(cmp.Or(a.action.Button, agent.Left), count+1)
		event.Modifiers = modifiers
		a.mouse(input.DispatchMouseEventTypeMousePressed, at, event)
		last = a.mouse(input.DispatchMouseEventTypeMouseReleased, at, event)
	}
	_, err := last.Wait(ctx)
	return err
}

func (a *actionRun) outOfReach() Effect {
	return failed(agent.NotDelivered, "no part of the target can be brought under the pointer")
}

func (a *actionRun) click(ctx context.Context) (Effect, error) {
	a.held.clicked = cmp.Or(a.aim.Seen, &agent.Element{}).Ref
	if a.action.Phase == agent.Down {
		return a.buttonDown(ctx)
	}
	if a.aim.throughCover {
		_, err := call[any](ctx, a.aim.world, "clickByScript")
		return done, err
	}
	effect := done
	for reaims := 0; ; reaims++ {
		if a.aim.point == nil {
			return a.outOfReach(), nil
		}
		if err := a.clickAt(ctx, *a.aim.point, a.action.Clicks, 0); err != nil {
			return effect, err
		}
		if !a.missed(ctx) || reaims == maxReaims || !a.enforce || a.action.Ref == "" {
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
	err := a.glideTo(ctx, *a.aim.point)
	if a.aim.Cover != nil {
		return failed(agent.NotDelivered, "the pointer is on %s instead", describe.Element(*a.aim.Cover)), err
	}
	return done, err
}
