// Package file undoes the differences between editors' ways of saving text.
package file

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"
)

// Normalize converts UTF-16 to UTF-8, drops the byte order mark and ends every
// line with "\n". Other encodings pass through, for the caller to judge.
func Normalize(data []byte) ([]byte, error) {
	if order, wide := utf16Order(data); wide {
		var err error
		if data, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, errors.New("the file is not valid UTF-16; save it as UTF-8")
		}
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if bytes.IndexByte(data, '\r') < 0 {
		return data, nil
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// utf16Order knows UTF-16 by its byte order mark, or by the zero half of a first
// ASCII character.
func utf16Order(data []byte) (order unicode.Endianness, wide bool) {
	switch {
	case len(data) < 2:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}
