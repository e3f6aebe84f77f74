package prose

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/forge/forge/internal/text/match"
)

// Date is a wanted day, written as 2026-03-04.
type Date string

// StatedIn reports whether a text gives the date and no other candidate, and if not,
// why. The text may also repeat the dates of the goal that it answers.
func (d Date) StatedIn(text, goal string) (ok bool, why string) {
	if len(text) > maxText {
		return false, tooLong
	}
	s := statement{text: lower(text), goal: lower(goal), aside: func(wanted, other mention) bool {
		return isAboutGoal(wanted, goal) && !isAboutGoal(other, goal) && group(eventWord, other.before) != ""
	}}
	// A goal that is about one year lets the answer leave it out.
	years := slices.Compact(slices.Sorted(slices.Values(anyYear.FindAllString(s.goal, -1))))
	yearKnown := len(years) == 1 && strings.HasPrefix(string(d), years[0])
	s.mentions, s.inGoal = d.mentions(s.text, yearKnown), d.mentions(s.goal, yearKnown)
	for _, m := range s.mentions {
		if m.fits && (dayBefore.MatchString(m.before) || dayAfter.MatchString(m.after)) {
			return false, "it gives " + m.text + " as one of several candidates"
		}
	}
	return s.states("date")
}

// MayBeIn reports whether some reader could take the date from a text.
func (d Date) MayBeIn(text string) bool {
	return anyFits(d.mentions(lower(match.Cut(text, maxText)), true))
}

// ParseDate reads a text that is one date with its year. Where the order of day and
// month is open, the month comes first.
func ParseDate(text string) (Date, bool) {
	days := daysIn(lower(text))
	if len(days) != 1 || strings.HasPrefix(days[0].readings[0], noYear) {
		return "", false
	}
	return Date(days[0].readings[0]), true
}

var eventWord = regexp.MustCompile(`\b(\pL{3,}?)(?:ed|es|s)(?: on|:)? (?:\pL+day,? )?$`)

// isAboutGoal reports whether the verb before a date, as in "shipped on", is one of the goal's.
func isAboutGoal(m mention, goal string) bool {
	stem := group(eventWord, m.before)
	if n := len(stem); n > 1 && stem[n-1] == stem[n-2] {
		stem = stem[:n-1]
	}
	return stem != "" && strings.Contains(strings.ToLower(goal), stem)
}

func (d Date) mentions(text string, yearKnown bool) []mention {
	var mentions []mention
	for _, day := range daysIn(text) {
		m := mentionAt(text, day.start, day.end)
		m.value, m.fits = day.readings[0][len(noYear):], slices.Contains(day.readings, string(d))
		switch {
		case len(day.readings) > 1:
			m.doubt = fmt.Sprintf("%s is ambiguous: it may be %s or %s", m.text, day.readings[0], day.readings[1])
		case strings.HasPrefix(day.readings[0], noYear):
			m.fits = strings.HasSuffix(string(d), m.value)
			if !yearKnown {
				m.doubt = m.text + " is ambiguous: it has no year"
			}
		case !m.fits && strings.HasSuffix(string(d), m.value):
			m.value = day.readings[0] // the same day of another year
		}
		mentions = append(mentions, m)
	}
	return mentions
}

// noYear stands for a year that is left out. It is a leap year.
const noYear = "0000"

// day is a date in a text, with each way to read it.
type day struct {
	start, end int
	readings   []string
}

// monthNames are in English, German, French and Spanish.
var monthNames = []string{
	"january|januar|janvier|enero|jan", "february|februar|février|febrero|feb", "march|märz|mars|marzo|mar",
	"april|avril|abril|apr", "mayo|may|mai", "june|juni|juin|junio|jun", "july|juli|juillet|julio|jul",
	"august|août|agosto|aug", "september|septembre|septiembre|sept|sep", "october|oktober|octobre|octubre|oct",
	"november|novembre|noviembre|nov", "december|dezember|décembre|diciembre|dec",
}

