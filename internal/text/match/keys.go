package match

import (
	"strings"
	"unicode/utf8"
)

var modifiers = map[string]string{
	"alt": "Alt", "option": "Alt", "control": "Control", "ctrl": "Control", "controlormeta": "Control",
	"meta": "Meta", "cmd": "Meta", "command": "Meta", "super": "Meta", "win": "Meta", "shift": "Shift",
}

// keyAliases are the names that X11 and computer-use models have for keys.
var keyAliases = map[string]string{
	"return": "enter", "numpadenter": "enter", "\n": "enter", "\r": "enter", "\t": "tab", "esc": "escape",
	"del": "delete", "ins": "insert", "space": " ", "spacebar": " ", "menu": "contextmenu",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	"next": "pagedown", "pgdn": "pagedown", "prior": "pageup", "pgup": "pageup",
	"minus": "-", "subtract": "-", "plus": "+", "add": "+", "equal": "=", "comma": ",", "period": ".", "decimal": ".",
	"slash": "/", "divide": "/", "backslash": `\`, "semicolon": ";", "colon": ":", "apostrophe": "'", "grave": "`",
	"bracketleft": "[", "bracketright": "]", "asterisk": "*", "multiply": "*", "underscore": "_", "question": "?",
	"at": "@", "numbersign": "#", "exclam": "!", "dollar": "$", "percent": "%", "less": "<", "greater": ">",
}

// Modifier returns Alt, Control, Meta or Shift for any of its names, and else "".
func Modifier(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return modifiers[strings.TrimSuffix(strings.TrimSuffix(name, "_l"), "_r")]
}

// Key splits a text such as "ctrl+Page_Down" into its modifiers and its key. The
// key is one character, or else a DOM name in lower case, which may not exist.
func Key(text string) (held []string, key string) {
	for {
		name, rest, found := strings.Cut(text, "+")
		if !found || Modifier(name) == "" {
			break
		}
		held, text = append(held, Modifier(name)), rest
	}
	if modifier := Modifier(text); modifier != "" {
		return held, strings.ToLower(modifier)
	}
	if utf8.RuneCountInString(text) > 1 {
		text = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "kp_")
		text = strings.NewReplacer("_", "", " ", "").Replace(text)
	}
	if alias, ok := keyAliases[text]; ok {
		return held, alias
	}
	return held, text
}
