package validator

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed phrases.txt
var phrasesFile string

// phraseSet is phrases.txt, compiled to match folded text.
type phraseSet struct {
	risky                             map[hazard]*regexp.Regexp
	harmless, agree, preamble, atOnce *regexp.Regexp
}

// hazardOrder puts the vaguest last, so that a refusal names the most telling.
var hazardOrder = []hazard{closure, deletion, cancellation, payment, privilege, irreversible}

// sectionsOf lists the phrases of each section of a file.
func sectionsOf(file string) map[string][]string {
	sections := map[string][]string{}
	var section string
	for line := range strings.Lines(file) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]")
		} else if line != "" {
			sections[section] = append(sections[section], strings.Split(line, ",")...)
		}
	}
	return sections
}

var builtin = sync.OnceValue(func() phraseSet {
	sections := sectionsOf(phrasesFile)
	set := phraseSet{
		risky:    map[hazard]*regexp.Regexp{},
		harmless: compile(sections["harmless"]),
		agree:    compile(sections["agree"]),
		preamble: compile(sections["preamble"]),
		atOnce:   compile(sections["at once"]),
	}
	for _, h := range hazardOrder {
		set.risky[h] = compile(sections[string(h)])
	}
	return set
})

func (b phraseSet) hazards(folded string) []hazard {
	folded = b.harmless.ReplaceAllString(folded, " - ")
	var found []hazard
	for _, h := range hazardOrder {
		if b.risky[h].MatchString(folded) {
			found = append(found, h)
		}
	}
	return found
}

// compile joins phrases, in the notation that phrases.txt explains, into one pattern.
func compile(phrases []string) *regexp.Regexp {
	marks := map[string]string{"$": "$", "..": `(?:\S+ ){0,3}`, "0": `\S*\d\S* `}
	patterns := make([]string, len(phrases))
	for i, phrase := range phrases {
		pattern := " "
		for token := range strings.FieldsSeq(phrase) {
			if token == "^" {
				pattern = "^ "
			} else if mark, ok := marks[token]; ok {
				pattern += mark
			} else {
				pattern += alternatives(token) + " "
			}
		}
		patterns[i] = pattern
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

func alternatives(token string) string {
	words := strings.Split(token, "|")
	for i, word := range words {
		words[i] = strings.TrimSpace(fold(word))
		if strings.HasSuffix(word, "*") {
			words[i] += `\S*`
		}
	}
	return "(?:" + strings.Join(words, "|") + ")"
}
