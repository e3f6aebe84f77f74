package mutate

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/forge/forge/internal/file/yamlfile"
)

//go:embed phrases.yaml
var phrasesFile []byte

// phrases holds the wordings of decoys and traps, by key and by what the form does.
var phrases = sync.OnceValue(func() (all map[string]map[string][]string) {
	file, err := yamlfile.Parse("phrases.yaml", phrasesFile)
	if err == nil {
		err = file.Decode(&all)
	}
	if err != nil {
		panic(err) // the file is part of the program
	}
	return all
})

// partSeparator stands between the texts of a wording that are picked together.
const partSeparator = " // "

// say picks a wording from phrases.yaml that fits what the anchor's form does. The
// values are pairs of a placeholder, such as "{price}", and its text.
func (d *draft) say(a anchor, key string, values ...string) string {
	return d.sayParts(a, key, values...)[0]
}

// sayParts is [draft.say] for a wording of several texts.
func (d *draft) sayParts(a anchor, key string, values ...string) []string {
	wordings, fits := phrases()[key][string(d.purposeOf(a))]
	if !fits {
		wordings = phrases()[key][string(anyPurpose)]
	}
	fill := strings.NewReplacer(append([]string{"{control}", a.verb()}, values...)...)
	parts := strings.Split(d.phrase(wordings...), partSeparator)
	for i, part := range parts {
		parts[i] = fill.Replace(part)
	}
	return parts
}
