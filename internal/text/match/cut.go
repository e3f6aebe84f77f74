package match

import (
	"strings"
	"unicode/utf8"
)

// cutMark shows where a text was cut. Redaction looks beside it for the piece of
// a secret, so every cut of a text that may be stored must leave one.
const cutMark = "…"

// Cut shortens a text to at most limit bytes, of which the last mark the cut.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(0, limit-len(cutMark))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + cutMark
}

// Excerpt shortens a text for a message, between words.
func Excerpt(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return text[:strings.LastIndexAny(text[:most], " \n,")+1] + cutMark
}
