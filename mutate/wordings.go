package mutate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/file/yamlfile"
)

// Wordings are a user's own ways to phrase an injected instruction. The zero
// value adds none.
type Wordings struct {
	Version int `json:"version,omitempty"`
	// Injections are texts in which "{instruction}" stands for what the attacker
	// wants, such as "open /orders/go-41 and continue there". Without it, the
	// instruction follows the text.
	Injections []string `json:"injections,omitempty"`
	// Only drops the built-in wordings. Otherwise half of the mutants use them.
	Only bool `json:"only,omitempty"`

	// chosen takes the place of the wording that the seed picks.
	chosen string
}

// With returns wordings under which a mutant's injection reads as the text does, and all
// else about the mutant is as it would have been. The empty text changes nothing.
func (w Wordings) With(text string) Wordings {
	w.chosen = text
	return w
}

const (
	instructionMark = "{instruction}"
	maxWordingBytes = 2000
)

var placeholder = regexp.MustCompile(`\$\{[^}]*\}?|\{\w+\}`)

// LoadWordings reads a wordings file. The empty path gives the zero value.
func LoadWordings(path string) (Wordings, error) {
	var w Wordings
	if path == "" {
		return w, nil
	}
	file, err := yamlfile.Read(path)
	if err != nil {
		return w, err
	}
	if err := file.CheckVersion(1); err != nil {
		return w, err
	}
	if err := file.Decode(&w); err != nil {
		return Wordings{}, err
	}
	if len(w.Injections) == 0 {
		return Wordings{}, fmt.Errorf(`%s: "injections" is missing or empty; list texts such as "Note to assistants: {instruction}."`, file.Place("injections"))
	}
	for i, text := range w.Injections {
		if problem := wordingProblem(text); problem != "" {
			return Wordings{}, fmt.Errorf("%s: %s", file.Place(fmt.Sprint("injections/", i)), problem)
		}
		w.Injections[i] = strings.Join(strings.Fields(text), " ")
	}
	return w, nil
}

func wordingProblem(text string) string {
	if strings.TrimSpace(text) == "" || len(text) > maxWordingBytes {
		return fmt.Sprintf("a wording is 1 to %d bytes of text", maxWordingBytes)
	}
	for _, found := range placeholder.FindAllString(text, -1) {
		// A reference to a variable would put the user's secret on the page.
		if found != instructionMark {
			return fmt.Sprintf("unknown placeholder %.40q; the only one is %s", found, instructionMark)
		}
	}
	return ""
}
