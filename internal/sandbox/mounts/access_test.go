package mounts

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/forge/forge/benchmarks"
)

func TestCredentialsAreNotUploadedToAnotherMachine(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	err := errors.Join(os.Mkdir(at(".git"), 0o700), os.Symlink(".env", at("link.txt")))
	for _, name := range []string{".env", ".git/config", "notes.txt"} {
		err = errors.Join(err, os.WriteFile(at(name), []byte("KEY=1"), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, isSecret := range map[string]bool{".env": true, ".git/config": true, "link.txt": true, "notes.txt": false} {
		for url, isElsewhere := range map[string]bool{"https://app.invalid": true, "http://127.0.0.1:3000": false} {
			task := benchmarks.Task{Source: at("task.yaml"), Site: benchmarks.Site{URL: url}, Files: []benchmarks.File{{Path: name}}}
			if err := CheckFiles(task, dir); (err != nil) != (isSecret && isElsewhere) {
				t.Errorf("%s to %s: got %v", name, url, err)
			}
		}
	}
}
