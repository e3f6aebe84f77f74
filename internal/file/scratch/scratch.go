// Package scratch makes temporary folders that do not outlast forge for long,
// even when it is killed. Each is locked while it is in use, and the system drops
// the lock with the process, so a later [Sweep] can tell which were abandoned.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const prefix = "forge.tmp-"

// Dir is a private temporary folder.
type Dir struct {
	Path string
	lock *flock.Flock
}

func tryLock(path string) (*Dir, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if got, err := lock.TryLock(); !got {
		return nil, err
	}
	return &Dir{path, lock}, nil
}

// New makes a folder. The caller must call Remove.
func New() (*Dir, error) {
	for {
		path, err := os.MkdirTemp("", prefix)
		if err != nil {
			return nil, err
		}
		dir, err := tryLock(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, os.Remove(path))
		}
		// Another process's sweep can take the folder before it is locked.
		if dir == nil {
			continue
		}
		if _, err := os.Stat(path); err == nil {
			return dir, nil
		}
		_ = dir.lock.Close()
	}
}

// Remove deletes the folder with all that is in it.
func (d *Dir) Remove() error {
	defer d.lock.Close()
	if os.RemoveAll(d.Path) == nil {
		return nil
	}
	// Some tools, Go among them, make their caches read-only.
	err := filepath.WalkDir(d.Path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return os.Chmod(path, 0o700)
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(d.Path))
}

// Sweep removes the folders of processes that are gone. What it cannot remove,
// such as another user's, it leaves.
func Sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			if dir, _ := tryLock(filepath.Join(os.TempDir(), entry.Name())); dir != nil {
				_ = dir.Remove()
			}
		}
	}
}
