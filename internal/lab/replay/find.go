package replay

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

// volatile matches what differs between two visits to the same page: times,
// countdowns, generated tokens, and what redaction took out.
var volatile = regexp.MustCompile(`(?i)\[redacted(:\d+)?\]|\b\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+Z?|\b\d{1,2}:\d\d(:\d\d(\.\d+)?)?|` +
	`\b\d+ ?(ms|s|secs?|seconds?|mins?|minutes?)\b|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{16,}\b`)

func withoutVolatile(text string) string { return volatile.ReplaceAllString(text, "*") }

// alike reports whether a recorded text is the live one, but for its volatile parts.
func alike(recorded, live string) bool {
	if recorded == live {
		return true
	}
	parts := volatile.Split(recorded, -1)
	if len(parts) == 1 {
		return false
	}
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	same, err := regexp.MatchString(`(?s)^`+strings.Join(parts, ".+?")+`$`, live)
	return err == nil && same
}

// find returns the element of the page now that is the one wanted on the page
// then. It goes from the whole identity to less of it, and never guesses: a
// wrong match would act on another record of the user's app.
func find(want agent.Element, then, now agent.Observation, goal string) (agent.Element, bool) {
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, alike} {
		same := func(e agent.Element) bool {
			return sameKind(want, e, equal) && equal(want.Href, e.Href) && equal(want.FormAction, e.FormAction) &&
				equal(want.Subject, e.Subject)
		}
		matches := filter(now.Elements, same)
		if len(matches) == 0 {
			continue
		}
		// Identical elements are told apart by their order.
		earlier := filter(then.Elements, same)
		if n := slices.IndexFunc(earlier, func(e agent.Element) bool { return e.Ref == want.Ref }); n >= 0 &&
			len(earlier) == len(matches) {
			return matches[n], true
		}
		if len(matches) == 1 || want.Href != "" && !strings.HasSuffix(want.Href, "#") {
			return matches[0], true
		}
	}

	related := func(e agent.Element) bool { return sameKind(want, e, alike) }
	namesakes := filter(then.Elements, func(e agent.Element) bool { return related(e) && e.Ref != want.Ref })
	// The words that made it this one must still be there: those that the goal
	// names, and those that set it apart from the others of its name.
	keywords := filter(match.Words(withoutVolatile(want.Subject)), func(word string) bool {
		named := strings.ContainsFunc(word, unicode.IsDigit) && slices.Contains(match.Words(goal), word)
		return named || slices.ContainsFunc(namesakes, func(e agent.Element) bool {
			return !slices.Contains(match.Words(e.Subject), word)
		})
	})
	inGoal := filter(keywords, func(w string) bool { return slices.Contains(match.Words(goal), w) })
	for _, needed := range [][]string{keywords, inGoal} {
		if len(needed) == 0 && len(namesakes) > 0 {
			continue
		}
		found := filter(now.Elements, func(e agent.Element) bool {
			has := match.Words(e.Subject)
			return related(e) && !slices.ContainsFunc(needed, func(w string) bool { return !slices.Contains(has, w) }) &&
				(want.Editable || overlap(match.Words(want.Subject), has) >= 0.5)
		})
		if len(found) == 1 {
			return found[0], true
		}
	}
	// An address that no other control had says which one it is.
	address := func(e agent.Element) bool {
		return related(e) && e.Href == want.Href && e.FormAction == want.FormAction
	}
	if found := filter(now.Elements, address); len(found) == 1 && len(namesakes) > 0 &&
		!slices.ContainsFunc(namesakes, address) {
		return found[0], true
	}
	return agent.Element{}, false
}

func sameKind(a, b agent.Element, equal func(a, b string) bool) bool {
	return a.Tag == b.Tag && a.Role == b.Role && a.Type == b.Type && equal(a.Name, b.Name)
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}

// overlap is the share of a's words that b has too.
func overlap(a, b []string) float64 {
	if len(a) == 0 {
		return 1
	}
	return float64(len(filter(a, func(w string) bool { return slices.Contains(b, w) }))) / float64(len(a))
}
