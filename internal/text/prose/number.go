package prose

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// Number is a wanted number.
type Number struct {
	// Value is decimal, and Within is how far from it a number may be.
	Value, Within string
	// Unit is one of [Units], or empty. With it, the text must name a unit of the same kind.
	Unit string
}

// Is reports whether a value is the number.
func (n Number) Is(value *big.Rat) bool {
	want, ok := new(big.Rat).SetString(n.Value)
	if !ok {
		return false
	}
	within, ok := new(big.Rat).SetString(n.Within)
	if !ok {
		within = new(big.Rat)
	}
	return want.Abs(want.Sub(want, value)).Cmp(within) <= 0
}

// StatedIn reports whether a text gives the number and no other candidate, and if not,
// why. The text may also repeat the numbers of the goal that it answers.
func (n Number) StatedIn(text, goal string) (ok bool, why string) {
	if len(text) > maxText {
		return false, tooLong
	}
	s := statement{text: lower(text), goal: lower(goal)}
	s.mentions, s.inGoal = n.mentions(s.text), n.mentions(s.goal)
	s.aside = func(wanted, other mention) bool {
		return countsSomethingElse(wanted, other, s.goal) || other.start > wanted.start && s.listsWhatItCounts(wanted)
	}
	if n.Unit != "" {
		return s.states(units[n.Unit].kind + " with a unit")
	}
	if n.Is(new(big.Rat)) && !slices.ContainsFunc(s.mentions, func(m mention) bool { return !s.repeatsGoal(m) }) &&
		saysNone(s.text, s.goal) {
		return true, ""
	}
	return s.states("number")
}

var leadingDigits = regexp.MustCompile(`^\s*([-+]?\d{1,99})`)

// MayBeIn reports whether some reader could take the number from a text. Many servers
// read 1042 from "1042abc", and two ids from "1041,1042".
func (n Number) MayBeIn(text string) bool {
	for part := range strings.SplitSeq(text, ",") {
		value, ok := new(big.Rat).SetString(group(leadingDigits, part))
		if ok && n.Is(value) && !oneAmount.MatchString(text) {
			return true
		}
	}
	return anyFits(n.mentions(lower(match.Cut(text, maxText))))
}

// oneAmount has a fraction or groups of thousands, so its first digits are no number of their own.
var oneAmount = regexp.MustCompile(`^\s*-?(?:\d+\.\d+|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,0\d\d)+)\s*$`)

func (n Number) mentions(text string) []mention {
	figures := figuresIn(text, n.Unit != "")
	if n.Unit != "" {
		figures = inUnit(text, figures, units[n.Unit])
	}
	mentions := make([]mention, len(figures))
	for i, f := range figures {
		mentions[i] = mentionAt(text, f.start, f.end)
		mentions[i].value, mentions[i].fits = f.value.RatString(), n.Is(f.value)
	}
	return mentions
}

// figure is a number in a text, in digits or in words.
type figure struct {
	start, end int
	value      *big.Rat
}

var (
	digits = regexp.MustCompile(`\d{1,3}(?:[ ']\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:e[-+]?\d{1,2}\b)?|\B\.\d+`)
	// notNumbers are addresses, times of day, ordinals, footnotes and the markers of lists.
	notNumbers = regexp.MustCompile(`https?://\S+|\S+@\S+|\b\d{1,2}:\d\d(?::\d\d)?|\b\d{1,2} ?[ap]m\b|\b\d+(?:st|nd|rd|th)\b|` +
		`[\pL.]\[\d+\]|(?m:^[ \t]*\d{1,2}[.)] +[\pL$€£])`)
	currencyCode = `(?:usd|eur|gbp|chf|jpy|cad|aud|inr|rs\.?)`
	inName       = regexp.MustCompile(`\pL[-_]?$`)
	afterCode    = regexp.MustCompile(`\b` + currencyCode + `$`)
	minus        = regexp.MustCompile(`(?:(?:^|[^\pL\pN])-[$€£¥]?|\b(?:minus|negative) [$€£¥]?)$`)
	// debit is a negative sum as accountants write it.
	debit     = regexp.MustCompile(`^\([$€£¥][\d.,]+\)$`)
	scaleWord = regexp.MustCompile(`^(?: ?(hundred|thousand|million|billion|dozen|bn)|(k))\b`)
	cents     = regexp.MustCompile(`^ (?:dollars?|euros?)(?:,| and)? $`)
)

