package file

import (
	"os"
	"path/filepath"
)

// Below returns path relative to dir, and whether it is dir or lies below it. Both
// must be absolute, and links are not followed.
func Below(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// Within is the answer of [Below] alone.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// From returns the path that a name stands for in dir: an absolute one as it is.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Real returns a path as an absolute one without links.
func Real(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Exists reports whether there is anything at the path that the parts make.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
