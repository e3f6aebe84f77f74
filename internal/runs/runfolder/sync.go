package runfolder

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// syncers is how many trials are flushed at a time. They wait for the disk, which
// serves them together.
const syncers = 16

// flush waits until a file, or a folder's list of names, has been sent to the disk.
// Unlike [os.File.Sync] on macOS it does not empty the disk's own cache, which is
// slow; the manifest's Sync does that once for all.
func flush(path string) error {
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

// flushTrial flushes a stored trial in the background, so that no trial waits for
// the disk. The manifest is written only once all are flushed.
func (w *Writer) flushTrial(id string) {
	w.flushing.Go(func() error {
		entries, err := os.ReadDir(w.TrialDir(id))
		for _, entry := range entries {
			err = errors.Join(err, flush(filepath.Join(w.TrialDir(id), entry.Name())))
		}
		return errors.Join(err, flush(w.TrialDir(id)))
	})
}
