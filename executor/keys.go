package executor

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"

	"github.com/forge/forge/internal/text/match"
)

// The protocol's bits for modifier keys.
const (
	altKey     = 1
	controlKey = 2
	metaKey    = 4
	shiftKey   = 8
)

// modifierBits returns the protocol's bits for the names of some modifiers.
func modifierBits(names ...string) (bits int64) {
	for _, name := range names {
		if i := slices.Index(modifierNames, match.Modifier(name)); i >= 0 {
			bits |= 1 << i
		}
	}
	return bits
}

// modifiersIn is the reverse of [modifierBits].
func modifiersIn(bits int64) (names []string) {
	for i, name := range modifierNames {
		if bits&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

type key = kb.Key

// stroke is one key with its modifiers.
type stroke struct {
	key
	modifiers int64
}

var keysByName = sync.OnceValue(func() map[string]kb.Key {
	keys := map[string]kb.Key{}
	for _, key := range kb.Keys {
		if name := strings.ToLower(key.Key); len(name) > 1 && (key.Code == key.Key || keys[name].Key == "") {
			keys[name] = *key
		}
	}
	keys["enter"] = *kb.Keys['\r']
	return keys
})

// parseKey reads a key such as "a", "Enter" or "Control+Shift+Tab".
func parseKey(text string) (stroke, bool) {
	held, name := match.Key(text)
	modifiers := modifierBits(held...)
	if utf8.RuneCountInString(name) != 1 {
		key, ok := keysByName()[name]
		return stroke{key, modifiers}, ok
	}
	r, _ := utf8.DecodeRuneInString(name)
	if modifiers&(controlKey|metaKey) != 0 && modifiers&shiftKey == 0 {
		// People write Control+A for the unshifted key.
		r = unicode.ToLower(r)
	}
	key := strokeOf(r)
	key.modifiers |= modifiers
	return key, true
}

// strokeOf returns the stroke that types a character.
func strokeOf(r rune) stroke {
	if r == '\n' {
		r = '\r'
	}
	// kb gives its special keys the codes of letters beyond ASCII.
	if key, ok := kb.Keys[r]; ok && r < utf8.RuneSelf {
		if key.Shift {
			return stroke{*key, shiftKey}
		}
		return stroke{key: *key}
	}
	return stroke{key: kb.Key{Key: string(r), Text: string(r), Print: true}}
}

// shifted returns the stroke of the same key with Shift held, such as "!" for "1".
func (k stroke) shifted() stroke {
	for r := '!'; r <= '~'; r++ {
		if other := kb.Keys[r]; other != nil && other.Shift && other.Code == k.Code {
			return stroke{*other, k.modifiers}
		}
	}
	k.Text = strings.ToUpper(k.Text)
	return k
}

var editingCommands = map[string]string{
	"KeyA": "selectAll", "KeyC": "copy", "KeyX": "cut", "KeyV": "paste", "KeyZ": "undo", "KeyY": "redo",
}

// command names the editing command of a shortcut, with Control or with Meta: an
// agent cannot know which system it is on.
func (k stroke) command() string {
	if held := k.modifiers &^ shiftKey; held != controlKey && held != metaKey {
		return ""
	}
	if k.modifiers&shiftKey != 0 {
		return map[string]string{"KeyZ": "redo", "KeyV": "pasteAndMatchStyle"}[k.Code]
	}
	return editingCommands[k.Code]
}

// commands are what the browser must be told to do for a stroke. It knows the
// shortcuts with Control by itself, but on macOS they belong to a menu that a
// headless browser lacks.
func (k stroke) commands() []string {
	if k.command() == "" || k.modifiers&controlKey != 0 && runtime.GOOS != "darwin" {
		return nil
	}
	return []string{k.command()}
}
