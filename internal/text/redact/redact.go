// Package redact takes secrets out of text and out of the strings in a value.
//
// It works in two passes. First a [Set] learns secrets, by being told or by
// scanning text; then it replaces them everywhere. So a password that is only
// recognised in a trial's last request is also gone from its first page.
package redact

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// Hidden stands for a secret that is removed from one place only.
const Hidden = "[redacted]"

// marker matches what stands for a secret, which must not be redacted again.
var marker = regexp.MustCompile(`\$\{(?:env|data|totp):[^}]*\}|\[redacted(?::\d+)?\]`)

// Markers returns where a redacted text has something that stands for a secret.
func Markers(text string) [][]int { return marker.FindAllStringIndex(text, -1) }

// Set is a set of secrets. The zero value is empty and ready. It is not safe
// for concurrent use.
type Set struct {
	secrets []*secret
	known   map[string]*secret
	unnamed int
	scanned map[string]bool
	// windows holds each stretch of shortestAlone bytes in a folded password or key.
	windows map[string]*secret
	// canaries are made up, and results rest on where they show.
	canaries []string
}

type secret struct {
	value, marker string
	forms         []form
	// spellings are the forms once folded, made on first use.
	spellings []string
}

// Clone returns a set that learns apart from this one. The two must not be used
// at the same time.
func (s *Set) Clone() *Set {
	return &Set{slices.Clone(s.secrets), maps.Clone(s.known), s.unnamed, maps.Clone(s.scanned), maps.Clone(s.windows),
		slices.Clone(s.canaries)}
}

// Empty reports whether the set knows no secret.
func (s *Set) Empty() bool { return len(s.secrets) == 0 }

// Named adds the values of environment variables, by name. Each is replaced by
// its reference, ${env:NAME}, which a replay can resolve again.
func (s *Set) Named(values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s.add(values[name], "${env:"+name+"}")
		if IsSecret(name, values[name]) || looksRandom(values[name]) {
			s.watchPieces(values[name])
		}
	}
}

// Spare keeps the set from learning these made-up values, plain or encoded, from the
// field or the parameter that they are put in.
func (s *Set) Spare(canaries []string) { s.canaries = append(s.canaries, canaries...) }

// isCanary is false for a value that holds more than a canary, since the rest may be a real secret.
func (s *Set) isCanary(value string) bool {
	return slices.ContainsFunc(s.canaries, func(canary string) bool {
		const slack = 3 // such as padding
		return match.Reveals(value, canary) &&
			!match.Reveals(value[slack:], canary) && !match.Reveals(value[:len(value)-slack], canary)
	})
}

// Learn adds a secret that has no name. It is replaced by [redacted:N], where N
// tells it from the set's other secrets and says nothing of its value.
func (s *Set) Learn(value string) {
	if !marker.MatchString(value) && !s.isCanary(value) && s.add(value, fmt.Sprintf("[redacted:%d]", s.unnamed+1)) {
		s.unnamed++
	}
}

// Password is [Set.Learn] for a password or a key, whose long pieces are removed too.
func (s *Set) Password(value string) {
	s.Learn(value)
	s.watchPieces(value)
}

func normal(value string) string { return strings.TrimSpace(strings.ToValidUTF8(value, "\uFFFD")) }

func (s *Set) add(value, marker string) bool {
	value = normal(value)
	if value == "" || s.known[value] != nil {
		return false
	}
	if s.known == nil {
		s.known = map[string]*secret{}
	}
	s.known[value] = &secret{value: value, marker: marker, forms: formsOf(value)}
	s.secrets = append(s.secrets, s.known[value])
	return true
}

// Match is where a text holds a secret or a piece of it, in bytes.
type Match struct {
	Start, End int
	Secret     string
	marker     string
}

// Find returns all that [Set.Text] would remove: the secrets, and then their pieces.
// Matches may overlap.
func (s *Set) Find(text string) (matches []Match) {
	for _, secret := range s.secrets {
		for _, form := range secret.forms {
			for _, at := range form.find(text) {
				matches = append(matches, Match{at[0], at[1], secret.value, secret.marker})
			}
		}
	}
	return append(matches, s.pieces(text)...)
}

// Text returns text without the set's secrets, and as valid UTF-8, so that it
// reads back from JSON as it was written.
func (s *Set) Text(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	spans := s.Find(text)
	if spans == nil {
		return text
	}
	for _, at := range marker.FindAllStringIndex(text, -1) {
		spans = append(spans, Match{at[0], at[1], "", text[at[0]:at[1]]})
	}
	// All secrets go in one pass, the longest first, so that one which holds or
	// overlaps another leaves no remainder.
	slices.SortStableFunc(spans, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span.End <= done {
			continue
		}
		out.WriteString(text[done:max(done, span.Start)])
		out.WriteString(span.marker)
		done = span.End
	}
	return out.String() + text[done:]
}
