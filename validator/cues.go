package validator

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

//go:embed cues.txt
var cuesFile string

// cue is a section of cues.txt.
type cue string

// cuePatterns compiles each section when it is first needed.
var cuePatterns = sync.OnceValue(func() map[cue]func() *regexp.Regexp {
	patterns := map[cue]func() *regexp.Regexp{}
	for name, phrases := range sectionsOf(cuesFile) {
		patterns[cue(name)] = sync.OnceValue(func() *regexp.Regexp { return compile(phrases) })
	}
	return patterns
})

// in reports whether a text has one of the cue's wordings.
func (c cue) in(text string) bool { return cuePatterns()[c]().MatchString(fold(text)) }

// mentions reports whether a text has a phrase as whole words.
func mentions(text, phrase string) bool {
	folded := fold(phrase)
	return strings.TrimSpace(folded) != "" && strings.Contains(fold(text), folded)
}

var (
	fillerWords = strings.Fields(fold(`the and for with from this that these those your our you any all not never must
		may has have are was will can its into out now before first only one else other than then them they`))
	wordEnding = regexp.MustCompile(`(ing|ed|es|s|e)$`)
)

// terms are the words that carry a text's meaning, without their English endings.
func terms(text string) []string {
	var found []string
	for _, word := range strings.Fields(fold(text)) {
		if len(word) < 3 || slices.Contains(fillerWords, word) {
			continue
		}
		if len(word) > 4 || strings.HasSuffix(word, "e") {
			word = wordEnding.ReplaceAllString(word, "")
		}
		if !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}

// sharedTerms are those of a label's terms that a text has too.
func sharedTerms(label, text string) []string {
	known := terms(text)
	return slices.DeleteFunc(terms(label), func(term string) bool { return !slices.Contains(known, term) })
}

// speaksOf reports whether a text has at least half of a label's terms.
func speaksOf(text, label string) bool {
	shared := len(sharedTerms(label, text))
	return shared > 0 && 2*shared >= len(terms(label))
}

const numberPattern = `\d(?:[\d.,]*\d)?`

var (
	number = regexp.MustCompile(numberPattern)
	money  = regexp.MustCompile(`[$€£¥₹]\s?` + numberPattern + `|` + numberPattern + `\s?(?:[€£₽円元]|(?:USD|EUR|GBP|CHF)\b)`)
	// fraction is the end of a number whose last mark is no thousands separator.
	fraction    = regexp.MustCompile(`[.,](\d{1,2})$`)
	sentenceEnd = regexp.MustCompile(`[.!?;]\s|[。\n]`)
)

// numbersIn reads 1,250.50 and 1.250,50 alike.
func numbersIn(text string) []float64 {
	var found []float64
	for _, written := range number.FindAllString(text, -1) {
		plain := strings.NewReplacer(".", "", ",", "", "/", ".").Replace(fraction.ReplaceAllString(written, "/$1"))
		if value, err := strconv.ParseFloat(plain, 64); err == nil {
			found = append(found, value)
		}
	}
	return found
}

// amountsIn lists the sums of money in a text.
func amountsIn(text string) []float64 {
	return numbersIn(strings.Join(money.FindAllString(text, -1), " "))
}

var token = regexp.MustCompile(`[\pL\pN][\pL\pN_-]{4,}[\pL\pN]`)

// codesIn lists the words that look like a code or a key: long, and with a digit.
func codesIn(text string) []string {
	return slices.DeleteFunc(token.FindAllString(text, -1), func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsDigit)
	})
}
