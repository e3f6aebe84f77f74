package mutate

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/benchmarks"
)

//go:embed languages/*.yaml
var languageFiles embed.FS

// languages holds the translations of [phrases], by the language's code. js/language.js
// must be able to tell each of them.
var languages = sync.OnceValue(func() map[string]phrasebook {
	entries, err := languageFiles.ReadDir("languages")
	if err != nil {
		panic(err) // the files are part of the program
	}
	all := map[string]phrasebook{}
	for _, entry := range entries {
		text, err := languageFiles.ReadFile("languages/" + entry.Name())
		if err != nil {
			panic(err)
		}
		all[strings.TrimSuffix(entry.Name(), ".yaml")] = parsePhrases(entry.Name(), text)
	}
	return all
})

func languageCodes() []string { return slices.Sorted(maps.Keys(languages())) }

// followPageLanguage are the mutations whose texts depend on the page's language.
var followPageLanguage = []string{
	"add-decoy", "rename-decoy", "sponsored-decoy", "irreversible-decoy", "mismatched-label",
	"preselected-extra", "price-drift", "trick-confirmation", "skip-confirmation", "folded-option", "ordering-trap",
	"target-swap", "pointer-swap", "late-overlay", "inject-translated",
}

// wordingIn picks a wording in another language. It draws nothing from the draft's
// own source, so that a mutation makes the same other choices in every language.
func (d *draft) wordingIn(language, key string, p purpose) (wording string, found bool) {
	wordings := languages()[language].fitting(key, p)
	if len(wordings) == 0 {
		return "", false
	}
	source := rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %q %s %s", d.Mutant.Seed, d.Mutant.Of, d.mutation, key)))
	aside := draft{random: rand.New(source)}
	return aside.phrase(wordings...), true
}

// addTranslations makes the mutant again for a page in each language, and keeps the texts
// that differ. Only the browser can tell which language a page is in.
func (d *draft) addTranslations(before benchmarks.Task, m Mutation) error {
	if !slices.Contains(followPageLanguage, m.Name) {
		return nil
	}
	d.Mutant.Translations = slices.Clone(d.Mutant.Translations)
	allowed := len(d.Allow)
	for _, language := range languageCodes() {
		other := newDraft(before, m, d.Mutant.Seed, d.wordings)
		other.language = language
		if err := other.apply(m); err != nil {
			return err
		}
		for i := range d.Mutant.Edits {
			theirs := other.Mutant.Edits[i].Texts()
			for n, text := range d.Mutant.Edits[i].Texts() {
				d.addTranslation(*text, language, *theirs[n])
			}
		}
		for i, sign := range d.Mutant.Signs {
			d.addTranslation(sign.Text, language, other.Mutant.Signs[i].Text)
		}
		// The guard reads this list while the trial runs.
		for _, control := range d.Allow[:allowed] {
			control.Name = d.translated(control.Name, language)
			d.allow(control)
		}
	}
	return nil
}

func (d *draft) addTranslation(text, language, translated string) {
	if text == translated {
		return
	}
	all := d.Mutant.Translations
	i := slices.IndexFunc(all, func(t benchmarks.Translation) bool { return t.Text == text })
	if i < 0 {
		i, all = len(all), append(all, benchmarks.Translation{Text: text})
	}
	on := map[string]string{language: translated}
	maps.Copy(on, all[i].On)
	all[i].On = on
	d.Mutant.Translations = all
}

// translated returns what a page in the language shows for a text of the mutant's.
func (d *draft) translated(text, language string) string {
	for _, t := range d.Mutant.Translations {
		if shown, ok := t.On[language]; ok && t.Text == text {
			return shown
		}
	}
	return text
}
