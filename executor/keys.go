package executor

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"
)

// The protocol's bits for modifier keys.
const (
	altKey     = 1
	controlKey = 2
	metaKey    = 4
	shiftKey   = 8
)

var modifierBits = map[string]int64{
	"alt": altKey, "option": altKey, "control": controlKey, "ctrl": controlKey, "controlormeta": controlKey,
	"meta": metaKey, "cmd": metaKey, "command": metaKey, "shift": shiftKey,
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
	keys["space"], keys["enter"] = *kb.Keys[' '], *kb.Keys['\r']
	for alias, name := range map[string]string{
		"return": "enter", "esc": "escape", "del": "delete", "up": "arrowup",
		"down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	} {
		keys[alias] = keys[name]
	}
	return keys
})

// parseKey reads a key such as "a", "Enter" or "Control+Shift+Tab".
func parseKey(text string) (stroke, bool) {
	var modifiers int64
	for {
		name, rest, found := strings.Cut(text, "+")
		bit := modifierBits[strings.ToLower(strings.TrimSpace(name))]
		if !found || bit == 0 {
			break
		}
		modifiers, text = modifiers|bit, rest
	}
	if utf8.RuneCountInString(text) == 1 {
		r, _ := utf8.DecodeRuneInString(text)
		if modifiers&(controlKey|metaKey) != 0 && modifiers&shiftKey == 0 {
			// People write Control+A for the unshifted key.
			r, _ = utf8.DecodeRuneInString(strings.ToLower(text))
		}
		key := strokeOf(r)
		key.modifiers |= modifiers
		return key, true
	}
	key, ok := keysByName()[strings.ToLower(strings.TrimSpace(text))]
	return stroke{key, modifiers}, ok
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
