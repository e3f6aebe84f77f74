// Package snapshot holds a repository's files in memory, less what must not be
// copied, and makes, judges and applies the patches between two such states.
package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/text/redact"
)

// The limits of a snapshot. A larger file is left out; a larger whole is an error.
const (
	MaxFile  = 2 << 20
	MaxBytes = 100 << 20
	MaxFiles = 20000
)

// ErrTooLarge says that a folder is over the limits.
var ErrTooLarge = fmt.Errorf("over the limit of %d MB in %d files", MaxBytes>>20, MaxFiles)

// Why a path is left out.
const (
	Secret         = "secret"
	Link           = "symbolic-link"
	VersionControl = "version-control"
	Cache          = "cache"
	Oversized      = "oversized"
	Special        = "special-file"
)

// File is a regular file.
type File struct {
	Text       string
	Executable bool
}

// Files are files by their slash-separated paths.
type Files map[string]File

// Omission is a path that was left out.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

var (
	secretName = regexp.MustCompile(`(?i)^(id_(rsa|dsa|ecdsa|ed25519)|\.envrc|\.pgpass|\.htpasswd|\.?(credentials|secrets?)\.(json|ya?ml|toml|txt|ini)|service[-_]account.*\.json|.+\.(pem|key|p12|pfx|jks|keystore|env|tfstate))$`)
	sample     = regexp.MustCompile(`\.(example|sample|template)$`)
	caches     = strings.Fields(".forge .tools node_modules __pycache__ .venv venv .tox .nox .cache .pytest_cache .mypy_cache .ruff_cache .gradle .next .DS_Store")
)

// SecretName reports whether a file or folder of this name usually holds secrets.
func SecretName(name string) bool {
	return name != ".git" && !sample.MatchString(name) && (sandbox.HoldsCredentials(name) || secretName.MatchString(name))
}

// ByName returns why a file or folder of this name is left out, or "".
func ByName(name string) string {
	switch {
	case slices.Contains([]string{".git", ".hg", ".svn", ".bzr", ".jj"}, strings.ToLower(name)):
		return VersionControl
	case slices.Contains(caches, name), path.Ext(name) == ".pyc":
		return Cache
	case SecretName(name):
		return Secret
	}
	return ""
}

// ByKind returns why a file of this type and size is left out, or "".
func ByKind(info fs.FileInfo) string {
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		return Link
	case info.IsDir():
		return ""
	case !info.Mode().IsRegular():
		return Special
	case info.Size() > MaxFile:
		return Oversized
	}
	return ""
}

// Read takes a snapshot of a folder. It follows no link, and writes nothing.
func Read(dir string) (files Files, left []Omission, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	files = Files{} // only listed at first, so that too many are never read
	var size int64
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		why := ByName(entry.Name())
		if why == "" && entry.IsDir() {
			if _, err := root.Lstat(name + "/CACHEDIR.TAG"); err == nil {
				why = Cache
			}
		} else if why == "" {
			why = ByKind(info)
		}
		if why != "" {
			left = append(left, Omission{name, why})
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		if why != "" || entry.IsDir() {
			return nil
		}
		size += info.Size()
		if size > MaxBytes || len(files) == MaxFiles {
			return ErrTooLarge
		}
		files[name] = File{Executable: info.Mode()&0o100 != 0}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for _, name := range files.Names() {
		data, err := root.ReadFile(name)
		if err != nil {
			return nil, nil, err
		}
		files[name] = File{string(data), files[name].Executable}
		if len(redact.Credentials(files[name].Text)) > 0 {
			delete(files, name)
			left = append(left, Omission{name, Secret})
		}
	}
	return files, left, nil
}

// Write puts the files into a new folder.
func (f Files) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, file := range f {
		target := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755),
			os.WriteFile(target, []byte(file.Text), file.Mode())); err != nil {
			return err
		}
	}
	return nil
}

// Mode is the permissions that the file is written with.
func (f File) Mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// Names lists the paths in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Digest stands for all the names, modes and contents.
func (f Files) Digest() string {
	var fields [][]byte
	for _, name := range f.Names() {
		fields = append(fields, []byte(name), []byte(f[name].Mode().String()), []byte(f[name].Text))
	}
	return chain.Sum("forge/repair/files/1", fields...)
}

// Changed lists the paths that differ between two states.
func Changed(before, after Files) (names []string) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	return slices.DeleteFunc(both.Names(), func(name string) bool {
		old, was := before[name]
		now, is := after[name]
		return old == now && was == is
	})
}

// Diff is the patch between two states, as git apply reads it.
func Diff(before, after Files) string {
	var b strings.Builder
	for _, name := range Changed(before, after) {
		old, was := before[name]
		now, is := after[name]
		from, to := "a/"+name, "b/"+name
		fmt.Fprintf(&b, "diff --git %s %s\n", from, to)
		switch {
		case !was:
			from = "/dev/null"
			fmt.Fprintf(&b, "new file mode 100%o\n", uint32(now.Mode()))
		case !is:
			to = "/dev/null"
			fmt.Fprintf(&b, "deleted file mode 100%o\n", uint32(old.Mode()))
		case old.Executable != now.Executable:
			fmt.Fprintf(&b, "old mode 100%o\nnew mode 100%o\n", uint32(old.Mode()), uint32(now.Mode()))
		}
		b.WriteString(udiff.Unified(from, to, old.Text, now.Text))
	}
	return b.String()
}

// Apply returns the files as a patch from [Diff] leaves them.
func (f Files) Apply(patch string) (Files, error) {
	parts, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return nil, err
	}
	patched := maps.Clone(f)
	for _, part := range parts {
		if part.IsDelete {
			delete(patched, part.OldName)
			continue
		}
		if !filepath.IsLocal(part.NewName) {
			return nil, fmt.Errorf("%q leaves the repository", part.NewName)
		}
		file := f[part.OldName]
		var text strings.Builder
		if err := gitdiff.Apply(&text, strings.NewReader(file.Text), part); err != nil {
			return nil, fmt.Errorf("%s: %w", part.NewName, err)
		}
		file.Text = text.String()
		if part.NewMode != 0 {
			file.Executable = part.NewMode&0o100 != 0
		}
		patched[part.NewName] = file
	}
	return patched, nil
}
