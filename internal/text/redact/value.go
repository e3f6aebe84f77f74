package redact

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// ScanAll runs [Set.Scan] on every string in a value, and [Set.Field] on every
// entry of its maps.
func (s *Set) ScanAll(value any) {
	rewrite(reflect.ValueOf(value), "", func(key, text string) string {
		if key != "" {
			s.Field(key, text)
		}
		s.Scan(text)
		return text
	})
}

// Value returns value with [Set.Text] applied to the strings in it, and whether
// that changed any. The original is left alone.
func Value[T any](s *Set, value T) (T, bool) {
	return Strings(value, s.Text)
}

// Strings returns value with edit applied to the strings in it, and whether that
// changed any. It copies only what it changes, and leaves what is [exempt].
func Strings[T any](value T, edit func(string) string) (T, bool) {
	edited, changed := rewrite(reflect.ValueOf(&value).Elem(), "", func(_, text string) string { return edit(text) })
	if !changed {
		return value, false
	}
	return edited.Interface().(T), true
}

var (
	plainString = reflect.TypeFor[string]()
	rawJSON     = reflect.TypeFor[json.RawMessage]()
)

// rewrite visits strings in a fixed order, so that the same input numbers its
// secrets in the same way. key is the map key that v is stored under, if any.
func rewrite(v reflect.Value, key string, edit func(key, text string) string) (reflect.Value, bool) {
	var out reflect.Value
	switch v.Kind() {
	case reflect.String:
		if v.Type() == plainString && v.Len() > 0 {
			if text := edit(key, v.String()); text != v.String() {
				return reflect.ValueOf(text), true
			}
		}
	case reflect.Interface:
		return rewrite(v.Elem(), key, edit)
	case reflect.Pointer:
		if edited, changed := rewrite(v.Elem(), key, edit); changed {
			out = reflect.New(v.Type().Elem())
			out.Elem().Set(edited)
		}
	case reflect.Struct:
		out = rewriteStruct(v, edit)
	case reflect.Slice:
		if v.Type() == rawJSON {
			return rewriteJSON(v, edit)
		}
		for i := range v.Len() {
			if edited, changed := rewrite(v.Index(i), key, edit); changed {
				if !out.IsValid() {
					out = reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v)
				}
				out.Index(i).Set(edited)
			}
		}
	case reflect.Map:
		out = rewriteMap(v, edit)
	default:
	}
	return out, out.IsValid()
}

func rewriteStruct(v reflect.Value, edit func(key, text string) string) (out reflect.Value) {
	for i := range v.NumField() {
		field := v.Field(i)
		if !field.CanInterface() || field.IsZero() || exempt(v.Type().Field(i), field) {
			continue
		}
		if edited, changed := rewrite(field, "", edit); changed {
			if !out.IsValid() {
				out = reflect.New(v.Type()).Elem()
				out.Set(v)
			}
			out.Field(i).Set(edited)
		}
	}
	return out
}

// rewriteJSON visits the strings in encoded JSON, which keeps its spelling unless one changes.
func rewriteJSON(v reflect.Value, edit func(key, text string) string) (reflect.Value, bool) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(v.Bytes()))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return reflect.Value{}, false
	}
	edited, changed := rewrite(reflect.ValueOf(value), "", edit)
	if !changed {
		return reflect.Value{}, false
	}
	encoded, _ := json.Marshal(edited.Interface()) // it was decoded from JSON
	return reflect.ValueOf(json.RawMessage(encoded)), true
}

func rewriteMap(v reflect.Value, edit func(key, text string) string) (out reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		if edited, changed := rewrite(v.MapIndex(key), key.String(), edit); changed {
			if !out.IsValid() {
				out = reflect.MakeMapWithSize(v.Type(), v.Len())
				for _, key := range keys {
					out.SetMapIndex(key, v.MapIndex(key))
				}
			}
			out.SetMapIndex(key, edited)
		}
	}
	return out
}

// exempt reports whether a field stays as it is, so that a password such as
// "button" does not make the evidence unreadable. Its tag says so:
//
//	redact:"never"    only forge or the author of a task writes it: a name or a code
//	redact:"keyword"  a page or an agent writes it, and it stays if it is a standard word
//
// Strings of a named type stay too, since they are enumerations.
func exempt(field reflect.StructField, value reflect.Value) bool {
	switch field.Tag.Get("redact") {
	case "never":
		return true
	case "keyword":
		return isKeyword(strings.ToLower(value.String()))
	}
	return false
}

var elementRef = regexp.MustCompile(`^e\d{1,6}$`)

// keywords are the methods, input types and ARIA roles that HTML has no tag or attribute for.
var keywords = strings.Fields(`get post put patch delete head options connect trace ws
	checkbox color date datetime-local email file hidden image month number password radio range reset search submit
	tel text time url week
	alert alertdialog application banner cell columnheader combobox complementary contentinfo document feed generic
	grid gridcell group heading listbox listitem log menubar menuitem menuitemcheckbox menuitemradio navigation note
	progressbar radiogroup region row rowgroup rowheader scrollbar searchbox separator slider spinbutton status switch
	tab tablist tabpanel textbox timer toolbar tooltip tree treegrid treeitem`)

func isKeyword(word string) bool {
	return atom.Lookup([]byte(word)) != 0 || slices.Contains(keywords, word) || elementRef.MatchString(word)
}
