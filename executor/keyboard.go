package executor

import (
	"context"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// A text is typed key by key for at most this many characters at its end.
const maxStrokes = 200

// focusState is what focus in js/edit.js returns.
type focusState struct {
	Focused bool   `json:"focused"`
	Picked  bool   `json:"picked"`
	Value   string `json:"value"`
}

// strike presses and releases a key.
func (g *gesture) strike(key stroke) devtools.Reply[cdp.Empty] {
	g.guarded = true
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeRawKeyDown, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: key.modifiers,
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
	devtools.Send(g.aim.tab.session, input.DispatchKeyEvent, event)
	event.Type, event.Text, event.Commands = input.DispatchKeyEventTypeKeyUp, "", nil
	return devtools.Send(g.aim.tab.session, input.DispatchKeyEvent, event)
}

func (g *gesture) strikeNamed(name string) devtools.Reply[cdp.Empty] {
	return g.strike(stroke{key: keysByName()[name]})
}

func (g *gesture) unfocusable() Effect {
	return failed(agent.NotDelivered, "the target does not take the keyboard's focus")
}

func (g *gesture) press(ctx context.Context) (Effect, error) {
	key, ok := parseKey(g.action.Key)
	if !ok {
		return failed(agent.InvalidAction, "there is no key %q; give one character or a name such as Enter, Tab or ArrowDown", g.action.Key), nil
	}
	if g.action.Ref != "" {
		if state, err := call[focusState](ctx, g.aim.world, "focus", false); err != nil || !state.Focused {
			return g.unfocusable(), err
		}
	}
	_, err := g.strike(key).Wait(ctx)
	// A modifier alone activates nothing, so the guard has nothing to report.
	g.guarded = modifierBits[strings.ToLower(key.Key)] == 0
	return done, err
}

func (g *gesture) typeText(ctx context.Context) (Effect, error) {
	if g.action.Text == nil {
		return failed(agent.MissingInput, "type needs a text"), nil
	}
	text, w := strings.ReplaceAll(*g.action.Text, "\r\n", "\n"), g.aim.world
	before, err := call[focusState](ctx, w, "focus", true)
	if err != nil || !before.Focused {
		return g.unfocusable(), err
	}
	if before.Picked {
		if taken, err := call[bool](ctx, w, "pick", text); err != nil || !taken {
			return failed(agent.NotDelivered, "the %s field does not take %q; dates are written as 2031-04-27 and times as 16:05", g.aim.Now.Type, text), err
		}
		return done, nil
	}
	if err := g.enter(ctx, text); err != nil {
		return Effect{}, err
	}

	after, err := call[string](ctx, w, "value")
	switch stopped := read(g.Session, func() bool { return g.guard.stop != nil }); {
	case err != nil || stopped || fold(after) == fold(text):
		return done, err
	case after == before.Value && !sameCharacters(after, text) && after != "", after == "" && g.aim.Now.Type == "number":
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
func (g *gesture) enter(ctx context.Context, text string) error {
	if text == "" {
		_, err := g.strikeNamed("backspace").Wait(ctx)
		return err
	}
	g.guarded = true
	runes := []rune(text)
	strokes := 1
	if g.aim.world.hearsKeys {
		strokes = maxStrokes
	}
	split := max(len(runes)-strokes, 0)
	insert := func(part []rune) devtools.Reply[cdp.Empty] {
		return devtools.Send(g.aim.tab.session, input.InsertText, input.InsertTextParams{Text: string(part)})
	}
	if split > 0 {
		// The next character is waited for, and arrives after this.
		insert(runes[:split])
	}
	for i, r := range runes[split:] {
		var err error
		// As keys, a line break would submit the form and a tab would leave the field.
		if unicode.IsPrint(r) && r <= 0xFFFF {
			_, err = g.strike(strokeOf(r)).Wait(ctx)
		} else {
			_, err = insert(runes[split+i:][:1]).Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
