package file

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Partial starts the name of whatever is not yet fully written.
const Partial = ".partial-"

// Write creates a file, and never replaces one of the user's: if the path is taken,
// the error is [fs.ErrExist].
func Write(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Replace writes a file atomically: a reader finds either the old file or the whole
// new one, even after a power cut. Its permissions are left to the umask.
func Replace(path string, write func(io.Writer) error) error {
	return ReplaceThrough(filepath.Join(filepath.Dir(path), Partial+rand.Text()), path, write)
}

// ReplaceThrough is [Replace] for a file's only writer, which names the temporary
// file itself, and so takes over the one that a killed process left.
func ReplaceThrough(temporary, path string, write func(io.Writer) error) error {
	file, err := os.Create(temporary)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	err = errors.Join(write(out), out.Flush(), file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return Flush(filepath.Dir(path))
}

// Bytes is the argument of [Replace] for content that is at hand.
func Bytes(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
}

// Flush waits until a file, or a folder's list of names, has been sent to the disk.
// Unlike [os.File.Sync] on macOS it does not empty the disk's own cache, which is
// slow; the next [Replace] does that once for all.
func Flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for {
		switch err := syscall.Fsync(int(file.Fd())); {
		case errors.Is(err, syscall.EINTR):
		case err == nil, errors.Is(err, syscall.EINVAL), errors.Is(err, errors.ErrUnsupported):
			return nil // some file systems cannot flush a folder
		default:
			return &os.PathError{Op: "sync", Path: path, Err: err}
		}
	}
}
