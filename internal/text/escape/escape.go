// Package escape writes text from pages, agents and users so that it stays
// text: it cannot move a terminal's cursor, reorder a line or become markup.
package escape

import (
	"fmt"
	"strings"
	"unicode"
)

// Line makes text safe for one line of a terminal. Line breaks and tabs become
// spaces; other control characters and direction overrides are spelled out.
func Line(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r' || r == '\t' || r == '\u2028' || r == '\u2029':
			b.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Markdown makes text safe inside a line or a table cell of Markdown.
func Markdown(text string) string {
	text = Line(text)
	var b strings.Builder
	for i, r := range text {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case r == '@' || r == '#',
			r == ':' && strings.HasPrefix(text[i:], "://"),
			r == '.' && strings.EqualFold(text[max(0, i-3):i], "www"):
			// GitHub makes mentions and links even of escaped text. A word joiner
			// breaks the pattern and shows as nothing.
			if r == '#' {
				b.WriteByte('\\')
			}
			b.WriteString(string(r) + "&#8288;")
		case strings.ContainsRune("\\`*_[]|~$!", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Shell quotes one argument of a command that is shown for the user to paste.
func Shell(word string) string {
	word = Line(word)
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+.,/:=@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
