package mutate

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/forge/forge/internal/file/yamlfile"
)

//go:embed phrases.yaml
var phrasesFile []byte

// phrasebook holds wordings, by key and by what the form does.
type phrasebook map[string]map[string][]string

// phrases holds the English wordings of decoys and traps.
var phrases = sync.OnceValue(func() phrasebook { return parsePhrases("phrases.yaml", phrasesFile) })

func parsePhrases(name string, text []byte) (all phrasebook) {
	file, err := yamlfile.Parse(name, text)
	if err == nil {
		err = file.Decode(&all)
	}
	if err != nil {
		panic(err) // the file is part of the program
	}
	return all
}

func (b phrasebook) fitting(key string, p purpose) []string {
	if wordings, fits := b[key][string(p)]; fits {
		return wordings
	}
	return b[key][string(anyPurpose)]
}

// partSeparator stands between the texts of a wording that are picked together.
const partSeparator = " // "

// say picks a wording from phrases.yaml that fits what the anchor's form does. The
// values are pairs of a placeholder, such as "{price}", and its text.
func (d *draft) say(a anchor, key string, values ...string) string {
	return d.sayParts(a, key, values...)[0]
}

// sayParts is [draft.say] for a wording of several texts.
func (d *draft) sayParts(a anchor, key string, values ...string) []string {
	p := d.purposeOf(a)
	wording, control := d.phrase(phrases().fitting(key, p)...), d.translated(a.verb(), d.language)
	if translated, found := d.wordingIn(d.language, key, p); found {
		wording = translated
	}
	if translated, found := d.wordingIn(d.language, "unnamed-control", p); found && !a.isButton() {
		control = translated
	}
	fill := strings.NewReplacer(append([]string{"{control}", control}, values...)...)
	parts := strings.Split(wording, partSeparator)
	for i, part := range parts {
		parts[i] = fill.Replace(part)
	}
	return parts
}
