package file

import (
	"bufio"
	"fmt"
	"io"
	"os"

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
	if data, err = Normalize(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// NewReader converts UTF-16 to UTF-8 as it is read, and passes all else through.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(2)
	if order, wide := utf16Order(start); wide && err == nil {
		return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}
