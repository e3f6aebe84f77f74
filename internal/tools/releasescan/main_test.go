package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/internal/tune/repair/snapshot"
)

func TestScanFindsEachKindInTrackedFiles(t *testing.T) {
	dir := t.TempDir()
	files := snapshot.Files{
		".env": {}, ".env.example": {}, ".forge/runs/a": {}, "big": {Text: strings.Repeat("x", snapshot.MaxFile+1)},
		"key.txt":  {Text: "\nAKIA" + strings.Repeat("A1", 8)},
		"notes.md": {Text: "see /home/user/a and https://site.test/home/feed/1\nin /home" + "/kim/src"},
	}
	err := errors.Join(files.Write(dir), os.Symlink("big", filepath.Join(dir, "link")))
	for _, command := range []string{"init -q", "add -f .", "-c user.name=a -c user.email=a@laptop.local commit -qm a"} {
		_, failed := git(dir, strings.Fields(command)...)
		err = errors.Join(err, failed)
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, ".env.untracked"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	want := []string{".env: secret", ".forge/runs/a: cache", "big: oversized", "key.txt:2: credential", "link: symbolic-link", "notes.md:2: private path"}
	for strict, want := range map[bool][]string{false: want, true: append(want, "history: the local identity a@laptop.local")} {
		if got, err := scan(dir, strict); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
