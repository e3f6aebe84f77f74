package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// maxLogMB bounds a log of JSON lines, which is read whole.
const maxLogMB = 256

// AppendJSON adds a value to a log as one line, in one write, and waits until it is
// on disk. A line that a crash left without its end does not spoil this one.
func AppendJSON(path string, value any) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if !atLineStart(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}

func atLineStart(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return true
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] == '\n'
}

// LogLines reads a log, and gives its lines with their numbers, less those that are
// blank or that a crash tore. A missing log has none.
func LogLines(path string) (iter.Seq2[int, []byte], error) {
	data, err := Read(path, maxLogMB)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return func(yield func(int, []byte) bool) {
		number := 0
		for line := range bytes.Lines(data) {
			number++
			line = bytes.TrimSpace(line)
			if len(line) > 0 && !torn(line) && !yield(number, line) {
				return
			}
		}
	}, nil
}

// torn reports whether a line is what a crash leaves of a JSON object: its start
// alone, or zeros in place of blocks that never reached the disk. The command that
// wrote it never finished, so nothing rests on it.
func torn(line []byte) bool {
	if bytes.IndexByte(line, 0) >= 0 {
		return true
	}
	var value json.RawMessage
	err := json.NewDecoder(bytes.NewReader(line)).Decode(&value)
	return bytes.HasPrefix(line, []byte("{")) && errors.Is(err, io.ErrUnexpectedEOF)
}
