package runfolder

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/file"
)

// syncers is how many trials are flushed at a time. They wait for the disk, which
// serves them together.
const syncers = 16

// flushTrial flushes a stored trial in the background, so that no trial waits for
// the disk. The manifest is written only once all are flushed.
func (w *Writer) flushTrial(id string) {
	w.flushing.Go(func() error {
		entries, err := os.ReadDir(w.TrialDir(id))
		for _, entry := range entries {
			err = errors.Join(err, file.Flush(filepath.Join(w.TrialDir(id), entry.Name())))
		}
		return errors.Join(err, file.Flush(w.TrialDir(id)))
	})
}
