package prose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// List says what is wanted of a list that is written as text.
type List struct {
	// Len is how many items are wanted.
	Len int
	// IsItem reports whether a text is exactly one of the wanted items. An item may hold
	// a comma or an "and", so only the wanted ones can show where it ends.
	IsItem func(text string) bool
	// Accepts reports whether these are the wanted items.
	Accepts func(items []string) bool
}

var (
	bullet    = regexp.MustCompile(`(?m)^[ \t]*(?:[-+•·‣◦]|\d{1,3}[.)]|\(\d{1,3}\)|[a-z]\))[ \t]+(?:\[[ x]\] )?(.*)$`)
	tableRow  = regexp.MustCompile(`(?m)^[ \t]*\|(?: *\d+ *\|)?([^|\n]*)\|.*$`)
	tableHead = regexp.MustCompile(`(?m)^.*\n[ \t]*\|[-:| ]+$`)
	separator = regexp.MustCompile(`(?i) *(?:[,;]? (?:and then|and|then|&|followed by|as well as) |[,;|\n]| -> | → | [>/] | \d{1,2}[.)] )\s*`)
	counter   = regexp.MustCompile(`(?i)^(?:\(?\d{1,2}[.)]|first(?:ly)?,?|second(?:ly)?,?|third(?:ly)?,?|finally,?|both|then) `)
	remark    = regexp.MustCompile(`^(?: \([^()]*\)\.?$| [-—] |—|: | by )`)
	// opening ends the words that lead up to a list, and closing starts those after it.
	opening = regexp.MustCompile(`(?i):\s+|[.!] | [-—] |\b(?:are|is|were|was|includes?|contains?|found|has|have|lists?|shows?|` +
		`wrote|bought|purchased|borrowed|ordered|namely|holds?)\s+`)
	closing = regexp.MustCompile(`(?i)[.!](?:\s|$)|\n\n|,? (?:are|is|were|was|have|has|both|in that order|in this order)\b`)
	// hedging words, beside a list, leave its items open or add to them.
	hedging = regexp.MustCompile(`(?i)\b(?:or|either|maybe|perhaps|possibly|might|also|too|others?|another|etc|plus|` +
		`rest|remaining|candidates?|additional(?:ly)?|besides|alternatively|as well|so is|so was|unsure|wrong|incorrect|except|excluding)\b`)
	denying = regexp.MustCompile(`(?i)` + negator + `|\bnone of\b`)
	noItems = regexp.MustCompile(`(?i)^(?:|none|nothing|n/a|there (?:are|were) none|(?:there (?:are|were) )?no [\pL ]+)\.?$`)
)

// StatedIn reports whether a text gives the list and nothing besides, and if not, why.
// The text may repeat words of the goal that it answers.
func (l List) StatedIn(text, goal string) (ok bool, why string) {
	if len(text) > maxText {
		return false, tooLong
	}
	text = Plain(text)
	if noItems.MatchString(text) && !strings.Contains(strings.ToLower(text), "idea") && l.Accepts(nil) {
		return true, ""
	}
	open := func(words string) bool { return leavesOpen(words, lower(goal)) }
	rows := tableHead.ReplaceAllString(text, "")
	for _, line := range []*regexp.Regexp{bullet, tableRow} {
		var items []string
		for _, found := range line.FindAllStringSubmatch(rows, -1) {
			items = append(items, l.tidy(found[1], open))
		}
		if len(items) == 0 || len(items) == 1 && !l.Accepts(items) {
			continue
		}
		if open(line.ReplaceAllString(rows, "")) {
			return false, "the words around its items deny them, or leave them open"
		}
		return l.Accepts(items), describeItems(items)
	}
	return l.statedInline(text, open)
}

// statedInline tries each place where the list may start and end in a sentence.
func (l List) statedInline(text string, open func(string) bool) (ok bool, why string) {
	const mostPlaces = 12
	starts, ends := []int{0}, []int{len(text)}
	for _, at := range opening.FindAllStringIndex(text, mostPlaces) {
		starts = append(starts, at[1])
	}
	for _, at := range closing.FindAllStringIndex(text, mostPlaces) {
		ends = append(ends, at[0])
	}
	for _, start := range starts {
		for _, end := range ends {
			if start >= end || !l.Accepts(l.split(text[start:end], open)) {
				continue
			}
			if !open(text[:start]+" "+text[end:]) && !moreItems.MatchString(text[end:]) {
				return true, ""
			}
			why = "the words around its items deny them, or leave them open"
		}
	}
	if why == "" {
		why = describeItems(l.split(text[starts[min(1, len(starts)-1)]:], open))
	}
	return false, why
}

