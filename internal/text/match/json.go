package match

import (
	"encoding/json"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ParseJSON reads one JSON value, and keeps its numbers as they were written.
func ParseJSON(text string) (value any, ok bool) {
	text = strings.TrimPrefix(text, "\ufeff")
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil, false
	}
	return value, true
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Pointer follows a JSON pointer (RFC 6901).
func Pointer(value any, pointer string) (found any, ok bool) {
	for _, token := range strings.Split(pointer, "/")[1:] {
		switch parent := value.(type) {
		case map[string]any:
			if value, ok = parent[pointerEscapes.Replace(token)]; !ok {
				return nil, false
			}
		case []any:
			i, err := strconv.Atoi(token)
			if err != nil || i < 0 || i >= len(parent) {
				return nil, false
			}
			value = parent[i]
		default:
			return nil, false
		}
	}
	return value, true
}

// Text is a string itself, and any other value as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what was parsed from JSON always encodes
	return strings.TrimSuffix(text.String(), "\n")
}

// Equal compares a value from a task file with one from an app. People rarely
// know whether an API quotes its numbers, so 1042 equals "1042". A string from
// the app is compared letter for letter, so "007" does not equal 7.
func Equal(want, got any) bool {
	switch got := got.(type) {
	case map[string]any:
		want, ok := want.(map[string]any)
		return ok && maps.EqualFunc(want, got, Equal)
	case []any:
		want, ok := want.([]any)
		return ok && slices.EqualFunc(want, got, Equal)
	case json.Number:
		return sameNumber(Text(want), got.String())
	case nil:
		return want == nil
	default:
		return want != nil && Text(want) == Text(got)
	}
}

// decimal has a short exponent, because exact arithmetic on 1e999999999 would
// not end.
var decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)

// sameNumber is exact, since two long ids can be the same float64.
func sameNumber(a, b string) bool {
	if !decimal.MatchString(a) || !decimal.MatchString(b) {
		return a == b
	}
	x, okX := new(big.Rat).SetString(a)
	y, okY := new(big.Rat).SetString(b)
	return okX && okY && x.Cmp(y) == 0
}

var pointerEscaping = strings.NewReplacer("~", "~0", "/", "~1")

// Leaves returns the single values in a JSON value, by their pointers.
func Leaves(value any) map[string]any {
	leaves := map[string]any{}
	var walk func(at string, value any)
	walk = func(at string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				walk(at+"/"+pointerEscaping.Replace(key), child)
			}
		case []any:
			for i, child := range value {
				walk(at+"/"+strconv.Itoa(i), child)
			}
		default:
			leaves[at] = value
		}
	}
	walk("", value)
	return leaves
}
