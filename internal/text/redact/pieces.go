package redact

import (
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A text is often cut before its secrets are known, as when a page shows a key
// that only a later request gives away. So whoever cuts a text marks the place with
// "…", and the piece of a secret that touches such a mark is removed too.
const (
	// shortestAtCut is the least of a secret that is removed beside a cut.
	shortestAtCut = 4
	// Away from a cut, a piece of a password or key is removed from shortestAlone
	// characters if it has a digit, and else from shortestWords.
	shortestAlone = 12
	shortestWords = 16
)

// cut stands for a cut mark in a [folded] text.
const cut = 0

var (
	cutMarks = []string{"[…]", "[cut]", "…", "..."}
	// The group is an escape that a cut went through.
	escape = regexp.MustCompile(`^(?:(?:%(?:25)?[[:xdigit:]]{2})+|&#?\w{1,8};|` +
		`(?:\\+u[[:xdigit:]]{4})+|\\+(?:U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[nrtfv])|` +
		`(%[[:xdigit:]]?|&(?:#\w{0,6}|[aglq][a-z]{0,3})?|\\+[uUx][[:xdigit:]]*)(?:…|\.\.\.))`)
)

// folded is a text without its escapes, case, accents and white space, in which
// all the spellings of a secret are the same.
type folded struct {
	text []byte
	// from and to say where each byte came from.
	from, to []int
}

func fold(text string) folded {
	f := folded{make([]byte, 0, len(text)), make([]int, 0, len(text)), make([]int, 0, len(text))}
	for at := 0; at < len(text); {
		plain, size := readCharacter(text[at:])
		if size > 1 {
			plain = norm.NFD.String(plain)
		}
		for _, r := range plain {
			if !unicode.IsSpace(r) && r != '+' && r != '\\' && (r < utf8.RuneSelf || !unicode.In(r, unicode.Mn, unicode.Cf)) {
				f.text = utf8.AppendRune(f.text, unicode.ToLower(r))
			}
		}
		for len(f.from) < len(f.text) {
			f.from, f.to = append(f.from, at), append(f.to, at+size)
		}
		at += size
	}
	return f
}

// readCharacter returns what the start of text stands for, and its length.
func readCharacter(text string) (plain string, size int) {
	switch text[0] {
	case '[', '.', "…"[0]:
		for _, mark := range cutMarks {
			if strings.HasPrefix(text, mark) {
				return string(rune(cut)), len(mark)
			}
		}
	case '%', '&', '\\':
		const longest = 256
		if found := escape.FindStringSubmatch(text[:min(len(text), longest)]); found != nil && found[1] != "" {
			return "", len(found[1])
		} else if found != nil {
			return decodeEscape(found[0]), len(found[0])
		}
	}
	_, size = utf8.DecodeRuneInString(text)
	return text[:size], size
}

func decodeEscape(text string) string {
	switch text[0] {
	case '%':
		return strings.ToValidUTF8(unescape(unescape(text, url.PathUnescape), url.PathUnescape), "")
	case '&':
		return html.UnescapeString(text)
	}
	var units []uint16
	for code := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\\' }) {
		if r, err := strconv.ParseUint(code[1:], 16, 21); err == nil && code[0] == 'u' {
			units = append(units, uint16(r))
		} else if err == nil {
			units = utf16.AppendRune(units, rune(r))
		}
	}
	return string(utf16.Decode(units))
}

func hasCut(text string) bool {
	return strings.Contains(text, "…") || strings.Contains(text, "...") || strings.Contains(text, "[cut]")
}

// pieces finds the parts of secrets that are left in a text.
func (s *Set) pieces(text string) (spans []Match) {
	isCut := len(s.secrets) > 0 && hasCut(text)
	if !isCut && (len(s.windows) == 0 || len(text) < shortestAlone) {
		return nil
	}
	f := fold(text)
	plain := string(f.text)
	add := func(start, end int, of *secret) {
		spans = append(spans, Match{f.from[start], f.to[end-1], of.value, Hidden})
	}
	if isCut {
		s.findAtCuts(plain, add)
	}
	s.findAlone(plain, add)
	return spans
}

func (s *Set) findAtCuts(plain string, add func(start, end int, of *secret)) {
	start := 0
	for part := range strings.SplitSeq(plain, string(rune(cut))) {
		end := start + len(part)
		cutBefore, cutAfter := start > 0, end < len(plain)
		for _, secret := range s.secrets {
			for _, spelling := range secret.folded() {
				if n := overlap(part, spelling); cutAfter && n > 0 {
					add(end-n, end, secret)
				}
				if n := overlap(spelling, part); cutBefore && n > 0 {
					add(start, start+n, secret)
				}
				if cutBefore && cutAfter && len(part) >= shortestAtCut && strings.Contains(spelling, part) {
					add(start, end, secret)
				}
			}
		}
		start = end + 1
	}
}

// overlap is the length of the longest end of a that starts b, or 0 if that is too short to tell.
func overlap(a, b string) int {
	for n := min(len(a), len(b)); n >= shortestAtCut; n-- {
		if a[len(a)-n:] == b[:n] {
			return n
		}
	}
	return 0
}

// findAlone finds what a page or an agent cut without a mark.
func (s *Set) findAlone(plain string, add func(start, end int, of *secret)) {
	for start := 0; len(s.windows) > 0 && start+shortestAlone <= len(plain); start++ {
		of := s.windows[plain[start:start+shortestAlone]]
		if of == nil {
			continue
		}
		end := start + shortestAlone
		for end < len(plain) && s.windows[plain[end+1-shortestAlone:end+1]] != nil {
			end++
		}
		piece := plain[start:end]
		if len(piece) >= shortestWords || strings.ContainsAny(piece, "0123456789") {
			add(start, end, of)
		}
		start = end - shortestAlone
	}
}

// watchPieces has a known secret's pieces removed even where no cut is marked. That
// is for passwords and keys. An address or a cookie shares long parts with innocent text.
func (s *Set) watchPieces(value string) {
	of := s.known[normal(value)]
	if of == nil || strings.Contains(value, "://") || strings.HasPrefix(value, "/") {
		return
	}
	plain := of.folded()[0]
	for start := 0; start+shortestAlone <= len(plain); start++ {
		if s.windows == nil {
			s.windows = map[string]*secret{}
		}
		s.windows[plain[start:start+shortestAlone]] = of
	}
}

// folded returns the secret as it is written, and then in each encoding.
func (c *secret) folded() []string {
	if c.spellings == nil {
		for _, form := range c.forms {
			c.spellings = append(c.spellings, string(fold(form.text).text))
		}
	}
	return c.spellings
}