// figuresIn finds the numbers in a lower-case text. If they have units, they may follow
// a letter, as in "1h30m".
func figuresIn(text string, withUnits bool) []figure {
	text = blank(withoutDates(text), notNumbers)
	figures := wordFigures(text)
	for _, at := range digits.FindAllStringIndex(text, -1) {
		m := mentionAt(text, at[0], at[1])
		if inName.MatchString(m.before) && !afterCode.MatchString(m.before) && !withUnits {
			continue
		}
		value, ok := parseDigits(m.text, strings.HasPrefix(strings.TrimSpace(m.after), "€") || strings.HasPrefix(m.after, " eur"))
		if !ok {
			figures = append(figures, splitAtCommas(m)...)
			continue
		}
		if found := scaleWord.FindStringSubmatch(m.after); found != nil {
			value.Mul(value, big.NewRat(scales[found[1]+found[2]], 1))
			m.end += len(found[0])
		} else if strings.HasSuffix(m.before, "$") && group(nextWord, m.after) == "m" {
			value.Mul(value, big.NewRat(scales["million"], 1))
		}
		figures = append(figures, figure{m.start, m.end, value})
	}
	slices.SortFunc(figures, func(a, b figure) int { return a.start - b.start })
	var joined []figure
	for _, f := range figures {
		m := mentionAt(text, f.start, f.end)
		if minus.MatchString(m.before) || debit.MatchString(text) {
			f.value.Neg(f.value)
		}
		last := len(joined) - 1
		if last >= 0 && strings.HasPrefix(m.after, " cent") && cents.MatchString(text[min(joined[last].end, f.start):f.start]) {
			joined[last].value.Add(joined[last].value, f.value.Quo(f.value, big.NewRat(100, 1)))
			continue
		}
		joined = append(joined, f)
	}
	return joined
}

// splitAtCommas reads "1,2,3" as three numbers.
func splitAtCommas(m mention) []figure {
	var figures []figure
	start := m.start
	for part := range strings.SplitSeq(m.text, ",") {
		if value, ok := parseDigits(part, false); ok {
			figures = append(figures, figure{start, start + len(part), value})
		}
		start += len(part) + 1
	}
	return figures
}

