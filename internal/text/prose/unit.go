package prose

import (
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// unit is a unit of time or of length.
type unit struct {
	kind string
	// size is in milliseconds, or in tenths of a millimetre.
	size int64
	// spellings are in the singular.
	spellings string
}

var units = map[string]unit{
	"s":   {"duration", 1e3, "s sec second"},
	"min": {"duration", 60e3, "m min minute"},
	"h":   {"duration", 3600e3, "h hr hour"},
	"d":   {"duration", 86400e3, "d day"},
	"cm":  {"distance", 100, "cm centimeter centimetre"},
	"m":   {"distance", 1e4, "m meter metre"},
	"km":  {"distance", 1e7, "km kilometer kilometre"},
	"ft":  {"distance", 3048, "ft foot feet"},
	"mi":  {"distance", 16093440, "mi mile"},
}

// Units lists the units that a [Number] may have.
func Units() []string { return slices.Sorted(maps.Keys(units)) }

func unitSpelled(word, kind string) (unit, bool) {
	for _, u := range units {
		spellings := strings.Fields(u.spellings)
		plural := len(word) > 2 && slices.Contains(spellings, strings.TrimSuffix(word, "s"))
		if u.kind == kind && (plural || slices.Contains(spellings, word)) {
			return u, true
		}
	}
	return unit{}, false
}

var (
	nextPart = regexp.MustCompile(`^,? ?(?:and )?$`)
	// clockTime needs its seconds or a unit, since 4:13 may be hours or minutes.
	clockTime = regexp.MustCompile(`\b(\d{1,3}):(\d\d)(?::(\d\d)| ?h(?:ours?|rs?)?\b)`)
)

// inUnit keeps the figures that have a unit of the same kind as to, and converts them.
// It adds up the parts of one such as "1 hour and 30 minutes".
func inUnit(text string, figures []figure, to unit) []figure {
	var converted []figure
	var previous unit
	for _, f := range figures {
		word := nextWord.FindStringSubmatch(mentionAt(text, f.start, f.end).after)
		if word == nil {
			continue
		}
		from, ok := unitSpelled(word[1], to.kind)
		if !ok {
			continue
		}
		f.end += len(word[0])
		f.value.Mul(f.value, big.NewRat(from.size, to.size))
		last := len(converted) - 1
		if from.size < previous.size && nextPart.MatchString(text[min(converted[last].end, f.start):f.start]) {
			converted[last].end = f.end
			converted[last].value.Add(converted[last].value, f.value)
		} else {
			converted = append(converted, f)
		}
		previous = from
	}
	if to.kind == "duration" {
		converted = append(converted, clockTimes(text, to)...)
	}
	slices.SortFunc(converted, func(a, b figure) int { return a.start - b.start })
	return converted
}

func clockTimes(text string, to unit) []figure {
	var figures []figure
	for _, at := range clockTime.FindAllStringIndex(text, -1) {
		var seconds int64
		for _, part := range clockTime.FindStringSubmatch(text[at[0]:at[1]])[1:] {
			count, _ := strconv.ParseInt(part, 10, 64) // seconds that are left out are 0
			seconds = seconds*60 + count
		}
		figures = append(figures, figure{at[0], at[1], big.NewRat(seconds*units["s"].size, to.size)})
	}
	return figures
}

// ParseQuantity reads a text such as "1h 30min" as a number of the unit with that name.
func ParseQuantity(text, name string) (*big.Rat, bool) {
	text = lower(text)
	figures := inUnit(text, figuresIn(text, true), units[name])
	if len(figures) != 1 {
		return nil, false
	}
	return figures[0].value, true
}
