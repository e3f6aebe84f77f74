package runfolder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/file"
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
	err := file.Write(filepath.Join(WorkDir, ".gitignore"), []byte("runs/\n"), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