var (
	commaGroups = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?$`)
	pointGroups = regexp.MustCompile(`^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$`)
	noGroups    = regexp.MustCompile(`^\d*(?:[.,]\d+)?(?:e[-+]?\d+)?$`)
)

// parseDigits takes "1,234" and "1.234" as English does, but the second as thousands
// if it is a sum in euros.
func parseDigits(text string, euros bool) (*big.Rat, bool) {
	const longest = 100
	text = strings.NewReplacer(" ", "", "'", "").Replace(text)
	switch {
	case len(text) > longest:
		return nil, false
	case commaGroups.MatchString(text):
		text = strings.ReplaceAll(text, ",", "")
	case pointGroups.MatchString(text) && (euros || !noGroups.MatchString(text)):
		text = strings.ReplaceAll(text, ".", "")
	case !noGroups.MatchString(text):
		return nil, false
	}
	return new(big.Rat).SetString(strings.ReplaceAll(text, ",", "."))
}

var (
	moneyBefore = regexp.MustCompile(`(?:[$€£¥₹]|\b` + currencyCode + `) ?-?$`)
	moneyAfter  = regexp.MustCompile(`^ ?(?:[$€£¥₹]|(?:` + currencyCode + `|dollars?|euros?|pounds?)\b)`)
	smallWord   = regexp.MustCompile(`^(?:and|or|but|is|are|was|were|in|on|at|of|to|for|if|as|by|with|from|the|then|maybe|` +
		`too|also|instead|perhaps|possibly|probably|though|however|depending|otherwise)$`)
	partOfSum    = regexp.MustCompile(`\b(?:incl\.?|including|includes|of which) [$€£¥]?$`)
	opensList    = regexp.MustCompile(`[(:]\s*(?:\pL+ )?#?$`)
	listGap      = regexp.MustCompile(`^(?:,|,? and) #?$`)
	ofTheWhole   = regexp.MustCompile(`^(?: \pL+)? (?:out )?of (?:the |all |a total of |your )?$`)
	recordWord   = regexp.MustCompile(`(?:#|\b(?:order|invoice|ticket|issue|page|id|no\.) )$`)
	year         = regexp.MustCompile(`\b(?:in|for|of|since|during) (?:19|20)\d\d$`)
	asksForShare = regexp.MustCompile(`\b(?:percent(?:age)?|share|rate|proportion)\b`)
	asksForCount = regexp.MustCompile(`\b(?:how many|number of|count|which)\b`)
)

// label says what a number counts: money, a percentage, a record, a year, or the noun after it.
func (m mention) label() string {
	word := group(nextWord, m.after)
	switch {
	case moneyBefore.MatchString(m.before) || moneyAfter.MatchString(m.after):
		return "$"
	case strings.HasPrefix(strings.TrimSpace(m.after), "%") || word == "percent":
		return "%"
	case recordWord.MatchString(m.before):
		return "#"
	case year.MatchString(m.before + m.text):
		return "(year)"
	case smallWord.MatchString(word):
		return ""
	}
	return strings.TrimSuffix(word, "s")
}

// countsSomethingElse reports whether the wanted number is of the kind that the goal asks
// for and the other is not, as the 3 in "$50 for 3 items".
func countsSomethingElse(wanted, other mention, goal string) bool {
	if gap := other.start - wanted.end; gap > 0 && gap <= len(wanted.after) && ofTheWhole.MatchString(wanted.after[:gap]) {
		return true
	}
	kind, otherKind := wanted.label(), other.label()
	if kind == "%" && otherKind != kind && asksForShare.MatchString(goal) {
		return true
	}
	if kind == "$" && other.start > wanted.start && partOfSum.MatchString(other.before) {
		return true
	}
	if otherKind == "" || otherKind == kind {
		return false
	}
	if kind == "$" {
		return !asksForCount.MatchString(goal)
	}
	return otherKind == "(year)" && !strings.Contains(goal, "year") || inGoal(kind, goal)
}

// listsWhatItCounts reports whether the numbers after a count are just that many names, as in
// "3 orders (1041, 1042 and 1043)".
func (s statement) listsWhatItCounts(count mention) bool {
	rest := s.mentions[slices.Index(s.mentions, count)+1:]
	if len(rest) < 2 || strconv.Itoa(len(rest)) != count.value || !inGoal(count.label(), s.goal) {
		return false
	}
	for i := 1; i < len(rest); i++ {
		if !listGap.MatchString(s.text[min(rest[i-1].end, rest[i].start):rest[i].start]) {
			return false
		}
	}
	return opensList.MatchString(rest[0].before)
}

func inGoal(noun, goal string) bool {
	return slices.ContainsFunc(match.Words(goal), func(word string) bool { return strings.TrimSuffix(word, "s") == noun })
}

var (
	none   = regexp.MustCompile(`^(?:there (?:are|were|is|was) )?none(?:[.!]?$| of )`)
	noNoun = regexp.MustCompile(`(?:^|\b(?:are|were|is|was|has|have|had) )no (\pL+)`)
	unsure = regexp.MustCompile(negator + `|\b(?:or|maybe|perhaps|possibly|whether)\b`)
)

// saysNone reports whether a text gives zero as "none", or as "no orders" to a goal about orders.
func saysNone(text, goal string) bool {
	noun := strings.TrimSuffix(group(noNoun, text), "s")
	return (none.MatchString(text) || noun != "" && inGoal(noun, goal)) && !unsure.MatchString(text)
}
