package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
)

// MaxLogMB bounds a log of JSON lines, which is read whole.
const MaxLogMB = 256

// AppendLine adds a line to a log in one write, and waits until it is on disk. A
// line that a crash left without its end does not spoil this one.
func AppendLine(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		if _, err := file.ReadAt(last, info.Size()-1); err != nil || last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	if _, err := file.Write(append(line, '\n')); err != nil {
		return errors.Join(err, file.Close())
	}
	return errors.Join(file.Sync(), file.Close())
}

// Torn reports whether a line of a log is what a crash leaves of a JSON object:
// its start alone, or zeros in place of blocks that never reached the disk. The
// command that wrote it never finished, so nothing rests on it.
func Torn(line []byte) bool {
	if bytes.IndexByte(line, 0) >= 0 {
		return true
	}
	line = bytes.TrimSpace(line)
	var value json.RawMessage
	err := json.NewDecoder(bytes.NewReader(line)).Decode(&value)
	return bytes.HasPrefix(line, []byte("{")) && errors.Is(err, io.ErrUnexpectedEOF)
}
