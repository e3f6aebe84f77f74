package kit

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/mail"
	"slices"
	"strconv"
	"strings"
)

// Request is a request whose query, form or JSON fields have been read.
type Request struct {
	*http.Request
	// Uploads are the files of a multipart form.
	Uploads []File
}

// File is an uploaded or attached file.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Field is a field's first value, trimmed, with a text area's CRLF undone.
func (r Request) Field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(r.Form.Get(name), "\r\n", "\n"))
}

// Checked says whether a checkbox was ticked.
func (r Request) Checked(name string) bool { return r.Field(name) != "" }

// Int is a field's value, and whether that is a whole number within the bounds.
func (r Request) Int(name string, least, most int) (int, bool) {
	n, err := strconv.Atoi(r.Field(name))
	return n, err == nil && least <= n && n <= most
}

// Choice is a field's value, and whether that is one of the options.
func (r Request) Choice(name string, options []string) (string, bool) {
	return r.Field(name), slices.Contains(options, r.Field(name))
}

// Email is a field's value in lower case, and whether that is one bare address.
func (r Request) Email(name string) (string, bool) {
	text := strings.ToLower(r.Field(name))
	parsed, err := mail.ParseAddress(text)
	return text, err == nil && parsed.Address == text
}

// Filled says whether every one of the fields has a value.
func (r Request) Filled(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return r.Field(name) == "" })
}

// MatchesSearch says whether the texts hold every word of the search field, q.
func (r Request) MatchesSearch(texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(r.Field("q"))) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// MatchesFilter says whether a filter field is empty or has this value.
func (r Request) MatchesFilter(name, value string) bool {
	return r.Field(name) == "" || r.Field(name) == value
}

func readRequest(r *http.Request) (Request, error) {
	request := Request{Request: r}
	if err := r.ParseForm(); err != nil {
		return request, err
	}
	var err error
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "application/json":
		err = request.readJSON()
	case "multipart/form-data":
		err = request.readParts()
	}
	return request, err
}

// readJSON reads an object of scalars and lists as if it were a form.
func (r *Request) readJSON() error {
	var fields map[string]any
	if err := json.NewDecoder(r.Body).Decode(&fields); err != nil {
		return err
	}
	for name, value := range fields {
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		for _, v := range values {
			if v != nil && v != false {
				r.Form.Add(name, fmt.Sprint(v))
			}
		}
	}
	return nil
}

func (r *Request) readParts() error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a body that was cut short
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if name := part.FileName(); name != "" {
			r.Uploads = append(r.Uploads, File{Name: name, Content: string(content)})
		} else {
			r.Form.Add(part.FormName(), string(content))
		}
	}
}
