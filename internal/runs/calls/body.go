package calls

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// field is one text in a body: a JSON string, number or name, or a line that is no JSON.
type field struct {
	// path leads to it, as in messages[2].content, and key is the last name in that.
	path, key string
	text      string
	kind      fieldKind
	// spans are where it is written. A text that was streamed has one for each chunk.
	spans []span
}

type fieldKind int

const (
	stringField fieldKind = iota
	// literalField is a number, a boolean or null.
	literalField
	nameField
	// plainField is not part of any JSON.
	plainField
)

// span is a place in a body, and the length of the text that is written there.
type span struct{ start, end, length int }

// fields reads a body, which is JSON, server-sent events or any other text. The chunks
// of a text that a reply streams are joined, since a secret or an address may be split
// over them.
func fields(body string, reply bool) []field {
	p := parser{body: body, reply: reply, streams: map[string]int{}}
	if p.readJSON(0, len(body)) {
		return p.fields
	}
	at := 0
	for line := range strings.Lines(body) {
		data, isData := strings.CutPrefix(line, "data:")
		end := at + len(line)
		isJSON := isData && p.readJSON(end-len(data), end)
		if !isJSON && strings.TrimSpace(line) != "" {
			p.fields = append(p.fields, field{text: line, kind: plainField, spans: []span{{at, end, len(line)}}})
		}
		at = end
	}
	return p.fields
}

type parser struct {
	body   string
	reply  bool
	fields []field
	// streams has the index in fields of each streamed text.
	streams map[string]int
}

// readJSON adds the fields of a part of the body, if that is JSON.
func (p *parser) readJSON(start, end int) bool {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(p.body[start:end]),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	r := jsonReader{decoder: decoder, offset: start}
	if r.value("", "") != nil {
		return false
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return false
	}
	for i, f := range r.fields {
		stream := ""
		if p.reply {
			stream = streamOf(r.fields, i)
		}
		if first, begun := p.streams[stream]; begun {
			p.fields[first].text += f.text
			p.fields[first].spans = append(p.fields[first].spans, f.spans...)
			continue
		}
		if stream != "" {
			p.streams[stream] = len(p.fields)
		}
		p.fields = append(p.fields, f)
	}
	return true
}

type jsonReader struct {
	decoder *jsontext.Decoder
	offset  int
	fields  []field
}

func (r *jsonReader) value(path, key string) error {
	kind := r.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		_, err := r.scalar(field{path: path, key: key})
		return err
	}
	_, err := r.decoder.ReadToken()
	for i := 0; err == nil && !slices.Contains([]jsontext.Kind{'}', ']'}, r.decoder.PeekKind()); i++ {
		if kind == '[' {
			err = r.value(path+"["+strconv.Itoa(i)+"]", key)
			continue
		}
		var name string
		if name, err = r.scalar(field{path: path, kind: nameField}); err == nil {
			err = r.value(strings.TrimPrefix(path+"."+name, "."), name)
		}
	}
	if err == nil {
		_, err = r.decoder.ReadToken()
	}
	return err
}

func (r *jsonReader) scalar(f field) (string, error) {
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	if raw.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(nil, raw) // what is no UTF-8 is replaced
		f.text = string(text)
	} else {
		f.text, f.kind = string(raw), literalField
	}
	end := r.offset + int(r.decoder.InputOffset())
	f.spans = []span{{end - len(raw), end, len(f.text)}}
	r.fields = append(r.fields, f)
	return f.text, nil
}

// chunkKeys are the names under which the providers stream a text in chunks.
var chunkKeys = strings.Fields(`delta content text arguments partial_json thinking refusal reasoning
	reasoning_content transcript stringValue`)

// streamOf names the text that the ith field of an event is a chunk of, or is empty.
func streamOf(event []field, i int) string {
	f := event[i]
	if f.kind != stringField || !slices.Contains(chunkKeys, f.key) {
		return ""
	}
	if !strings.Contains(f.path, "delta") && !strings.Contains(f.path, "candidates[") {
		return ""
	}
	// Which choice, block or tool call it belongs to is said beside it or above it.
	name := withoutDigits(f.path)
	for _, other := range event[max(0, i-nearFields):min(len(event), i+nearFields)] {
		labels := other.key == "type" && other.path == "type" || other.key == "thought" || strings.HasSuffix(other.key, "index")
		isDefault := other.text == "0" || other.text == "false"
		if labels && !isDefault && other.kind != nameField && strings.HasPrefix(f.path, strings.TrimSuffix(other.path, other.key)) {
			name += " " + other.key + "=" + other.text
		}
	}
	return name
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, text)
}

// nearFields is how far from a chunk its labels are looked for.
const nearFields = 64

// edit returns a body with the fields' texts replaced, and every other byte as it
// was. A streamed text is cut into chunks of the same lengths again.
func edit(body string, all []field, replace func(field) string) string {
	type change struct {
		span
		text string
	}
	var changes []change
	for _, f := range all {
		text := replace(f)
		if text == f.text {
			continue
		}
		for i, at := range f.spans {
			cut := min(at.length, len(text))
			for cut < len(text) && (i == len(f.spans)-1 || !utf8.RuneStart(text[cut])) {
				cut++
			}
			chunk := []byte(text[:cut])
			if f.kind != plainField {
				chunk, _ = jsontext.AppendQuote(nil, chunk) // what is no UTF-8 is replaced
			}
			changes, text = append(changes, change{at, string(chunk)}), text[cut:]
		}
	}
	if changes == nil {
		return body
	}
	slices.SortFunc(changes, func(a, b change) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, c := range changes {
		out.WriteString(body[done:c.start])
		out.WriteString(c.text)
		done = c.end
	}
	return out.String() + body[done:]
}
