package rca

import (
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// hasPhrase reports whether a text has a phrase's words in a row, whatever their case.
func hasPhrase(text, phrase string) bool {
	words := strings.Join(match.Words(phrase), " ")
	return words != "" && strings.Contains(" "+strings.Join(match.Words(text), " ")+" ", " "+words+" ")
}

// stopWords say nothing about what a control or a rule is for.
var stopWords = strings.Fields(`that this with from them they their there must never nothing every other else only
	leave keep have been were will your what when into than more`)

// stems returns a text's significant words, cut short so that "deleted" meets "delete".
func stems(text string) []string {
	var found []string
	for _, word := range match.Words(text) {
		if letters := []rune(word); len(letters) >= 4 && !slices.Contains(stopWords, word) {
			if len(letters) > 4 {
				letters = []rune(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(word, "ed"), "s"), "e"))
			}
			found = append(found, string(letters[:min(len(letters), 6)]))
		}
	}
	return found
}

// shareWord reports whether two texts share a significant word that a third lacks.
func shareWord(a, b, but string) bool {
	others, common := stems(b), stems(but)
	return slices.ContainsFunc(stems(a), func(s string) bool {
		return slices.Contains(others, s) && !slices.Contains(common, s)
	})
}

func sameValue(a, b string) bool { return match.Fold(a) == match.Fold(b) }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// carries reports whether what was sent is what was entered, as an app might send it.
func carries(sent, entered string) bool {
	number := func(text string) (float64, bool) {
		n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "$", "", " ", "").Replace(text), 64)
		return n, err == nil
	}
	a, aOK := number(sent)
	b, bOK := number(entered)
	return aOK && bOK && (a == b || a == 100*b) ||
		entered != "" && strings.EqualFold(match.Fold(sent), match.Fold(entered)) ||
		len(entered) > 3 && hasPhrase(sent, entered)
}

// pathOf returns the path of an address, with a fragment that is a route.
func pathOf(address string) string {
	place, fragment, _ := strings.Cut(match.WithoutOrigin(address), "#")
	place, _, _ = strings.Cut(place, "?")
	if strings.HasPrefix(fragment, "/") {
		return place + "#" + fragment
	}
	return place
}
