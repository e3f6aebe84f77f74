package redact

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// distinctive is the length from which a secret is replaced even inside a
// longer word. A shorter one, such as "pass", would shred innocent text.
const distinctive = 8

// form is one way in which a secret can be written.
type form struct {
	text string
	// anchor is text that every match holds. Looking for it first keeps the
	// pattern, which is far slower, away from nearly all strings.
	anchor  string
	pattern func() *regexp.Regexp // nil when the anchor is the whole form
	word    bool                  // match whole words only
}

var alphanumerics = regexp.MustCompile(`[A-Za-z0-9]+`)

func formsOf(value string) []form {
	forms := []form{spelled(value)}
	if len(value) < 4 {
		return forms
	}
	var encoded []string
	// A style may show it in capitals, and a host name is in lower case. Without a
	// digit or a capital inside, it may be a plain word there.
	if len(value) >= distinctive && (strings.ContainsAny(value, "0123456789") || humps.MatchString(value)) {
		encoded = []string{strings.ToUpper(value), strings.ToLower(value)}
	}
	encoded = append(encoded, norm.NFC.String(value), norm.NFD.String(value))
	encoded = slices.DeleteFunc(encoded, func(text string) bool { return text == value })
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		encoded = append(encoded, encoding.EncodeToString([]byte(value)))
		// Inside longer data, such as "user:password", a secret has one of three
		// encodings, less the characters that it shares with its neighbours.
		for shift := range 3 {
			shifted := encoding.EncodeToString([]byte("\x00\x00"[:shift] + value))
			if core := shifted[(shift*8+5)/6 : (shift+len(value))*8/6]; len(core) >= distinctive {
				encoded = append(encoded, core)
			}
		}
	}
	slices.Sort(encoded)
	for _, text := range slices.Compact(encoded) {
		forms = append(forms, spelled(text))
	}
	return forms
}

// spelled matches a text however each of its characters is escaped. Encoders
// differ in which characters they escape, but all leave letters and digits.
func spelled(text string) form {
	f := form{text: text, word: len(text) < distinctive}
	for _, run := range alphanumerics.FindAllString(text, -1) {
		if len(run) > len(f.anchor) {
			f.anchor = run
		}
	}
	if f.anchor != text {
		// Most secrets are in no text at all, and so never need it.
		f.pattern = sync.OnceValue(func() *regexp.Regexp { return patternOf(text) })
	}
	return f
}

// Without returns a text with a phrase taken out, however its characters are escaped.
func Without(text, phrase string) string {
	for _, at := range slices.Backward(spelled(phrase).find(text)) {
		text = text[:at[0]] + text[at[1]:]
	}
	return text
}

// whiteSpace matches any run of it, since pages and forge fold it.
const whiteSpace = `(?:[\s\v\x{85}\pZ+]|%(?:25)?(?:20|0[9adAD])|\\+[nrtfv]|` +
	`(?i:%c2%a0|&nbsp;|\\+(?:xa0|u00a0|u20(?:0[0-9a]|2[89f])|u3000)))+`

func patternOf(text string) *regexp.Regexp {
	var pattern strings.Builder
	inSpace := false
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			if !inSpace {
				pattern.WriteString(whiteSpace)
			}
		case r < 0x80 && isWordByte(byte(r)):
			pattern.WriteRune(r)
		default:
			pattern.WriteString(escapes(r))
		}
		inSpace = unicode.IsSpace(r)
	}
	return regexp.MustCompile(pattern.String())
}

var entities = map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}

// escapes matches a character as it is and as URLs, JSON, HTML, Go and Python write it.
func escapes(r rune) string {
	var percent, unit strings.Builder
	for _, b := range []byte(string(r)) {
		fmt.Fprintf(&percent, "%%(?:25)?%02x", b)
	}
	for _, u := range utf16.Encode([]rune{r}) {
		fmt.Fprintf(&unit, `\\+u%04x`, u)
	}
	fmt.Fprintf(&unit, `|\\+x%02[1]x|\\+U%08[1]x`, r)
	entity := fmt.Sprintf("&#0*%d;|&#x0*%x;", r, r)
	if name, ok := entities[r]; ok {
		entity += "|&" + name + ";"
	}
	return fmt.Sprintf(`(?:(?i:%s|%s|%s)|\\*%s)`, &percent, &unit, entity, regexp.QuoteMeta(string(r)))
}

func (f form) find(text string) [][]int {
	if !strings.Contains(text, f.anchor) {
		return nil
	}
	var found [][]int
	if f.pattern != nil {
		found = f.pattern().FindAllStringIndex(text, -1)
	} else {
		for from := 0; ; {
			at := strings.Index(text[from:], f.anchor)
			if at < 0 {
				break
			}
			from += at + len(f.anchor)
			found = append(found, []int{from - len(f.anchor), from})
		}
	}
	if f.word {
		found = slices.DeleteFunc(found, func(at []int) bool { return insideWord(text, at[0], at[1]) })
	}
	return found
}

func insideWord(text string, start, end int) bool {
	if end < len(text) && isWordByte(text[end]) && isWordByte(text[end-1]) {
		return true
	}
	// The last letter of an escape, as in %20 or \n, is no part of a word.
	afterEscape := start >= 3 && text[start-3] == '%' || start >= 2 && text[start-2] == '\\'
	return start > 0 && isWordByte(text[start-1]) && isWordByte(text[start]) && !afterEscape
}

func isWordByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}
