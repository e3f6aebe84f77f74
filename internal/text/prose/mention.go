package prose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// mention is one place where a text names a number or a date.
type mention struct {
	// before and after are the text on either side, as far as it can bear on the mention.
	before, text, after string
	start, end          int
	// value is the same for two mentions of the same thing.
	value string
	// fits says that it may be the wanted value, and doubt why it may also be another.
	fits  bool
	doubt string
}

func mentionAt(text string, start, end int) mention {
	const reach = 120
	return mention{
		before: text[max(0, start-reach):start], text: text[start:end], after: text[end:min(len(text), end+reach)],
		start: start, end: end,
	}
}

var (
	lastWord = regexp.MustCompile(`(\pL+)[ #$€£]*$`)
	nextWord = regexp.MustCompile(`^[ -]?(\pL+)`)
)

func group(pattern *regexp.Regexp, text string) string {
	if found := pattern.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

const (
	negator = `(?:\b(?:not|never|neither|nor|cannot|unable to)|n't)`
	// lead is what may stand between a word and the value that it is about.
	lead = `(?: (?:on|the|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?|usd|eur|gbp))* ?["'(]?(?:us)?[#$€£¥]? ?$`
)

var (
	// In "the orders that were not shipped are 42", the verb ends what "not" is about.
	nearDenial = regexp.MustCompile(negator + `((?: \pL+){0,2})` + lead)
	linkVerb   = regexp.MustCompile(`\b(?:is|are|was|were|but|until|only|just|totals|equals)\b`)
	farDenial  = regexp.MustCompile(`(?:` + negator + `(?: \pL+){0,2} (?:think|believe|confirm|verify|say|tell|know|sure|certain|` +
		`determine|find|true|case)|\b(?:doubt|unsure|unclear|false that|whether))\b([^.,;:!?\n]*)$`)
	exclusion = regexp.MustCompile(`\b(?:no longer|instead of|rather than|other than|anything but|except|(?:is|are|was|were) no)` + lead)
	bound     = regexp.MustCompile(`(\b(?:(?:more|less|fewer|greater|higher|lower|earlier|later) than|at least|at most|` +
		`up to|over|under|above|below|before|after)|[<>≤≥]=?)` + lead)
	laterDenial = regexp.MustCompile(`^["')]?(?: \pL+)? (?:is|was|would be)(?:(?: not|n't) (?:the|it|correct|right|true)| wrong| incorrect)\b|` +
		`^\? no\b`)
	openEnd = regexp.MustCompile(`^\+(?:\D|$)|^ ?[%€$£]?(?: \pL+)?[, (]+(?:or|(?:and )?(?:maybe|possibly|perhaps))\b`)
	// choice joins two candidates, or the ends of a range.
	choice = regexp.MustCompile(`^ ?[%€$£]?(?:(?: \pL+)?[, (]+(?:or|maybe|possibly|perhaps)\b[^.;\n]{0,20}| ?[-/] ?| to )[#$€£]?$`)
)

// denied reports whether the text says that the value is something else.
func (m mention) denied(goal string) bool {
	if found := nearDenial.FindStringSubmatch(m.before); found != nil && !linkVerb.MatchString(found[1]) {
		return true
	}
	if found := farDenial.FindStringSubmatch(m.before); found != nil && !strings.Contains(found[1], " but ") {
		return true
	}
	limit := group(bound, m.before)
	return exclusion.MatchString(m.before) || laterDenial.MatchString(m.after) || limit != "" && !strings.Contains(goal, limit)
}

// statement is a text with its mentions, and the goal that it answers with the goal's.
type statement struct {
	text, goal       string
	mentions, inGoal []mention
	// aside reports whether another mention is plainly about something else than the wanted one.
	aside func(wanted, other mention) bool
}

// repeatsGoal reports whether a mention only repeats one of the goal's. The wanted value may
// be in the goal by chance, so it counts as repeated only beside the same word.
func (s statement) repeatsGoal(m mention) bool {
	return slices.ContainsFunc(s.inGoal, func(g mention) bool {
		sameWord := func(a, b string) bool { return a == b && a != "" && !linkVerb.MatchString(a) }
		return g.value == m.value && (!m.fits ||
			sameWord(group(lastWord, g.before), group(lastWord, m.before)) ||
			sameWord(group(nextWord, g.after), group(nextWord, m.after)))
	})
}

var offersChoice = regexp.MustCompile(`\b(?:which|or)\b`)

// states reports whether the text gives the wanted value and no other. noun names its kind.
func (s statement) states(noun string) (ok bool, why string) {
	const most = 100
	if len(s.mentions) > most {
		return false, "it names too many candidates"
	}
	var own, repeated []mention
	for i, m := range s.mentions {
		switch denied := m.denied(s.goal); {
		case m.fits && denied && !s.repeatsGoal(m):
			return false, "it denies " + m.text + ", or gives it only as a limit"
		case m.fits && s.isOneOfSeveral(i):
			return false, "it gives " + m.text + " as one of several candidates"
		case denied:
		case s.repeatsGoal(m):
			repeated = append(repeated, m)
		default:
			own = append(own, m)
		}
	}
	if len(own) == 0 && (offersChoice.MatchString(s.goal) || len(strings.Fields(s.text)) <= 3) {
		own = repeated
	}
	at := slices.IndexFunc(own, func(m mention) bool { return m.fits && m.doubt == "" })
	if at < 0 {
		return false, whyNone(own, noun)
	}
	for _, other := range own {
		if !other.fits && !s.aside(own[at], other) {
			return false, "it names several candidates, such as " + own[at].text + " and " + match.Excerpt(other.text)
		}
	}
	return true, ""
}

// isOneOfSeveral reports whether the mention at i is joined to another value, as in "41 or 42".
func (s statement) isOneOfSeveral(i int) bool {
	m := s.mentions[i]
	joined := func(a, b mention) bool { return a.end <= b.start && choice.MatchString(s.text[a.end:b.start]) }
	if i > 0 && !s.mentions[i-1].fits && joined(s.mentions[i-1], m) {
		return true
	}
	if i+1 < len(s.mentions) && joined(m, s.mentions[i+1]) {
		return !s.mentions[i+1].fits
	}
	return openEnd.MatchString(m.after)
}

func whyNone(mentions []mention, noun string) string {
	if len(mentions) == 0 {
		return "it gives no " + noun
	}
	if i := slices.IndexFunc(mentions, func(m mention) bool { return m.fits }); i >= 0 {
		return mentions[i].doubt
	}
	return "the " + noun + " that it gives is " + match.Excerpt(mentions[0].text)
}

func anyFits(mentions []mention) bool {
	return slices.ContainsFunc(mentions, func(m mention) bool { return m.fits })
}

func lower(text string) string { return strings.ToLower(Plain(text)) }
