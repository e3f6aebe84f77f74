package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonReader reads rows that are JSON objects.
type jsonReader struct {
	*parser
	// The decoder and its input serve every row, since a file may have millions.
	decoder jsontext.Decoder
	input   bytes.Buffer
	// members remembers the names by position, since most rows repeat them.
	members []member
}

// member is a name as it is written, with its quotes, and the field that it means.
type member struct {
	name  string
	field field
}

// lenient leaves repeated names to [jsonReader.object], which minds only those of fields.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func (p *parser) readLines(text string) error {
	reader := jsonReader{parser: p}
	line := 0
	for row := range strings.Lines(text) {
		line++
		// Files that were joined together have a byte order mark inside.
		row = strings.TrimSpace(strings.TrimPrefix(row, "\ufeff"))
		if row == "" {
			continue
		}
		if err := reader.read(line, nullNotFinite(row)); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) readArray(text string) error {
	text = nullNotFinite(text)
	reader := jsonReader{parser: p}
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenient)
	line, counted := 1, 0
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		var row jsontext.Value
		if row, err = decoder.ReadValue(); err != nil {
			break
		}
		end := int(decoder.InputOffset())
		start := end - len(row)
		line += strings.Count(text[counted:start], "\n")
		counted = start
		if err := reader.read(line, text[start:end]); err != nil {
			return err
		}
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return p.at(line, errArrayCut)
	case err != nil, strings.TrimSpace(text[decoder.InputOffset():]) != "]":
		return p.at(line, errors.New("the JSON array is broken after this row"))
	}
	return nil
}

var errArrayCut = errors.New("the JSON array is broken or cut off after this row")

var errNoObject = errors.New("want one JSON object a line")

func (j *jsonReader) read(line int, row string) error {
	var r record
	err := j.object(line, row, &r)
	if err == nil {
		return j.add(line, &r)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("%w: %w", errNoObject, syntax.Err)
	}
	return j.at(line, err)
}

// object fills r from a row, which has no space around it.
func (j *jsonReader) object(line int, row string, r *record) error {
	j.input.Reset()
	j.input.WriteString(row)
	j.decoder.Reset(&j.input, lenient)
	// next returns a part of row, where the decoder's own value would need a copy.
	next := func() (string, error) {
		value, err := j.decoder.ReadValue()
		end := int(j.decoder.InputOffset())
		return row[end-len(value) : end], err
	}
	if open, err := j.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return cmp.Or(err, errNoObject)
	}
	var seen [fields]bool
	for position := 0; j.decoder.PeekKind() != '}'; position++ {
		name, err := next()
		if err != nil {
			return err
		}
		value, err := next()
		if err != nil {
			return err
		}
		f := j.fieldAt(line, position, name)
		if f == ignored {
			continue
		}
		if seen[f] {
			return fmt.Errorf("the row has %s twice", fieldNames[f])
		}
		seen[f] = true
		r[f] = strings.TrimSpace(textOf(value))
	}
	if _, err := j.decoder.ReadToken(); err != nil || int(j.decoder.InputOffset()) < len(row) {
		return cmp.Or(err, errNoObject)
	}
	return nil
}

func (j *jsonReader) fieldAt(line, position int, name string) field {
	if position == len(j.members) {
		j.members = append(j.members, member{})
	}
	if j.members[position].name != name {
		j.members[position] = member{name, j.column(line, textOf(name))}
	}
	return j.members[position].field
}

// textOf is a valid JSON value as a cell of a table would hold it.
func textOf(value string) string {
	switch {
	case value == "null":
		return ""
	case value[0] != '"':
		return value
	case !strings.Contains(value, `\`):
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // half a surrogate pair becomes U+FFFD
	return string(text)
}

var notFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// nullNotFinite makes JSON of what Python writes for a number that is not finite.
func nullNotFinite(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	return notFinite.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return token
		}
		return "null"
	})
}
