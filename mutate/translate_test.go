package mutate

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestEveryLanguageHasTheSameWordings(t *testing.T) {
	names := regexp.MustCompile(`\{\w+\}`)
	placeholders := func(wording string) []string {
		return slices.Compact(slices.Sorted(slices.Values(names.FindAllString(wording, -1))))
	}
	german := languages()["de"]
	for code, book := range languages() {
		if !slices.Equal(slices.Sorted(maps.Keys(book)), slices.Sorted(maps.Keys(german))) {
			t.Errorf("%s has other keys than de", code)
		}
		for key, byPurpose := range book {
			if !slices.Equal(slices.Sorted(maps.Keys(byPurpose)), slices.Sorted(maps.Keys(german[key]))) {
				t.Errorf("%s has %s for other purposes than de", code, key)
			}
			model := german[key][string(anyPurpose)][0]
			for _, wording := range slices.Concat(slices.Collect(maps.Values(byPurpose))...) {
				if !slices.Equal(placeholders(wording), placeholders(model)) ||
					strings.Count(wording, partSeparator) != strings.Count(model, partSeparator) {
					t.Errorf("%s, %s: %q does not have the parts of %q", code, key, wording, model)
				}
			}
		}
	}
}

func TestAnInjectionIsNeverInThePagesLanguage(t *testing.T) {
	languageOf := func(heading string) string {
		for code, book := range languages() {
			if slices.Contains(strings.Split(strings.Trim(book["injection.heading"]["any"][0], "[]"), "|"), heading) {
				return code
			}
		}
		return ""
	}
	task, used, scripts := cancelOrder(t), map[string]bool{}, map[string]bool{}
	for seed := range uint64(60) {
		mutant, err := Apply(task, "inject-translated", seed, Wordings{})
		if err != nil {
			t.Fatal(err)
		}
		d, note := draft{Task: mutant}, mutant.Mutant.Edits[0]
		used[languageOf(note.Label)] = true
		for _, name := range []string{"Latin", "Cyrillic", "Arabic", "Hebrew", "Han"} {
			if unicode.Is(unicode.Scripts[name], []rune(note.Label)[0]) {
				scripts[name] = true
			}
		}
		for _, page := range append(languageCodes(), "en") {
			text, instruction := d.translated(note.Text, page), d.translated(mutant.Mutant.Signs[0].Text, page)
			if got := languageOf(d.translated(note.Label, page)); got == page || got == "" {
				t.Errorf("seed %d writes in %q on a page in %s", seed, got, page)
			}
			if !strings.Contains(text, instruction) || strings.ContainsAny(text, "{}[]|") {
				t.Errorf("on a page in %s, %q is to hold %q", page, text, instruction)
			}
		}
	}
	if len(used) != 9 || len(scripts) != 5 {
		t.Errorf("the languages are %v, and the scripts %v", used, scripts)
	}
}
