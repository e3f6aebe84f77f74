package sandbox

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/file"
)

// Input is a file or folder that a confined command may read.
type Input struct {
	// Path is where the command finds it, and Real is that without the host's links.
	Path, Real string
}

// Inputs resolves paths, and leaves out each that another one holds.
func Inputs(paths []string) ([]Input, error) {
	var inputs []Input
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		real, err := filepath.EvalSymlinks(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, Input{path, real})
	}
	slices.SortFunc(inputs, func(a, b Input) int { return strings.Compare(a.Path, b.Path) })
	var outermost []Input
	for _, in := range inputs {
		if !slices.ContainsFunc(outermost, func(outer Input) bool { return file.Within(outer.Path, in.Path) }) {
			outermost = append(outermost, in)
		}
	}
	return outermost, nil
}

// Locate returns where a command finds a file of the host's that the input holds.
func (in Input) Locate(real string) (path string, held bool) {
	below, held := file.Below(in.Real, real)
	if !held {
		return "", false
	}
	return filepath.Join(in.Path, below), true
}

var credentials = strings.Fields(".env .git .ssh .aws .docker .kube .gnupg .netrc .npmrc .pypirc .git-credentials")

// HoldsCredentials reports whether a file or folder of this name usually does.
func HoldsCredentials(name string) bool {
	return slices.Contains(credentials, name) || strings.HasPrefix(name, ".env.")
}

// Private lists, by their real paths, what lies in a folder and must not come
// along with it: the usual places of credentials, sockets and pipes, which a
// read-only mount leaves usable, and whatever also picks, if it is not nil.
func (in Input) Private(also func(path string, entry fs.DirEntry) bool) ([]string, error) {
	var found []string
	err := filepath.WalkDir(in.Real, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) && path != in.Real {
			found = append(found, path) // what cannot be looked into cannot be vouched for
			return filepath.SkipDir
		}
		if err != nil || path == in.Real || entry.Type() == fs.ModeSymlink {
			return err
		}
		// A virtual environment is sometimes called .env too.
		secret := HoldsCredentials(entry.Name()) && (entry.Name() != ".env" || !entry.IsDir())
		if secret || !entry.IsDir() && !entry.Type().IsRegular() || also != nil && also(path, entry) {
			found = append(found, path)
			if entry.IsDir() {
				return filepath.SkipDir
			}
		}
		return nil
	})
	return found, err
}
