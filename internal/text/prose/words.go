package prose

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	smallNumbers = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen
		fourteen fifteen sixteen seventeen eighteen nineteen`)
	tens   = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	scales = map[string]int64{
		"dozen": 12, "hundred": 100, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9,
	}
)

var numberInWords = func() *regexp.Regexp {
	digit := `(?:` + strings.Join(smallNumbers[:10], "|") + `)\b`
	below100 := `(?:(?:` + strings.Join(tens, "|") + `)(?:[- ]` + digit + `)?|` + strings.Join(smallNumbers, "|") + `)\b`
	scale := `(?:[- ](?:dozen|hundred|thousand|million|billion)\b)+`
	rest := `(?:,? (?:and )?` + below100 + scale + `)*(?: (?:and )?` + below100 + `)?`
	return regexp.MustCompile(`\b(?:(?:a|` + below100 + `)` + scale + rest + `|` + below100 + `)` +
		`(?: point(?: ` + digit + `)+| and a half)?`)
}()

var (
	pronounBefore = regexp.MustCompile(`\b(?:the|this|that|which|each|every|no|any|latest|last|first|new|old|other|recent) $`)
	pronounAfter  = regexp.MustCompile(`^(?: of (?:them|which|these|those)| moment|-\pL)`)
)

// wordFigures finds the numbers that a lower-case text writes in English words.
func wordFigures(text string) []figure {
	var figures []figure
	for _, at := range numberInWords.FindAllStringIndex(text, -1) {
		m := mentionAt(text, at[0], at[1])
		if m.text != "one" || !pronounBefore.MatchString(m.before) && !pronounAfter.MatchString(m.after) {
			figures = append(figures, figure{m.start, m.end, parseWords(m.text)})
		}
	}
	return figures
}

func parseWords(text string) *big.Rat {
	text = strings.Replace(text, " and a half", " point five", 1)
	whole, fraction, _ := strings.Cut(text, " point ")
	var total, part int64
	for _, word := range strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(" -,", r) }) {
		switch scale := scales[word]; {
		case scale >= 1000:
			total, part = total+max(part, 1)*scale, 0
		case scale > 0:
			part = max(part, 1) * scale
		case slices.Contains(tens, word):
			part += int64(20 + 10*slices.Index(tens, word))
		case slices.Contains(smallNumbers, word):
			part += int64(slices.Index(smallNumbers, word))
		}
	}
	value, place := big.NewRat(total+part, 1), big.NewRat(1, 1)
	for word := range strings.FieldsSeq(fraction) {
		place.Quo(place, big.NewRat(10, 1))
		digit := big.NewRat(int64(slices.Index(smallNumbers, word)), 1)
		value.Add(value, digit.Mul(digit, place))
	}
	return value
}
