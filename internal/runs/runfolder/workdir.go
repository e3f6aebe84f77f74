package runfolder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WorkDir is where forge keeps what it writes unasked.
const WorkDir = ".forge"

// DefaultDir is the folder of a run that was given none.
func DefaultDir(name string) string { return filepath.Join(WorkDir, "runs", name) }

// KeepOutOfGit makes git ignore every [DefaultDir].
func KeepOutOfGit() error {
	if err := os.MkdirAll(WorkDir, 0o755); err != nil {
		return err
	}
	path := filepath.Join(WorkDir, ".gitignore")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, []byte("runs/\n"), 0o644)
}