var ordinals = strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
	thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth twenty-first twenty-second
	twenty-third twenty-fourth twenty-fifth twenty-sixth twenty-seventh twenty-eighth twenty-ninth thirtieth thirty-first`)

var (
	monthName = `(?P<m>` + strings.Join(monthNames, "|") + `)\b`
	dayNumber = `(?P<d>\d{1,2}|` + strings.Join(ordinals, "|") + `)(?:st|nd|rd|th|er)?`
	yearAfter = `(?:\.?(?:,? ?| de | of |[-/])(?P<y>\d{4})\b|(?:-|,? ')(?P<y>\d\d)\b)?`
	// dateForms are tried in order. Where a form has a and b, either may be the month.
	dateForms = []*regexp.Regexp{
		regexp.MustCompile(`\b(?P<y>\d{4})(?:[-/.]|年 ?)(?P<m>\d{1,2})(?:[-/.]|月 ?)(?P<d>\d{1,2})(?:t[\d:.]+z?|日|\b)`),
		regexp.MustCompile(`^(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)$`),
		regexp.MustCompile(`\b(?P<y>\d{4})[-, ]+` + monthName + `[- ]` + dayNumber + `\b`),
		regexp.MustCompile(`\b(?P<d>\d{1,2})\. ?(?P<m>\d{1,2})\. ?(?P<y>\d{4})\b`),
		regexp.MustCompile(`\b(?P<a>\d{1,2})[-/](?P<b>\d{1,2})[-/](?P<y>\d{4}|\d\d)\b`),
		regexp.MustCompile(`\b` + dayNumber + `(?:\.? ?| of | day of | de |[-/])` + monthName + yearAfter),
		regexp.MustCompile(`\b` + monthName + `(?:\.? | the |[-/])` + dayNumber + `\b` + yearAfter),
	}
	monthOfYear = regexp.MustCompile(`\b` + monthName + `,? \d{4}\b`)
	anyYear     = regexp.MustCompile(`\b(?:19|20)\d\d\b`)
	// dayBefore and dayAfter are the other day in "3 or 4 March" and "March 4-5".
	dayBefore = regexp.MustCompile(`(?:^|[^\d/.:-])\d{1,2}(?:st|nd|rd|th)?(?:[-/]| (?:or|to|and|-) (?:the )?)$`)
	dayAfter  = regexp.MustCompile(`^(?:[-/]| (?:to|and) (?:the )?)\d{1,2}(?:st|nd|rd|th)?(?:[, ]|$)`)
)

// daysIn finds the dates in a lower-case text.
func daysIn(text string) []day {
	var days []day
	for _, form := range dateForms {
		rest := []byte(text)
		for _, at := range form.FindAllStringSubmatchIndex(text, -1) {
			parts := map[string]string{}
			for i, name := range form.SubexpNames() {
				if at[2*i] >= 0 {
					parts[name] = text[at[2*i]:at[2*i+1]]
				}
			}
			if readings := readingsOf(parts); len(readings) > 0 {
				days = append(days, day{at[0], at[1], readings})
				copy(rest[at[0]:], strings.Repeat("_", at[1]-at[0]))
			}
		}
		text = string(rest)
	}
	slices.SortFunc(days, func(a, b day) int { return a.start - b.start })
	return days
}

func readingsOf(parts map[string]string) []string {
	year := parts["y"]
	switch {
	case year == "":
		year = noYear
	case len(year) == 2 && year < "69":
		year = "20" + year
	case len(year) == 2:
		year = "19" + year
	}
	var readings []string
	for _, order := range [][2]string{{"m", "d"}, {"a", "b"}, {"b", "a"}} {
		reading := fmt.Sprintf("%s-%02d-%02d", year, position(parts[order[0]], monthNames), position(parts[order[1]], ordinals))
		if _, err := time.Parse(time.DateOnly, reading); err == nil {
			readings = append(readings, reading)
		}
	}
	return slices.Compact(readings)
}

// position is a number in digits, or the place of a word among names, from 1.
func position(word string, names []string) int {
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return 1 + slices.IndexFunc(names, func(name string) bool { return slices.Contains(strings.Split(name, "|"), word) })
}

// withoutDates blanks the dates in a text, whose days and years are no numbers of their own.
func withoutDates(text string) string {
	rest := []byte(text)
	for _, day := range daysIn(text) {
		// In "12 may ship", "may" is a verb, and 20260304 is a number as well.
		if found := text[day.start:day.end]; !strings.HasSuffix(found, " may") && strings.Trim(found, "0123456789") != "" {
			copy(rest[day.start:], strings.Repeat("_", day.end-day.start))
		}
	}
	return blank(string(rest), monthOfYear)
}
