// Package file holds the rules for files that all of forge shares: reading what a
// user saved, writing atomically, logs of JSON lines, and where a path lies.
package file

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ReadBytes is [os.ReadFile] for a file that a user names. One of over maxMB
// megabytes is the wrong file, and is refused before it fills the memory.
func ReadBytes(path string, maxMB int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is over %d MB, which is too large for a file of its kind", path, maxMB)
	if info, err := file.Stat(); err == nil && info.Size() > maxMB<<20 {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxMB<<20+1))
	if int64(len(data)) > maxMB<<20 { // a pipe or a device tells no size
		return nil, tooLarge
	}
	return data, err
}

// Read is [ReadBytes] followed by [Normalize].
func Read(path string, maxMB int64) ([]byte, error) {
	data, err := ReadBytes(path, maxMB)
	if err != nil {
		return nil, err
	}
	return Normalize(data), nil
}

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

// Below returns path relative to dir, and whether it is dir or lies below it. Both
// must be absolute, and links are not followed.
func Below(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// Within is the answer of [Below] alone.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// From returns the path that a name stands for in dir: an absolute one as it is.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Real returns a path as an absolute one without links.
func Real(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Exists reports whether there is anything at the path that the parts make.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