// moreItems is a further name after a list, as in "Dune is one, and Emma is the second".
var moreItems = regexp.MustCompile(`(?:\b[Aa]nd|[,;]) \p{Lu}\pL|^[.\n]\s+\p{Lu}\pL+\.?$`)

// leavesOpen reports whether the words beside a list hedge or deny it. Those of the
// goal do not, as in "the books that are not in stock are".
func leavesOpen(words, goal string) bool {
	own := func(word string) bool { return !slices.Contains(match.Words(goal), word) }
	for _, found := range subject.FindAllStringSubmatch(words, -1) {
		if name := strings.ToLower(found[1]); own(name) && !pronoun.MatchString(name) {
			return true
		}
	}
	words = strings.TrimRight(asides.ReplaceAllString(strings.ToLower(words), ""), ":. \n")
	if slices.ContainsFunc(hedging.FindAllString(words, -1), own) {
		return true
	}
	return len(denying.FindAllString(words, -1)) > len(denying.FindAllString(goal, -1)) || farDenial.MatchString(words)
}

var (
	// asides have the words of a hedge, and are none.
	asides = regexp.MustCompile(`\bno others?\b|\bnot find any others?\b|` +
		`\b(?:would you like|do you (?:want|need)|let me know|shall i|should i|i can also)\b[^.?!\n]*`)
	// subject is a name of which a sentence says something, and so perhaps one more item.
	subject = regexp.MustCompile(`(?:^|[.!\n] *)(\p{Lu}\pL+)(?: \p{Lu}\pL+)* (?:is|was) \pL`)
	pronoun = regexp.MustCompile(`^(?:it|this|that|there|here|below|each|the|answer|result|everything|nothing|task)$`)
)

// split cuts a text at its separators, but for those inside a wanted item.
func (l List) split(text string, open func(string) bool) []string {
	const mostInItem = 12
	cuts := append(separator.FindAllStringIndex(text, (l.Len+1)*mostInItem), []int{len(text), len(text)})
	var items []string
	for start, i := 0, 0; i < len(cuts); i++ {
		if len(items) > l.Len {
			return append(items, text[start:]) // there are too many already
		}
		for last := min(i+mostInItem, len(cuts)-1); last > i; last-- {
			if l.IsItem(withoutParenthesis(trimItem(text[start:cuts[last][0]]), open)) {
				i = last
			}
		}
		if item := l.tidy(text[start:cuts[i][0]], open); item != "" {
			items = append(items, item)
		}
		start = cuts[i][1]
	}
	return items
}

var parenthesis = regexp.MustCompile(` \([^()]*\)\.?$`)

func withoutParenthesis(item string, open func(string) bool) string {
	if found := parenthesis.FindString(item); strings.Contains(found, ",") && !open(found) {
		return strings.TrimSuffix(item, found)
	}
	return item
}

func trimItem(item string) string {
	return counter.ReplaceAllString(strings.Trim(item, " \t[]"), "")
}

// tidy drops a remark after a wanted item, as in "Dune (1965)", unless it takes the item back.
func (l List) tidy(item string, open func(string) bool) string {
	const longest = 300
	if item = strings.TrimSpace(item); l.IsItem(item) {
		return item
	}
	item = trimItem(item)
	if l.IsItem(item) {
		return item
	}
	for at := min(len(item), longest) - 1; at > 0; at-- {
		if remark.MatchString(item[at:]) && l.IsItem(item[:at]) && !open(item[at:]) {
			return item[:at]
		}
	}
	return item
}

func describeItems(items []string) string {
	if len(items) == 0 {
		return "it lists nothing"
	}
	return "its items are " + match.Excerpt(`"`+strings.Join(items, `", "`)+`"`)
}
