package executor

import (
	"context"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/match"
)

// A text is typed key by key for at most this many characters at its end.
const maxStrokes = 200

// focusState is what focus in js/edit.js returns.
type focusState struct {
	Focused bool   `json:"focused"`
	Picked  bool   `json:"picked"`
	Value   string `json:"value"`
}

// sendKey presses and releases a key.
func (a *actionRun) sendKey(key stroke) devtools.Reply[cdp.Empty] {
	a.guarded = true
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeRawKeyDown, Key: key.Key, Code: key.Code,
		WindowsVirtualKeyCode: key.Windows, Modifiers: key.modifiers,
	}
	if key.Print && key.modifiers&^shiftKey == 0 {
		event.Type, event.Text = input.DispatchKeyEventTypeKeyDown, key.Text
		if key.modifiers&shiftKey != 0 {
			event.Text = strings.ToUpper(key.Text)
		}
	}
	if key.Code == "KeyA" && (key.modifiers == controlKey || key.modifiers == metaKey) {
		// On macOS this shortcut belongs to a menu that a headless browser lacks.
		event.Commands = []string{"selectAll"}
	}
	devtools.Send(a.aim.tab.session, input.DispatchKeyEvent, event)
	event.Type, event.Text, event.Commands = input.DispatchKeyEventTypeKeyUp, "", nil
	return devtools.Send(a.aim.tab.session, input.DispatchKeyEvent, event)
}

func (a *actionRun) sendNamedKey(name string) devtools.Reply[cdp.Empty] {
	return a.sendKey(stroke{key: keysByName()[name]})
}

func (a *actionRun) unfocusable() Effect {
	return failed(agent.NotDelivered, "the target does not take the keyboard's focus")
}

func (a *actionRun) press(ctx context.Context) (Effect, error) {
	key, ok := parseKey(a.action.Key)
	if !ok {
		return failed(agent.InvalidAction, "there is no key %q; give one character or a name such as Enter, Tab or ArrowDown", a.action.Key), nil
	}
	if a.action.Ref != "" {
		if state, err := call[focusState](ctx, a.aim.world, "focus", false); err != nil || !state.Focused {
			return a.unfocusable(), err
		}
	}
	_, err := a.sendKey(key).Wait(ctx)
	// A modifier alone activates nothing, so the guard has nothing to report.
	a.guarded = modifierBits(key.Key) == 0
	return done, err
}

func (a *actionRun) typeText(ctx context.Context) (Effect, error) {
	if a.action.Text == nil {
		return failed(agent.MissingInput, "type needs a text"), nil
	}
	text := strings.ReplaceAll(*a.action.Text, "\r\n", "\n")
	w := a.aim.world
	before, err := call[focusState](ctx, w, "focus", true)
	if err != nil || !before.Focused {
		return a.unfocusable(), err
	}
	if before.Picked {
		if taken, err := call[bool](ctx, w, "pick", text); err != nil || !taken {
			return failed(agent.NotDelivered, "the %s field does not take %q; dates are written as 2031-04-27 and times as 16:05", a.aim.Now.Type, text), err
		}
		return done, nil
	}
	if err := a.enter(ctx, text); err != nil {
		return Effect{}, err
	}

	after, err := call[string](ctx, w, "value")
	switch {
	case err != nil || a.guardObjected() || match.Fold(after) == match.Fold(text):
		return done, err
	case after == before.Value && !sameCharacters(after, text) && after != "", after == "" && a.aim.Now.Type == "number":
		return failed(agent.NotDelivered, "the field did not take the text"), nil
	}
	return Effect{Status: agent.OK, Message: "the page changed the text as it was typed"}, nil
}

// sameCharacters says whether two texts differ by formatting alone.
func sameCharacters(a, b string) bool {
	bare := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return strings.Map(bare, a) == strings.Map(bare, b)
}

// enter replaces the selection with text. A page whose nodes listen for keys gets
// a stroke a character. Any other gets the text at once, as from an input method,
// but for its last character: a listener on the window may need a key.
func (a *actionRun) enter(ctx context.Context, text string) error {
	if text == "" {
		_, err := a.sendNamedKey("backspace").Wait(ctx)
		return err
	}
	a.guarded = true
	runes := []rune(text)
	strokes := 1
	if a.aim.world.listensForKeys {
		strokes = maxStrokes
	}
	split := max(len(runes)-strokes, 0)
	insert := func(part []rune) devtools.Reply[cdp.Empty] {
		return devtools.Send(a.aim.tab.session, input.InsertText, input.InsertTextParams{Text: string(part)})
	}
	if split > 0 {
		// The next character is waited for, and arrives after this.
		insert(runes[:split])
	}
	for i, r := range runes[split:] {
		var err error
		// As keys, a line break would submit the form and a tab would leave the field.
		if unicode.IsPrint(r) && r <= 0xFFFF {
			_, err = a.sendKey(strokeOf(r)).Wait(ctx)
		} else {
			_, err = insert(runes[split+i:][:1]).Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
