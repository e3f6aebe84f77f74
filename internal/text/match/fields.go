package match

import (
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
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

// Has reports whether one of a field's values is want.
func (f Fields) Has(name, want string) bool {
	// Browsers send a text area's line ends as CRLF.
	plain := func(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\r\n", "\n")) }
	return slices.ContainsFunc(f.Values(name), func(got any) bool {
		return plain(Text(got)) == plain(want) || Equal(want, got)
	})
}
