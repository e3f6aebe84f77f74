package learn

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/forge/forge/internal/apps"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/text/redact"
)

// values knows which texts of a trial stand for something that differs in the next.
type values struct {
	// variables are in the order in which they are looked for.
	variables []variable
	// secrets are the texts of the task's own file behind the markers in the evidence.
	secrets map[string]string
	// references are those that a step may hold: the task's own, and the agent's variables.
	references []string
}

// variable is a reference, with its value in the trial.
type variable struct {
	reference, value string
	// rank is 0 if the goal has it, 1 if the task has it elsewhere, and else 2.
	rank int
}

// placeholder finds what is, or would be read as, a reference or a redacted secret.
var placeholder = regexp.MustCompile(`(?i)\$\{\s*(env|data|totp)\s*:[^}]*\}?|\[redacted(:\d+)?\]`)

func (d *draft) readValues() (values, error) {
	instance, err := d.task.Instance(d.seeds[0])
	if err != nil {
		return values{}, err
	}
	_, named, err := instance.Resolve(os.LookupEnv)
	if err != nil {
		return values{}, err
	}
	stored := d.source.Task
	stored.Solution, stored.Allow, stored.Writes = nil, instance.Allow, instance.Writes
	v := values{secrets: evidence.Secrets(stored, instance)}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(named)), d.policy.Env) {
		reference := "${env:" + name + "}"
		v.references = append(v.references, reference)
		if strings.Contains(d.task.Goal, reference) {
			v.variables = append(v.variables, variable{reference, named[name], 0})
		}
	}
	if site := d.task.Site; site.Builtin != "" && site.Seed == nil {
		data, err := apps.Data(site.Builtin, d.seeds[0])
		text, encodeErr := json.Marshal(d.task)
		if err := cmp.Or(err, encodeErr); err != nil {
			return values{}, err
		}
		for _, name := range slices.Sorted(maps.Keys(data)) {
			one := variable{"${data:" + name + "}", data[name], 2}
			if strings.Contains(d.task.Goal, one.reference) {
				one.rank = 0
			} else if strings.Contains(string(text), one.reference) {
				one.rank = 1
			}
			v.variables = append(v.variables, one)
		}
	}
	slices.SortStableFunc(v.variables, func(a, b variable) int {
		return cmp.Or(len(b.value)-len(a.value), a.rank-b.rank)
	})
	return v, nil
}

// canWrite reports whether a text of the trial means the same in a task file. An agent or a page
// that spells out "${env:HOME}" does not get it filled in.
func (v values) canWrite(text string) bool {
	return !slices.ContainsFunc(placeholder.FindAllString(text, -1), func(found string) bool {
		return v.secrets[found] == "" && !slices.Contains(v.references, found)
	})
}

// inGeneral returns a value of the trial as the task's file has to say it.
func inGeneral[T any](v values, value T) T {
	value, _ = redact.Strings(value, v.withReferences)
	return evidence.Reveal(value, v.secrets)
}

// withReferences puts its reference in the place of each value that stands as a word of its own.
func (v values) withReferences(text string) string {
	var out strings.Builder
	for at := 0; at < len(text) && len(v.variables) > 0; {
		size := 1
		written := text[at : at+1]
		if found := placeholder.FindStringIndex(text[at:]); found != nil && found[0] == 0 {
			size, written = found[1], text[at:at+found[1]]
		} else if i := slices.IndexFunc(v.variables, func(one variable) bool { return one.standsAt(text, at) }); i >= 0 {
			size, written = len(v.variables[i].value), v.variables[i].reference
		}
		out.WriteString(written)
		at += size
	}
	return cmp.Or(out.String(), text)
}

func (v variable) standsAt(text string, at int) bool {
	// A short value that the task does not name is most likely there by chance.
	if v.value == "" || v.rank == 2 && len(v.value) < 4 || !strings.HasPrefix(text[at:], v.value) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+len(v.value):])
	return !isInWord(before) && !isInWord(after)
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
