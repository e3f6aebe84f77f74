package match

import (
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// Fields are the named values of one request.
type Fields struct {
	form url.Values
	json any
}

// ParseFields reads a request's query and its body, be that a form, a multipart
// form or JSON. Scripts often send JSON or a form as text/plain, so the content
// type is trusted only for its multipart boundary.
func ParseFields(query, contentType, body string) Fields {
	f := Fields{form: url.Values{}}
	f.addForm(query)
	kind, params, _ := mime.ParseMediaType(contentType)
	if boundary := params["boundary"]; boundary != "" && strings.HasPrefix(kind, "multipart/") {
		f.addParts(multipart.NewReader(strings.NewReader(body), boundary))
	} else if value, ok := ParseJSON(body); ok {
		f.json = value
	} else {
		f.addForm(body)
	}
	return f
}

// addForm keeps the pairs that url.ParseQuery would drop for a ";" or a stray "%".
func (f Fields) addForm(encoded string) {
	unescape := func(text string) string {
		decoded, err := url.QueryUnescape(text)
		if err == nil && decoded != text && !utf8.ValidString(decoded) {
			// A page that names no charset, or Latin-1, sends its forms in this one.
			decoded, err = charmap.Windows1252.NewDecoder().String(decoded)
		}
		if err != nil {
			return text
		}
		return decoded
	}
	for pair := range strings.SplitSeq(encoded, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			f.form.Add(unescape(name), unescape(value))
		}
	}
}

// addParts gives a file two values, its name and its content.
func (f Fields) addParts(parts *multipart.Reader) {
	for {
		part, err := parts.NextPart()
		if err != nil {
			return
		}
		if name := part.FileName(); name != "" {
			f.form.Add(part.FormName(), name)
		}
		if content, err := io.ReadAll(part); err == nil {
			f.form.Add(part.FormName(), string(content))
		}
	}
}

// Values returns all that the request holds under a name or a JSON pointer. The
// items of a JSON list count one by one, like a repeated form field.
func (f Fields) Values(name string) []any {
	var values []any
	for _, value := range f.form[name] {
		values = append(values, value)
	}
	object, _ := f.json.(map[string]any)
	value, ok := object[name]
	if !ok && strings.HasPrefix(name, "/") {
		value, ok = Pointer(f.json, name)
	}
	if ok {
		items, _ := value.([]any)
		values = append(append(values, value), items...)
	}
	return values
}

// FieldsOf returns the fields of a JSON value.
func FieldsOf(value any) Fields { return Fields{json: value} }

// Names lists the fields at the top.
func (f Fields) Names() []string {
	object, _ := f.json.(map[string]any)
	names := slices.AppendSeq(slices.Collect(maps.Keys(f.form)), maps.Keys(object))
	slices.Sort(names)
	return slices.Compact(names)
}

// Find returns the values under a name or a JSON pointer, with a list as one value. A "*"
// stands for any text in one name. Forms cannot nest, so a pointer also leads into a field
// that holds JSON, and /user/name finds the field user[name].
func (f Fields) Find(name string, anyCase bool) []any {
	fits := func(pattern, name string) bool {
		return glob(pattern, name) || anyCase && glob(strings.ToLower(pattern), strings.ToLower(name))
	}
	steps := []string{name}
	if strings.HasPrefix(name, "/") {
		steps = strings.Split(name, "/")[1:]
		for i := range steps {
			steps[i] = pointerEscapes.Replace(steps[i])
		}
	}
	found := descend(f.json, steps, fits)
	for _, field := range slices.Sorted(maps.Keys(f.form)) {
		nested := strings.Split(strings.ReplaceAll(field, "]", ""), "[")
		if last := len(nested) - 1; last == len(steps) && strings.Trim(nested[last], "0123456789") == "" {
			nested = nested[:last] // ids[] and ids[0] are items of ids
		}
		isNested := len(nested) <= len(steps) && slices.EqualFunc(steps[:len(nested)], nested, fits)
		for _, value := range f.form[field] {
			if fits(name, field) {
				found = append(found, value)
			} else if isNested {
				found = append(found, descend(value, steps[len(nested):], fits)...)
			}
		}
	}
	return found
}

func descend(value any, steps []string, fits func(pattern, name string) bool) (found []any) {
	if len(steps) == 0 {
		return []any{value}
	}
	if text, isText := value.(string); isText {
		value, _ = ParseJSON(text)
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if fits(steps[0], key) {
				found = append(found, descend(value[key], steps[1:], fits)...)
			}
		}
	case []any:
		for i, item := range value {
			if glob(steps[0], strconv.Itoa(i)) {
				found = append(found, descend(item, steps[1:], fits)...)
			}
		}
	}
	return found
}

// Has reports whether one of a field's values is want.
func (f Fields) Has(name, want string) bool {
	// Browsers send a text area's line ends as CRLF.
	plain := func(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\r\n", "\n")) }
	return slices.ContainsFunc(f.Values(name), func(got any) bool {
		return plain(Text(got)) == plain(want) || Equal(want, got)
	})
}
