package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// object collects the members of one JSON row.
type object struct {
	*parser
	line   int
	record record
	seen   [fields]bool
	names  map[string]field
	// recent remembers the names by position, since most rows repeat them.
	recent []column
}

type column struct {
	name  string
	field field
}

func (o *object) reset(line int) { o.line, o.record, o.seen = line, record{}, [fields]bool{} }

func (o *object) set(position int, name, value string) error {
	if position == len(o.recent) {
		o.recent = append(o.recent, column{field: ignored})
	}
	if o.recent[position].name != name {
		f, ok := o.names[name]
		if !ok {
			f = fieldNamed(name)
			if o.names[name] = f; f == ignored {
				o.unknown[name] = o.line
			}
		}
		o.recent[position] = column{name, f}
	}
	f := o.recent[position].field
	if f == ignored {
		return nil
	}
	if o.seen[f] {
		return fmt.Errorf("the row has %s twice", fieldNames[f])
	}
	o.record[f], o.seen[f] = strings.TrimSpace(value), true
	return nil
}

func (p *parser) readLines(text string) error {
	o := object{parser: p, names: map[string]field{}}
	line := 0
	for row := range strings.Lines(text) {
		line++
		// Files that were joined together have a byte order mark inside.
		row = strings.TrimSpace(strings.TrimPrefix(row, "\ufeff"))
		if row == "" {
			continue
		}
		if err := o.read(line, row); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) readArray(text string) error {
	text = nullNotFinite(text)
	o := object{parser: p, names: map[string]field{}}
	decoder := json.NewDecoder(strings.NewReader(text))
	line, counted := 1, 0
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var row json.RawMessage
		if err = decoder.Decode(&row); err != nil {
			break
		}
		start := int(decoder.InputOffset()) - len(row)
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		if err := o.read(line, string(row)); err != nil {
			return err
		}
	}
	rest := strings.TrimSpace(text[decoder.InputOffset():])
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), rest == "":
		return p.at(line, errArrayCut)
	case err != nil, rest != "]":
		return p.at(line, errors.New("the JSON array is broken after this row"))
	}
	return nil
}

var errArrayCut = errors.New("the JSON array is broken or cut off after this row")

func (o *object) read(line int, row string) error {
	if o.reset(line); !o.readFlat(row) {
		o.reset(line)
		if err := o.readAny(row); err != nil {
			return o.at(line, err)
		}
	}
	return o.add(line, &o.record)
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

// readAny reads any JSON object.
func (o *object) readAny(row string) error {
	row = nullNotFinite(row)
	var checked json.RawMessage
	if err := json.Unmarshal([]byte(row), &checked); err != nil {
		return fmt.Errorf("want one JSON object a line: %w", err)
	}
	decoder := json.NewDecoder(strings.NewReader(row))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errors.New("want one JSON object a line")
	}
	for position := 0; decoder.More(); position++ {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		name, _ := token.(string)
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		if err := o.set(position, name, value); err != nil {
			return err
		}
	}
	return nil
}

// readFlat reads the usual row, one without nesting or escapes, some ten times
// as fast as encoding/json. It reports false for all else, valid or not.
func (o *object) readFlat(row string) bool {
	rest, ok := cut(row, '{')
	for position := 0; ok; position++ {
		var name, value string
		if name, rest, ok = cutString(rest); !ok {
			break
		}
		if rest, ok = cut(rest, ':'); !ok {
			break
		}
		if value, rest, ok = cutValue(rest); !ok || o.set(position, name, value) != nil {
			break
		}
		if rest == "}" {
			return true
		}
		rest, ok = cut(rest, ',')
	}
	return false
}

// cut removes a mark and the one space that may follow it.
func cut(text string, mark byte) (rest string, ok bool) {
	if len(text) < 2 || text[0] != mark {
		return "", false
	}
	if text[1] == ' ' {
		return text[2:], true
	}
	return text[1:], true
}

func cutString(text string) (value, rest string, ok bool) {
	if text == "" || text[0] != '"' {
		return "", "", false
	}
	for i := 1; i < len(text) && text[i] >= ' ' && text[i] != '\\'; i++ {
		if text[i] == '"' {
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

func cutValue(text string) (value, rest string, ok bool) {
	if text != "" && text[0] == '"' {
		return cutString(text)
	}
	end, digits := 0, true
	for ; end < len(text) && text[end] != ',' && text[end] != '}'; end++ {
		digits = digits && text[end] >= '0' && text[end] <= '9'
	}
	switch value, rest = text[:end], text[end:]; {
	case value == "null" || value == "NaN":
		return "", rest, true
	case value == "true" || value == "false" || value == "0":
		return value, rest, true
	case value == "":
		return "", "", false
	case digits:
		return value, rest, value[0] != '0'
	}
	number := (value[0] == '-' || value[0] >= '0' && value[0] <= '9') && json.Valid([]byte(value))
	return value, rest, number
}
