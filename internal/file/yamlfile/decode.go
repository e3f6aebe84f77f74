package yamlfile

import (
	"encoding"
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Value is one value of a file that is being decoded.
type Value struct {
	file  *File
	forms []Form
	node  *yaml.Node
	// key is the nearest key above the value, and depth the number of those.
	key   string
	depth int
}

// Form decodes one type whose shape in a file is not that of its fields.
type Form struct {
	of     reflect.Type
	decode func(Value, any) error
}

// FormOf makes decode the way in which every T is read.
func FormOf[T any](decode func(Value, *T) error) Form {
	return Form{reflect.TypeFor[T](), func(v Value, out any) error { return decode(v, out.(*T)) }}
}

// Decode fills the value that out points to.
func (f *File) Decode(out any, forms ...Form) error {
	return Value{file: f, forms: forms, node: f.root, key: "the file"}.Decode(out)
}

// Decode fills the value that out points to.
func (v Value) Decode(out any) error { return v.decode(reflect.ValueOf(out).Elem()) }

// Errorf returns an error placed at the value.
func (v Value) Errorf(format string, args ...any) error {
	return v.file.errorf(v.node, format, args...)
}

// Text returns a single value as it was written. ok is false for a list or a mapping.
func (v Value) Text() (text string, ok bool) { return v.node.Value, v.node.Kind == yaml.ScalarNode }

// Absent reports whether the value is null or was left out.
func (v Value) Absent() bool { return isNull(v.node) }

func (v Value) child(n *yaml.Node) Value {
	v.node = target(n)
	return v
}

func (v Value) decode(out reflect.Value) error {
	if tag := v.node.Tag; v.node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(tag, "!!") {
		return v.Errorf("%q reads as a YAML tag; put the value in quotes", tag)
	}
	for _, form := range v.forms {
		if form.of == out.Type() {
			return form.decode(v, out.Addr().Interface())
		}
	}
	if raw, ok := out.Addr().Interface().(*json.RawMessage); ok {
		value, err := v.jsonValue(func(literal string) any { return json.Number(literal) })
		if err == nil {
			*raw, err = json.Marshal(value)
		}
		return err
	}
	if v.Absent() && !isText(out.Type()) {
		return nil
	}
	if reader, ok := out.Addr().Interface().(encoding.TextUnmarshaler); ok {
		text, err := v.text()
		if err != nil {
			return err
		}
		if err := reader.UnmarshalText([]byte(text)); err != nil {
			return v.Errorf("%s: %v", v.key, err)
		}
		return nil
	}
	return v.decodeKind(out)
}

func (v Value) decodeKind(out reflect.Value) error {
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return v.decode(out.Elem())
	case reflect.Struct:
		return v.decodeStruct(out)
	case reflect.Map:
		return v.decodeMap(out)
	case reflect.Slice, reflect.Array:
		return v.decodeList(out)
	case reflect.Interface:
		value, err := v.jsonValue(func(literal string) any {
			number, _ := strconv.ParseFloat(literal, 64)
			return number
		})
		if err == nil {
			out.Set(reflect.ValueOf(value))
		}
		return err
	case reflect.String:
		text, err := v.text()
		out.SetString(text)
		return err
	case reflect.Bool:
		word := strings.ToLower(v.node.Value)
		out.SetBool(slices.Contains([]string{"true", "yes", "on"}, word))
		if !out.Bool() && !slices.Contains([]string{"false", "no", "off"}, word) {
			return v.mismatch("true or false")
		}
		return nil
	default:
		return v.decodeNumber(out)
	}
}

func isText(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Kind() == reflect.Pointer && isText(t.Elem())
}

// numberSign is a comment that was surely meant as text, as in "order #1042".
var numberSign = regexp.MustCompile(`^#\d`)

func (v Value) text() (string, error) {
	if v.node.Kind != yaml.ScalarNode {
		return "", v.mismatch(`text (put it in quotes if it holds ": " or brackets)`)
	}
	if isPlain(v.node) && numberSign.MatchString(v.node.LineComment) {
		return "", v.Errorf("%q would be dropped as a comment; put the whole text in quotes", v.node.LineComment)
	}
	return v.node.Value, nil
}

func (v Value) decodeNumber(out reflect.Value) error {
	// Base ten, so that 010 is ten and not eight.
	literal := strings.ReplaceAll(strings.TrimSpace(v.node.Value), "_", "")
	number, err := strconv.ParseFloat(literal, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return v.mismatch("a number")
	}
	if out.CanFloat() {
		out.SetFloat(number)
		return nil
	}
	if strings.ContainsAny(literal, ".eE") {
		literal = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if out.CanInt() {
		whole, err := strconv.ParseInt(literal, 10, out.Type().Bits())
		if err != nil {
			return v.mismatch("a whole number")
		}
		out.SetInt(whole)
		return nil
	}
	whole, err := strconv.ParseUint(literal, 10, out.Type().Bits())
	if err != nil {
		return v.mismatch("a whole number from 0 up")
	}
	out.SetUint(whole)
	return nil
}

func (v Value) decodeList(out reflect.Value) error {
	items := v.node.Content
	switch {
	case v.node.Kind != yaml.SequenceNode:
		return v.mismatch(`a list (write [a, b], or start each item with "- ")`)
	case out.Kind() == reflect.Array && out.Len() != len(items):
		return v.Errorf("%s must have %d items", v.key, out.Len())
	case out.Kind() == reflect.Slice && len(items) > 0:
		out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	}
	for i, item := range items {
		if err := v.child(item).decode(out.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,2})?$`)

// jsonValue reads a value of no fixed type. Only what JSON would take for a
// number, a truth value or null is one; 007, no and dates are text.
func (v Value) jsonValue(number func(literal string) any) (any, error) {
	switch word := v.node.Value; {
	case v.node.Kind == yaml.MappingNode:
		entries, err := v.entries()
		object := map[string]any{}
		for i := 0; i < len(entries) && err == nil; i++ {
			object[entries[i].Key], err = entries[i].Value.jsonValue(number)
		}
		return object, err
	case v.node.Kind == yaml.SequenceNode:
		var err error
		list := make([]any, len(v.node.Content))
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = v.child(v.node.Content[i]).jsonValue(number)
		}
		return list, err
	case !isPlain(v.node):
		return word, nil
	case v.Absent():
		return nil, nil
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		return strings.EqualFold(word, "true"), nil
	case jsonNumber.MatchString(word):
		return number(word), nil
	}
	return v.text()
}

func (v Value) mismatch(want string) error {
	switch v.node.Kind {
	case yaml.MappingNode:
		return v.Errorf("%s must be %s, not a mapping", v.key, want)
	case yaml.SequenceNode:
		return v.Errorf("%s must be %s, not a list", v.key, want)
	default:
		return v.Errorf("%s must be %s, not %.60q", v.key, want, v.node.Value)
	}
}
