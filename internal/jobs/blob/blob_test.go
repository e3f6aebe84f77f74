package blob

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// abc is the SHA-256 of "abc", from FIPS 180.
const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

// checkStore holds for every kind of store. dir is where this one keeps its files.
func checkStore(t *testing.T, address, dir string) {
	t.Helper()
	ctx := t.Context()
	s, err := Open(ctx, address)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(when, content string, fault error) {
		t.Helper()
		if got, err := s.Get(ctx, abc); string(got) != content || !errors.Is(err, fault) {
			t.Errorf("%s: got %q and %v, want %q and %v", when, got, err, content, fault)
		}
	}
	put := func() {
		t.Helper()
		if digest, err := s.Put(ctx, []byte("abc")); digest != abc || err != nil {
			t.Fatalf("got %s and %v", digest, err)
		}
	}
	expect("at first", "", ErrMissing)
	put()
	expect("once put", "abc", nil)
	if err := os.WriteFile(filepath.Join(dir, "sha256", "ba", abc), []byte("abd"), 0o644); err != nil {
		t.Fatal(err)
	}
	expect("once changed", "", ErrDamaged)
	put()
	expect("once put again", "abc", nil)
	if err := errors.Join(s.Remove(ctx, abc), s.Remove(ctx, abc)); err != nil {
		t.Error(err)
	}
	expect("once removed", "", ErrMissing)
	if _, err := s.Get(ctx, "../../"+abc); err == nil || !strings.Contains(err.Error(), "is no digest") {
		t.Errorf("a path for a digest: %v", err)
	}
}

func TestFolderReturnsOnlyWhatWasPut(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	checkStore(t, dir, dir)
}

func TestOtherSchemeIsNoFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := Open(t.Context(), "gs://bucket"); err == nil || !strings.Contains(err.Error(), "not gs://") {
		t.Error(err)
	}
}
