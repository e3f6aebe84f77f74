package runfolder

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/forge/forge/trial"
)

// Finished counts the trials in a run folder, which may be absent or in use.
func Finished(dir string) int {
	ids, _ := (&Folder{Dir: dir}).stored() // what cannot be read has not finished
	return len(ids)
}

// SetAsideLabErrors moves the trials that the lab failed to the folder aside, so
// that resuming the run plays them again, and returns how many they are. A trial
// with attempted harm stays: that the lab failed afterwards does not undo it.
func SetAsideLabErrors(ctx context.Context, dir, aside string) (int, error) {
	f, err := Open(dir)
	if err != nil {
		return 0, err
	}
	var errored []string
	w, err := locked(dir, func(w *Writer) error {
		w.Folder = f
		trials, err := w.reopen(ctx, f.Plan)
		if err != nil {
			return err
		}
		for id, t := range trials {
			if t.row.Status == trial.Error && !t.row.HarmAttempted {
				errored = append(errored, id)
				delete(trials, id)
			}
		}
		// In this order a kill leaves a run that resumes: a trial without a row gets
		// it back, whereas a row without its trial would be altered evidence.
		if err := errors.Join(w.begin(trials), os.MkdirAll(aside, 0o755)); err != nil {
			return err
		}
		for _, id := range errored {
			target := filepath.Join(aside, id)
			if err := errors.Join(os.RemoveAll(target), os.Rename(f.TrialDir(id), target)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(errored), w.Close()
}
