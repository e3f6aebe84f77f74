package executor

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// A held key repeats as on a keyboard.
const (
	repeatDelay = 500 * time.Millisecond
	repeatEvery = 40 * time.Millisecond
)

// focusState is what focus in js/edit.js returns.
type focusState struct {
	Focused bool `json:"focused"`
	Picked  bool `json:"picked"`
}

func (k stroke) downEvent() input.DispatchKeyEventParams {
	if k.Print && k.modifiers&shiftKey != 0 && !k.Shift {
		k = k.shifted()
	}
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeRawKeyDown, Key: k.Key, Code: k.Code,
		WindowsVirtualKeyCode: k.Windows, Modifiers: k.modifiers | modifierBits(k.Key), Commands: k.commands(),
	}
	if k.Print && k.modifiers&^shiftKey == 0 {
		event.Type, event.Text = input.DispatchKeyEventTypeKeyDown, k.Text
	}
	return event
}

func (k stroke) upEvent() input.DispatchKeyEventParams {
	event := k.downEvent()
	event.Type, event.Text, event.Commands = input.DispatchKeyEventTypeKeyUp, "", nil
	event.Modifiers &^= modifierBits(k.Key)
	return event
}

func (a *actionRun) keyEvent(event input.DispatchKeyEventParams) devtools.Reply[cdp.Empty] {
	return devtools.Send(a.aim.tab.session, input.DispatchKeyEvent, event)
}

// sendKey presses and releases a key.
func (a *actionRun) sendKey(key stroke) devtools.Reply[cdp.Empty] {
	a.guarded = true
	a.keyEvent(key.downEvent())
	return a.keyEvent(key.upEvent())
}

func (a *actionRun) sendNamedKey(name string) devtools.Reply[cdp.Empty] {
	return a.sendKey(stroke{key: keysByName()[name]})
}

// holdModifiers presses those modifier keys that are not held yet, for pages that
// follow the keys themselves. release lets go of them.
func (a *actionRun) holdModifiers(bits int64) (release func()) {
	var pressed []stroke
	held := a.held.modifiers()
	for _, name := range modifiersIn(bits &^ held) {
		key, _ := parseKey(name)
		key.modifiers = held
		a.keyEvent(key.downEvent())
		pressed, held = append(pressed, key), held|modifierBits(name)
	}
	tab := a.aim.tab
	return func() {
		for i := len(pressed) - 1; i >= 0; i-- {
			devtools.Send(tab.session, input.DispatchKeyEvent, pressed[i].upEvent())
		}
	}
}

func (a *actionRun) unfocusable() Effect {
	return failed(agent.NotDelivered, "the target does not take the keyboard's focus")
}

func noSuchKey(name string) Effect {
	return failed(agent.InvalidAction, "there is no key %q; give one character or a name such as Enter, Tab or ArrowDown", name)
}

func (a *actionRun) press(ctx context.Context) (Effect, error) {
	key, ok := parseKey(a.action.Key)
	if !ok {
		return noSuchKey(a.action.Key), nil
	}
	if a.action.Ref != "" {
		if state, err := call[focusState](ctx, a.aim.world, "focus", false); err != nil || !state.Focused {
			return a.unfocusable(), err
		}
	}
	if a.action.Phase == agent.Down {
		return done, a.keyDown(ctx, key)
	}
	key.modifiers |= a.held.modifiers()
	err := a.withClipboard(ctx, key.command(), func() error {
		if a.action.Seconds > 0 {
			return a.holdKey(ctx, key, time.Duration(a.action.Seconds*float64(time.Second)))
		}
		_, err := a.sendKey(key).Wait(ctx)
		return err
	})
	// A modifier alone activates nothing, so the guard has nothing to report.
	a.guarded = a.guarded && modifierBits(key.Key) == 0
	return done, err
}

// holdKey keeps a key down for some time. Enter and Space do not repeat, since each
// repeat would set off whatever has the focus by then, unchecked.
func (a *actionRun) holdKey(ctx context.Context, key stroke, length time.Duration) error {
	a.guarded = true
	defer a.holdModifiers(key.modifiers)()
	begun, event := time.Now(), key.downEvent()
	waitUntil := func(offset time.Duration) error {
		_, err := a.await(ctx, begun.Add(offset), func() bool { return false })
		return err
	}
	_, err := a.keyEvent(event).Wait(ctx)
	repeats := key.Key != "Enter" && key.Key != " " && modifierBits(key.Key) == 0
	event.AutoRepeat = new(true)
	for next := repeatDelay; repeats && err == nil && next < length; next += repeatEvery {
		if err = waitUntil(next); err == nil {
			a.keyEvent(event)
		}
	}
	if err == nil {
		err = waitUntil(length)
	}
	if err == nil && key.Key == " " {
		// Space clicks as it comes up, and its button may have changed by now.
		ask[any](a.aim.world, "suspendWatch", key.Code)
		err = a.resumeWatch(ctx, key.Code)
		defer a.acceptPress()
	}
	released := a.keyEvent(key.upEvent())
	if err == nil {
		_, err = released.Wait(ctx)
	}
	return err
}
