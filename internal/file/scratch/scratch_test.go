package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestSweepRemovesAbandonedFoldersOnly(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	used, usedErr := New()
	abandoned, abandonedErr := New()
	foreign := filepath.Join(os.TempDir(), "forge-notes")
	if err := errors.Join(usedErr, abandonedErr, os.Mkdir(foreign, 0o700)); err != nil {
		t.Fatal(err)
	}
	defer used.lock.Close()
	if err := errors.Join(os.MkdirAll(filepath.Join(abandoned.Path, "cache", "module"), 0o700), os.Chmod(filepath.Join(abandoned.Path, "cache"), 0o500), abandoned.lock.Close()); err != nil {
		t.Fatal(err)
	}
	Sweep()
	for path, want := range map[string]bool{used.Path: true, abandoned.Path: false, foreign: true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: kept is %v, want %v", path, err == nil, want)
		}
	}
}
