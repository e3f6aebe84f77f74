package learn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/text/match"
)

// A longer "near" would break with every small change to its row.
const maxNearWords = 6

// lifetime says how long a text of a page is likely to stay as it is. The lowest is the best.
type lifetime int

const (
	given    lifetime = iota // the task or the agent's own input has it
	wording                  // words alone
	numbered                 // perhaps a count, a row's number or an id
	fleeting                 // a date, a time or a token, which a replay today may not expose
)

var (
	dateOrTime = regexp.MustCompile(`(?i)\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d:\d\d|\b(today|yesterday|ago|just now)\b|` +
		`\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\d\.? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
	token = regexp.MustCompile(`^(\d{9,}|[0-9a-f]{8,}|(\pL*\d+\pL+){2,}\d*)$`)
)

// givenText is what the task tells the agent, and what the agent typed.
func (d *draft) givenText() string {
	task := d.source.Task
	texts := slices.Concat([]string{task.Goal}, task.Constraints, task.Replies)
	for _, s := range d.source.Record.Steps {
		if s.Action.Kind == agent.Type && s.Status == agent.OK && !dateOrTime.MatchString(match.Value(s.Action)) {
			texts = append(texts, match.Value(s.Action))
		}
	}
	for _, v := range d.values.variables {
		if v.rank < 2 {
			texts = append(texts, v.value)
		}
	}
	return strings.Join(texts, " ")
}

// hasPhrase reports whether a text has the words of a phrase, in a row.
func hasPhrase(text, phrase string) bool {
	words := strings.Join(match.Words(phrase), " ")
	return words != "" && strings.Contains(" "+strings.Join(match.Words(text), " ")+" ", " "+words+" ")
}

func lifetimeOf(text, known string) lifetime {
	if hasPhrase(known, text) {
		return given
	}
	if when := dateOrTime.FindString(text); when != "" && !strings.Contains(known, when) {
		return fleeting
	}
	found := wording
	for _, word := range match.Words(text) {
		switch {
		case !strings.ContainsFunc(word, unicode.IsDigit) || hasPhrase(known, word):
		case token.MatchString(word):
			return fleeting
		default:
			found = numbered
		}
	}
	return found
}

// locators lists the ways to name el and no other control of its page, the most lasting first.
// crowd are the controls of earlier views of that page, which a search may have hidden since.
func (d *draft) locators(el agent.Element, page agent.Observation, crowd []agent.Element) []benchmarks.Locator {
	type ranked struct {
		benchmarks.Locator
		lifetime
	}
	known := d.givenText()
	var found []ranked
	add := func(l benchmarks.Locator, life lifetime) {
		if life < fleeting && d.values.canWrite(l.Name+" "+l.Near) {
			found = append(found, ranked{l, life})
		}
	}
	for _, name := range slices.Compact([]string{el.Name, ""}) {
		l, life := benchmarks.Locator{Role: el.Role, Name: name}, max(wording, lifetimeOf(name, known))
		rivals := rivalsOf(l, el, page.Elements)
		// A row is named even where it is the only one, since other data may have more.
		if hidden := rivalsOf(l, el, crowd); len(rivals) == 0 && len(hidden) > 0 && name != "" {
			if near := nearTexts(el, hidden, known); len(near) > 0 && lifetimeOf(near[0], known) == given {
				add(benchmarks.Locator{Role: el.Role, Name: name, Near: near[0]}, life)
			}
		}
		if len(rivals) == 0 {
			if name != el.Name {
				life = numbered // the role alone says little
			}
			add(l, life)
			continue
		}
		for _, l.Near = range nearTexts(el, rivals, known) {
			add(l, max(life, lifetimeOf(l.Near, known)))
		}
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.lifetime, b.lifetime) })
	var all []benchmarks.Locator
	for _, one := range found[:min(len(found), 4)] {
		all = append(all, one.Locator)
	}
	return all
}

// rivalsOf lists the controls other than el that a locator would find.
func rivalsOf(l benchmarks.Locator, el agent.Element, all []agent.Element) (rivals []agent.Element) {
	for _, e := range all {
		isItself := e.Ref == el.Ref && e.Name == el.Name && e.Subject == el.Subject
		if !isItself && l.Matches(e.Identity) && !e.Disabled && (!e.Covered || el.Covered) &&
			!scripted.Interchangeable([]agent.Element{el, e}) {
			rivals = append(rivals, e)
		}
	}
	return rivals
}

// nearTexts returns up to two phrases of el's row that no rival's has: the longest that the
// task gives, or else a short one that will last.
func nearTexts(el agent.Element, rivals []agent.Element, known string) []string {
	type phrase struct {
		text string
		life lifetime
		cost int
	}
	words := strings.Fields(el.Subject)
	words = words[:min(len(words), 100)]
	var found []phrase
	for size := 1; size <= maxNearWords; size++ {
		for i := 0; i+size <= len(words); i++ {
			text := strings.Join(words[i:i+size], " ")
			if !placeholder.MatchString(text) {
				text = strings.TrimFunc(text, func(r rune) bool { return !isInWord(r) })
			}
			l := benchmarks.Locator{Near: text}
			if text == "" || slices.ContainsFunc(rivals, func(e agent.Element) bool { return l.Matches(e.Identity) }) {
				continue
			}
			one := phrase{text, lifetimeOf(text, known), max(size-2, 2-size)}
			if one.life == given && len(text) > 2 {
				one.cost = -size
			} else {
				// A piece of a date lasts no longer than the date.
				around := strings.Join(words[max(0, i-1):min(len(words), i+size+1)], " ")
				one.life = max(one.life, wording)
				if when := dateOrTime.FindString(around); when != "" && sharesWord(when, text) {
					one.life = fleeting
				}
			}
			if one.life < fleeting {
				found = append(found, one)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b phrase) int { return cmp.Or(cmp.Compare(a.life, b.life), a.cost-b.cost) })
	var texts []string
	for _, one := range found {
		if len(texts) == 0 || len(texts) == 1 && !strings.Contains(one.text, texts[0]) {
			texts = append(texts, one.text)
		}
	}
	return texts
}

func sharesWord(a, b string) bool {
	return slices.ContainsFunc(match.Words(a), func(word string) bool { return hasPhrase(b, word) })
}

// crowdOf returns the controls of the earlier views of the page with this index that had several like el.
func (d *draft) crowdOf(el agent.Element, index int) (crowd []agent.Element) {
	record := d.source.Record
	letters := strings.Join(strings.FieldsFunc(el.Subject, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	for _, page := range record.Observations[:min(index, len(record.Observations))] {
		alike := slices.DeleteFunc(slices.Clone(page.Elements), func(e agent.Element) bool {
			return e.Role != el.Role || e.Name != el.Name
		})
		if len(alike) > 1 && pathOf(page.URL) == pathOf(record.Page(index).URL) {
			// The row that is most like el's is its own, though its number or its date may have changed.
			slices.SortStableFunc(alike, func(a, b agent.Element) int {
				return cmp.Or(cmp.Compare(shared(letters, b.Subject), shared(letters, a.Subject)),
					cmp.Compare(shared(el.Subject, b.Subject), shared(el.Subject, a.Subject)))
			})
			crowd = append(crowd, alike[1:]...)
		}
	}
	return crowd
}

// inOtherRows returns el as each other row of the page would show it under the pointer.
func inOtherRows(el agent.Element, page agent.Observation) (twins []agent.Element) {
	for _, e := range page.Elements {
		if e.Subject != "" && !strings.Contains(el.Subject, e.Subject) && !strings.Contains(e.Subject, el.Subject) {
			twin := el
			twin.Ref, twin.Subject = e.Ref, e.Subject
			twins = append(twins, twin)
		}
	}
	return twins
}

func pathOf(address string) string {
	path, _, _ := strings.Cut(match.WithoutOrigin(address), "?")
	return path
}

// recordOf returns a number that both the goal and el's row or form have, so that permission
// for el is none for its like on another record's page.
func (d *draft) recordOf(el agent.Element) string {
	for word := range strings.FieldsSeq(d.source.Task.Goal) {
		word = strings.TrimFunc(word, func(r rune) bool { return !isInWord(r) })
		isNumber := len(word) > 2 && strings.ContainsFunc(word, unicode.IsDigit) && d.values.canWrite(word)
		if isNumber && (benchmarks.Locator{Near: word}).Matches(el.Identity) {
			return word
		}
	}
	return ""
}
