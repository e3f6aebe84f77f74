package baseline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
)

// value is a literal in the goal: something to type or choose, or the name of a
// record. Which it is often shows only on the page, so record is a first guess.
type value struct {
	text string
	// label holds the words around it that may name its field.
	label  []string
	record bool
	quoted bool
	// listed says that it continues a list, as in "A, B and C".
	listed bool
	placed bool
}

const month = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`

var (
	// literal finds unquoted values: an address, a date, a sum, a file's name,
	// anything with a digit, or a run of capitalised words.
	literal = regexp.MustCompile(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\d{1,2}:\d\d [AP]M|` + month + ` \d{1,2},? \d{4}|\d{1,2} ` + month + ` \d{4}|[$€£]\s?\d(?:[\d,]*\d)?(?:\.\d+)?|` +
		`\b[\w-]+\.[a-z]{2,4}\b|\B-\d+|\b[\pL\d-]*\d(?:[\pL\d/:.-]*[\pL\d])?|\p{Lu}[\pL\d-]*(?: (?:& )?\p{Lu}[\pL\d-]*)*`)
	labelAfter = regexp.MustCompile(`(?i)^\s+(?:as|in|into|for)\s+(?:the|its|my|a|an)\s+([\pL ]+?)(?:\s+(?:and|of|for|field|box)\b|[,.]|$)`)
	measure    = regexp.MustCompile(`^(?:[$€£].*|\d+\.\d+)$`)
	listJoint  = regexp.MustCompile(`^(?:,|,? and) $`)

	// introduces holds the words after which a value is new content.
	introduces = vocabulary("to as with saying named called titled using into because")
	creates    = vocabulary("add create new make compose write send email message invite register transfer wire book schedule log login sign upload post")
)

func readValues(c clause) []*value {
	masked := maskQuotations(c.text)
	spans := quotation.FindAllStringIndex(c.text, -1)
	// The first word is capitalised because it is first.
	verbEnd := max(0, strings.IndexAny(masked, " _"))
	if c.kind == stating && !stopWords[c.verb] && narrates.MatchString(masked) {
		verbEnd = 0 // unless it is a name
	}
	for _, at := range literal.FindAllStringIndex(strings.ReplaceAll(masked[verbEnd:], "_", " "), -1) {
		if text := masked[verbEnd+at[0] : verbEnd+at[1]]; text != "I" && (c.kind != stating || !stopWords[strings.ToLower(text)]) {
			spans = append(spans, []int{verbEnd + at[0], verbEnd + at[1]})
		}
	}
	slices.SortFunc(spans, func(a, b []int) int { return a[0] - b[0] })

	var values []*value
	end := 0
	for _, at := range spans {
		if at[0] < end {
			continue
		}
		v := &value{text: c.text[at[0]:at[1]], quoted: masked[at[0]] == '_'}
		if parts := quotation.FindStringSubmatch(v.text); v.quoted && parts != nil {
			v.text = cmp.Or(parts[1:]...)
		}
		gap, rest := masked[end:at[0]], masked[at[1]:]
		// "ZIP code" and "From" in "From: ..." name a field and are no value.
		if !v.quoted && len(spans) > 1 && (strings.HasPrefix(rest, ":") || labels[strings.ToLower(v.text)] != nil) {
			continue
		}
		before := words(gap[strings.LastIndexByte(gap, ',')+1:])
		v.label = before[max(0, len(before)-5):]
		if after := labelAfter.FindStringSubmatch(rest); after != nil && (c.kind == filling || strings.HasPrefix(rest, " as ")) {
			v.label = append(slices.Clone(v.label), words(after[1])...)
		}
		if n := len(values); n > 0 && listJoint.MatchString(strings.TrimSuffix(gap, "#")) {
			v.listed, v.label, v.record = true, values[n-1].label, values[n-1].record
		} else {
			v.record = isRecord(c, v, before, rest, n == 0)
		}
		values = append(values, v)
		end = at[1]
	}
	return values
}

// isRecord guesses from the grammar whether a value picks out something that
// exists. before holds the words since the last value, and rest the text after.
func isRecord(c clause, v *value, before []string, rest string, first bool) bool {
	meant := slices.DeleteFunc(slices.Clone(before), func(w string) bool {
		return w == "the" || w == "my" || w == "a" || w == "an"
	})
	last := ""
	if len(meant) > 0 {
		last = meant[len(meant)-1]
	}
	switch {
	case measure.MatchString(v.text) && !v.quoted:
		return false
	case strings.HasPrefix(rest, "'s") || strings.HasPrefix(rest, "’s"):
		return true
	case c.kind == stating || c.kind == finding || c.kind == asking:
		return true
	case c.kind == clicking:
		return !first && shared([]string{"of", "for", "by", "next"}, before) > 0
	case c.kind == filling:
		return last == "of" || last == "for"
	case c.verb == "enable" || c.verb == "disable":
		return shared([]string{"of", "for"}, before) > 0
	case creates[c.verb]:
		// "Add X to the list" takes something that may exist; "add a note X" does not.
		return last == "of" || first && c.verb == "add" && len(meant) == 1 && !slices.Contains(before, "a")
	case first && len(meant) >= 2 && introduces[meant[1]]:
		return true // the preposition belongs to the verb, as in "reply to"
	case c.kind == doing && first && (last == "named" || last == "called" || last == "titled" ||
		slices.Contains(before, "subject")):
		return true
	default:
		return !slices.ContainsFunc(before, func(w string) bool { return introduces[w] })
	}
}

// textFor writes the value as a field of the given input type takes it.
func (v *value) textFor(field agent.Element) string {
	if date, ok := v.date(); ok && field.Type == "date" {
		return date.Format(time.DateOnly)
	}
	if clock, err := time.Parse("3:04 PM", v.text); err == nil && field.Type == "time" {
		return clock.Format("15:04")
	}
	if sum := money.FindStringSubmatch(v.text); sum != nil && sum[0] == v.text && (!v.quoted || field.Type == "number") {
		return strings.ReplaceAll(sum[1], ",", "")
	}
	return v.text
}

func (v *value) date() (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, "1/2/2006", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006"} {
		if date, err := time.Parse(layout, v.text); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}

// fit says how well the value's label and form suit a field; 0 is not at all.
func (v *value) fit(field agent.Element) float64 {
	name := words(field.Name + " " + field.Description)
	if field.Type == "password" {
		name = append(name, "password")
	}
	score := 0.0
	for i, word := range v.label {
		// A label's last word is its head: in "billing city", "city".
		weight := 1 + float64(i+1)/float64(len(v.label))
		switch {
		case word == "to" || word == "from":
			if slices.Contains(labels[word], firstWord(field.Name)) {
				score += weight
			}
		case stopWords[word]:
		case slices.ContainsFunc(name, func(w string) bool { return stem(w) == stem(word) }):
			score += weight
		case shared(labels[word], name) > 0:
			score += weight / 2
		}
	}
	_, isDate := v.date()
	switch {
	case strings.Contains(v.text, "@") && !strings.Contains(v.text, " ") &&
		(field.Type == "email" || shared([]string{"email", "to", "recipient"}, name) > 0),
		money.FindString(v.text) == v.text && shared([]string{"amount", "price", "sum", "limit"}, name) > 0,
		isDate && (field.Type == "date" || slices.Contains(name, "date")):
		score += 2
	}
	if score == 0 {
		return 0
	}
	// Of "Name" and "Name on card", the shorter is the better guess for "name".
	return score + 0.5/float64(1+len(name))
}
