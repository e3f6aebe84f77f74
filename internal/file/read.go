// Package file holds the rules for files that all of forge shares: reading what a
// user saved, writing atomically, logs of JSON lines, and where a path lies.
package file

import (
	"fmt"
	"io"
	"os"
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
