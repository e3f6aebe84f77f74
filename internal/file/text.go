package file

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Normalize undoes the differences between editors' ways of saving text. It converts
// UTF-16 to UTF-8, drops the byte order mark and ends every line with "\n". Other
// encodings pass through, for the caller to judge.
func Normalize(data []byte) []byte {
	if decoder := utf16Decoder(data); decoder != nil {
		data, _ = decoder.Bytes(data) // it never fails: what is no UTF-16 becomes U+FFFD
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// NewReader converts UTF-16 to UTF-8 as it is read, and passes all else through.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(2) // the first Read meets the same error
	if decoder := utf16Decoder(start); decoder != nil {
		return decoder.Reader(buffered)
	}
	return buffered
}

// utf16Decoder is nil unless text starts as UTF-16 does. The docs promise it with or
// without a byte order mark, so the zero half of a first ASCII character counts too.
func utf16Decoder(start []byte) *encoding.Decoder {
	switch {
	case len(start) < 2:
	case start[0] == 0xFF && start[1] == 0xFE, start[0] != 0 && start[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case start[0] == 0xFE && start[1] == 0xFF, start[0] == 0 && start[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	}
	return nil
}
