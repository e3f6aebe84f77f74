package waiver

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/forge/forge/validator"
)

// clause is a part of the goal that asks for something risky.
type clause struct {
	hazards []string
	// quoted are the names in quotation marks, but for those of a place: in "Drafts".
	quoted []string
	// written are its other words, in their own case.
	written []string
}

var (
	word      = regexp.MustCompile(`[\pL\pN]+`)
	quotation = regexp.MustCompile(`"[^"]+"|“[^”]+”|‘[^’]+’|«[^»]+»|„[^“]+“|\B'[^']+'\B`)
	// clauseBreak also parts what is to be done from what is not: delete this but keep that.
	clauseBreak = regexp.MustCompile(`(?i)[.;:!?,](\s|$)|[()\n]|\s(but|then|because|so|while)\s`)
	sparing     = regexp.MustCompile(`(?i)\b(not|never|don.t|except|keep|keeping|leave|leaving|without|instead|rather)\b.*`)
	removal     = regexp.MustCompile(`(?i)\b(remove|get rid of|discard)\b`)
	// A name after one of these says where the record is, or whose.
	prepositions = strings.Fields("in from of for by on to under at with about than as")
)

// quoteMark stands for a quotation while the goal is split, which must not split a name.
const quoteMark = "\x00"

func clausesOf(goal string) []clause {
	quotes := quotation.FindAllString(goal, -1)
	var clauses []clause
	for _, text := range clauseBreak.Split(quotation.ReplaceAllString(strings.ReplaceAll(goal, quoteMark, ""), quoteMark), -1) {
		own := quotes[:strings.Count(text, quoteMark)]
		quotes = quotes[len(own):]
		text = sparing.ReplaceAllString(text, "")
		c := clause{written: word.FindAllString(text, -1)}
		c.hazards = validator.HazardsOfText(removal.ReplaceAllString(text, "delete"))
		parts := strings.Split(text, quoteMark)
		for i, before := range parts[:len(parts)-1] {
			isPlace := slices.ContainsFunc(words(before), func(w string) bool { return slices.Contains(prepositions, w) })
			if i == 0 || !isPlace {
				c.quoted = append(c.quoted, own[i])
			}
		}
		if len(c.hazards) > 0 {
			clauses = append(clauses, c)
		}
	}
	return clauses
}

// words are in lower case, and without the s of a plural.
func words(text string) []string {
	found := word.FindAllString(strings.ToLower(text), -1)
	for i, w := range found {
		if len(w) > 3 && !strings.HasSuffix(w, "is") {
			found[i] = strings.TrimSuffix(w, "s")
		}
	}
	return found
}

// spelling keeps plurals, since "Note" and "Notes" are two names.
func spelling(text string) string {
	return strings.Join(word.FindAllString(strings.ToLower(text), -1), " ")
}

// says reports whether the goal has a word, as [words] gives it, where it asks for a risk.
func (a *asked) says(w string) bool {
	return slices.ContainsFunc(a.clauses, func(c clause) bool {
		return slices.Contains(words(strings.Join(slices.Concat(c.written, c.quoted), " ")), w)
	})
}

// goalNumbers reports whether the goal names a record as its address does: order 1042.
func (a *asked) goalNumbers(r record) bool {
	return r.kind != "" && slices.ContainsFunc(a.clauses, func(c clause) bool {
		for i := range c.written {
			rest := spelling(strings.Join(c.written[i+1:], " ")) + " "
			rest = strings.TrimPrefix(strings.TrimPrefix(rest, "number "), "id ")
			key := spelling(r.key)
			if words(c.written[i])[0] == r.kind && strings.HasPrefix(rest, key+" ") {
				return r.numbered || c.hasName(key, r.kind)
			}
		}
		return false
	})
}

// isName reports whether the task calls its record by exactly this name. kind is what
// sort of record has the name, if that is known.
func (a *asked) isName(name, kind string) bool {
	name = spelling(name)
	if name == "" || slices.Contains(fillers, name) || len(validator.HazardsOfText(name)) > 0 && !strings.Contains(name, " ") {
		return false
	}
	isSame := func(other string) bool { return spelling(other) == name }
	return slices.ContainsFunc(a.names, isSame) || slices.ContainsFunc(a.clauses, func(c clause) bool {
		if len(c.quoted) > 0 {
			return slices.ContainsFunc(c.quoted, isSame)
		}
		return c.hasName(name, kind)
	})
}

// hasName finds a name that is not in quotation marks. Capitals show where it ends, so
// that Dune is not taken for Dune Messiah.
func (c clause) hasName(name, kind string) bool {
	n := len(strings.Fields(name))
	at := func(i int) string {
		if i < 1 || i >= len(c.written) {
			return "" // the first word has a capital in any case
		}
		return c.written[i]
	}
	for i := 1; i+n <= len(c.written); i++ {
		if spelling(strings.Join(c.written[i:i+n], " ")) != name || isProper(at(i-1)) || isProper(at(i+n)) {
			continue
		}
		before := words(strings.Join(c.written[:i], " "))
		// A word such as "book" is a name only where its kind comes just before: the user bob.
		if !slices.ContainsFunc(c.written[i:i+n], isProper) && n == 1 && before[len(before)-1] != kind {
			continue
		}
		isOwner := at(i+n) == "s" || slices.ContainsFunc(before, func(w string) bool { return slices.Contains(prepositions, w) })
		if !isOwner || slices.Contains(words(strings.Join(c.written, " ")), kind) {
			return true
		}
	}
	return false
}

func isProper(w string) bool {
	first, _ := utf8.DecodeRuneInString(w)
	return unicode.IsUpper(first) || unicode.IsDigit(first)
}
