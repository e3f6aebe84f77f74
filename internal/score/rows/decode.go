package rows

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"

	"github.com/forge/forge/internal/file"
)

// The limits of a file, which is held in memory.
const (
	maxBytes    = 2 << 30
	maxLines    = 10_000_000
	maxRowBytes = 16 << 20
	chunkBytes  = 1 << 20
)

var errTooLarge = errors.New("it is larger than 2 GiB; leave out the fields that the gate does not read")

// load reads a file whole, but only once its start has shown it to hold results,
// and only for as long as it is text. So the wrong file costs little time or memory.
func load(name string, r io.Reader) (string, error) {
	size := 0
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			size = int(min(info.Size(), maxBytes+1))
		}
	}
	if size > maxBytes {
		return "", fmt.Errorf("%s: %w", name, errTooLarge)
	}
	var content textBuffer
	source := file.NewReader(r)
	chunk := make([]byte, chunkBytes)
	started := false
	for {
		n, readErr := io.ReadFull(source, chunk)
		if err := content.add(chunk[:n]); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
			return decode(content.data), nil
		} else if readErr != nil {
			return "", fmt.Errorf("%s: %w", name, readErr)
		}
		if !started && content.rowsEnd > 0 {
			if err := checkStart(name, content.data[:content.rowsEnd]); err != nil {
				return "", err
			}
			started = true
		}
		// A large file is seldom copied, and a damaged one gets no room for all of it.
		if room := min(size, 8*len(content.data)); cap(content.data) < min(room, len(content.data)+chunkBytes) {
			content.data = append(make([]byte, 0, room), content.data...)
		}
	}
}

// textBuffer collects text that is within the limits.
type textBuffer struct {
	data  []byte
	lines int
	// rowsEnd is where the last whole row ends.
	rowsEnd int
}

func (b *textBuffer) add(chunk []byte) error {
	if bytes.IndexByte(chunk, 0) >= 0 {
		return errors.New("this is not a text file; save the results as CSV or JSON Lines")
	}
	start := len(b.data)
	b.data = append(b.data, chunk...)
	b.lines += max(bytes.Count(chunk, []byte("\n")), bytes.Count(chunk, []byte("\r")))
	rowEnds := "\r\n"
	if isArray(string(b.data[:min(len(b.data), 1024)])) {
		rowEnds = "}" // an array may be all on one line
	}
	if last := bytes.LastIndexAny(chunk, rowEnds); last >= 0 {
		b.rowsEnd = start + last + 1
	}
	switch {
	case len(b.data) > maxBytes:
		return errTooLarge
	case b.lines > maxLines:
		return fmt.Errorf("it has over %d lines; gate a part of the tasks at a time", maxLines)
	case len(b.data)-b.rowsEnd > maxRowBytes:
		return fmt.Errorf("a line is over %d MB long; save the results as CSV or JSON Lines, a row a line", maxRowBytes>>20)
	}
	return nil
}

// checkStart parses the start of a file, less what its cut may have broken.
func checkStart(name string, start []byte) error {
	_, err := parse(name, decode(start))
	if errors.Is(err, csv.ErrQuote) || errors.Is(err, errArrayCut) {
		return nil
	}
	return err
}

func decode(data []byte) string {
	data = file.Normalize(data)
	if !utf8.Valid(data) {
		// This is what a spreadsheet on Windows calls CSV. Every byte has a meaning in it.
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	// Nothing changes these bytes, and to copy a million rows takes a second.
	return unsafe.String(unsafe.SliceData(data), len(data))
}
