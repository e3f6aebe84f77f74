package rows

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	separators = ",;\t| "
	// titleLines is how far down the header may stand.
	titleLines = 100
)

// header is a table's first row.
type header struct {
	line, offset int
	separator    rune
	names        []string
	fields       []field
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	// Trimming would swallow the empty cells between tabs.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findHeader takes the first line that names the required columns. Failing that,
// it says what the closest line lacks.
func (p *parser) findHeader(text string) (header, error) {
	problem := fmt.Errorf("%s: found neither JSON rows nor a header with task, repeat and status", p.name)
	line, offset, fewest := 0, 0, 3
	for row := range strings.Lines(text) {
		line++
		if line > titleLines {
			break
		}
		for _, separator := range separators {
			names, err := newReader(row, separator).Read()
			if err != nil {
				continue
			}
			h := header{line: line, offset: offset, separator: separator, names: names}
			for _, name := range names {
				h.fields = append(h.fields, fieldNamed(name))
			}
			var missing []string
			for f := taskField; f <= statusField; f++ {
				if !slices.Contains(h.fields, f) {
					missing = append(missing, fieldNames[f])
				}
			}
			// A title may well mention the three words.
			prose := separator == ' ' && (strings.ContainsAny(row, ",;|") || h.fields[0] == ignored)
			if len(missing) == 0 && !prose {
				return h, nil
			}
			if len(missing) < fewest && !prose {
				fewest = len(missing)
				problem = p.at(line, fmt.Errorf("the header has no %s column; it needs task, repeat and status", strings.Join(missing, " or ")))
			}
		}
		offset += len(row)
	}
	return header{}, problem
}

func (p *parser) readTable(text string) error {
	h, err := p.findHeader(text)
	if err != nil {
		return err
	}
	for i, f := range h.fields {
		if f == ignored {
			p.unknown[h.names[i]] = h.line
		} else if slices.Index(h.fields, f) != i {
			return p.at(h.line, fmt.Errorf("the header has %s twice", fieldNames[f]))
		}
	}
	for reader := newReader(text[h.offset:], h.separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return p.at(h.line-1+broken.StartLine, fmt.Errorf("%w; put the cell in quotes, and double each quote inside it", broken.Err))
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		if err := p.addCells(h.line-1+line, &h, cells); err != nil {
			return err
		}
	}
}

func (p *parser) addCells(line int, h *header, cells []string) error {
	var r record
	empty := true
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		empty = false
		if i >= len(h.fields) {
			return p.at(line, fmt.Errorf("the row has %d cells and the header %d; put a cell that holds %q in quotes", len(cells), len(h.fields), h.separator))
		}
		if h.fields[i] != ignored {
			r[h.fields[i]] = cell
		}
	}
	if empty {
		return nil
	}
	// The header comes again where files were joined.
	if len(r[repeatField]) >= len("repeat") && fieldNamed(r[repeatField]) == repeatField {
		if !slices.EqualFunc(cells, h.fields, func(name string, f field) bool { return fieldNamed(name) == f }) {
			return p.at(line, fmt.Errorf("this header has other columns than the one on line %d; give every part the same", h.line))
		}
		return nil
	}
	return p.add(line, &r)
}
