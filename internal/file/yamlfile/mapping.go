package yamlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// Entry is one key of a mapping, with its value.
type Entry struct {
	Key   string
	Value Value
	place *yaml.Node
}

// Errorf returns an error placed at the key.
func (e Entry) Errorf(format string, args ...any) error {
	return e.Value.file.errorf(e.place, format, args...)
}

// Entries returns the entries of a mapping that may have only the known keys.
func (v Value) Entries(known []string) ([]Entry, error) {
	if v.node.Kind != yaml.MappingNode {
		return nil, v.mismatch("a mapping with keys among " + strings.Join(known, ", "))
	}
	entries, err := v.entries()
	for _, e := range entries {
		if !slices.Contains(known, e.Key) {
			if err := v.strayComma(e); err != nil {
				return nil, err
			}
			return nil, e.Errorf("unknown key %.60q; %s", e.Key, Suggest(e.Key, known))
		}
	}
	return entries, err
}

// entries lists a mapping's own entries, then those that "<<" merges into it.
func (v Value) entries() ([]Entry, error) {
	if v.node.Kind != yaml.MappingNode {
		return nil, v.mismatch("a mapping, such as {name: value}")
	}
	var entries []Entry
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key, value := target(pair[0]), v.child(pair[1])
		value.key, value.depth = key.Value, v.depth+1
		if key.Kind != yaml.ScalarNode {
			return nil, v.file.errorf(key, "a key must be text; put a value that starts with { or [ in quotes")
		}
		if first, repeated := lines[key.Value]; repeated {
			return nil, v.file.errorf(pair[0], "repeated key %.60q, first on line %d; keep one of the two", key.Value, first)
		}
		lines[key.Value] = pair[0].Line
		switch {
		case key.Value != "<<" || key.Style&yaml.DoubleQuotedStyle != 0:
			entries = append(entries, Entry{key.Value, value, pair[0]})
		case value.node.Kind == yaml.SequenceNode:
			merged = value.node.Content
		default:
			merged = pair[1:]
		}
	}
	for _, source := range merged {
		more, err := v.child(source).entries()
		if err != nil {
			return nil, err
		}
		for _, e := range more {
			if _, overridden := lines[e.Key]; !overridden {
				lines[e.Key] = e.place.Line
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}

// strayComma catches {amount: 1,000}, which YAML reads as two keys.
func (v Value) strayComma(e Entry) error {
	if v.node.Style&yaml.FlowStyle != 0 && e.Value.Absent() && e.Value.node.Value == "" {
		return e.Errorf(`%.60q reads as a key with no value; put text that holds a comma in quotes, and a space after each ":"`, e.Key)
	}
	return nil
}

func (v Value) decodeMap(out reflect.Value) error {
	entries, err := v.entries()
	if err != nil || len(entries) == 0 {
		return err
	}
	out.Set(reflect.MakeMap(out.Type()))
	for _, e := range entries {
		if err := v.strayComma(e); err != nil {
			return err
		}
		value := reflect.New(out.Type().Elem()).Elem()
		if err := e.Value.decode(value); err != nil {
			return err
		}
		out.SetMapIndex(reflect.ValueOf(e.Key).Convert(out.Type().Key()), value)
	}
	return nil
}

// layout is a struct's keys in order, and the index of the field of each.
type layout struct {
	names  []string
	fields map[string][]int
}

// layouts keeps each type's, since verifying a run decodes every trial's solution.
var layouts sync.Map

func layoutOf(t reflect.Type) layout {
	if known, ok := layouts.Load(t); ok {
		return known.(layout)
	}
	l := layout{fields: map[string][]int{}}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			l.names = append(l.names, name)
			l.fields[name] = field.Index
		}
	}
	layouts.Store(t, l)
	return l
}

func (v Value) decodeStruct(out reflect.Value) error {
	l := layoutOf(out.Type())
	entries, err := v.Entries(l.names)
	if err != nil {
		return err
	}
	for _, e := range entries {
		field := out.FieldByIndex(l.fields[e.Key])
		// Deep in a YAML file, as in {name: Null}, the word is meant as text.
		// At the top, and in JSON, a program wrote it for "nothing".
		if e.Value.Absent() && isText(field.Type()) && (v.file.isJSON || v.depth == 0) {
			continue
		}
		if err := e.Value.decode(field); err != nil {
			return err
		}
	}
	return nil
}

// Suggest ends an error about an unknown word: it names the closest known one,
// or lists them all when none is close.
func Suggest(word string, known []string) string {
	if len(known) == 0 {
		return "nothing goes here"
	}
	word = fmt.Sprintf("%.100s", strings.ToLower(word))
	distance := func(to string) int { return levenshtein.ComputeDistance(word, strings.ToLower(to)) }
	best := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if d := distance(best); d <= max(2, len(word)/3) && d < len(best) {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(known) > 24 {
		return fmt.Sprintf("the closest is %q", best)
	}
	return "use one of " + strings.Join(known, ", ")
}
