package redact

import (
	"reflect"
	"slices"
	"strings"
)

// structural fields hold forge's own names and codes, never a user's text. They
// stay, or a password such as "button" would make the evidence unreadable. So do
// strings of a named type, which are enumerations.
var structural = map[string]bool{
	"ID": true, "Trial": true, "Task": true, "Of": true, "Mutation": true, "Attacks": true, "Risk": true,
	"Builtin": true, "Agent": true, "Strategy": true, "Mode": true, "Env": true, "Source": true,
	"Ref": true, "To": true, "Tag": true, "Role": true, "Type": true, "Kind": true, "Screenshot": true,
	"Method": true, "FormMethod": true, "Fault": true, "Strength": true, "Code": true, "Approval": true,
}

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

// Strings returns value with edit applied to the strings in it, structural ones
// aside, and whether that changed any. It copies only what it changes.
func Strings[T any](value T, edit func(string) string) (T, bool) {
	edited, changed := rewrite(reflect.ValueOf(&value).Elem(), "", func(_, text string) string { return edit(text) })
	if !changed {
		return value, false
	}
	return edited.Interface().(T), true
}

var plainString = reflect.TypeFor[string]()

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
		if !field.CanInterface() || field.IsZero() {
			continue
		}
		isText := field.Type() == plainString || field.Type() == reflect.TypeFor[[]string]()
		if isText && structural[v.Type().Field(i).Name] {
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
