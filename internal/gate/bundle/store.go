// Package bundle packs results so that they can travel, and checks them where
// they arrive, offline. docs/reference/bundles.md defines the format.
package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
)

func isZip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

// portable says that a name stays inside a bundle on every system.
func portable(name string) bool {
	return fs.ValidPath(name) && !strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// Is reports whether path is meant as a bundle, rather than as a run folder.
func Is(path string) bool {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return true
	}
	return slices.ContainsFunc([]string{manifestFile, signatureFile, optionsFile, "run/results.jsonl"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(path, name))
		return err == nil && !runfolder.Exists(path)
	})
}

// store writes a new ZIP file or folder, or leaves nothing.
func store(out string, content map[string][]byte) error {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(out)), 0o755); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(content))
	if !isZip(out) {
		if err := os.Mkdir(out, 0o755); err != nil {
			return err
		}
		for _, name := range names {
			path := filepath.Join(out, filepath.FromSlash(name))
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), file.Write(path, content[name], 0o644)); err != nil {
				return errors.Join(err, os.RemoveAll(out))
			}
		}
		return nil
	}
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range names {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = w.Write(content[name])
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return file.Write(out, buffer.Bytes(), 0o644)
}

func altered(file, format string, values ...any) error {
	return &runfolder.Altered{File: file, Problem: fmt.Sprintf(format, values...)}
}

// contents holds a bundle's files unread, so that an unlisted one is never opened.
type contents struct {
	files map[string]func() (io.ReadCloser, error)
	// bytesLeft is how many more bytes may be read.
	bytesLeft int64
}

func (s *contents) add(name string, mode fs.FileMode, open func() (io.ReadCloser, error)) error {
	switch {
	case !portable(name):
		return altered(name, "its name leads out of the bundle, or is not portable")
	case mode.IsDir():
		return nil
	case !mode.IsRegular():
		return altered(name, "it is a link or a device, and a bundle holds only plain files")
	case s.files[name] != nil:
		return altered(name, "it is in the archive twice")
	}
	s.files[name] = open
	return nil
}

func (s *contents) addFolder(dir string) error {
	folder := os.DirFS(dir)
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return s.add(name, entry.Type(), func() (io.ReadCloser, error) { return folder.Open(name) })
	})
}

func (s *contents) read(name string) ([]byte, error) {
	if s.files[name] == nil {
		return nil, altered(name, "it is missing")
	}
	file, err := s.files[name]()
	if err != nil {
		return nil, altered(name, "it cannot be read: %v", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, s.bytesLeft+1))
	s.bytesLeft -= int64(len(data))
	if s.bytesLeft < 0 {
		err = errors.New("the bundle is larger than 2 GiB")
	}
	if err != nil {
		return nil, altered(name, "it cannot be read: %v", err)
	}
	return data, nil
}

const (
	// version is that of the manifest.
	version = 1

	manifestFile  = "bundle.json"
	signatureFile = "bundle.sig"
	optionsFile   = "gate.json"
	summaryFile   = "summary.json"
	attachmentDir = "attachments/"

	// maxSize bounds all of a bundle's files together, which are held in memory.
	maxSize = 2 << 30
)

// Manifest is the content of bundle.json.
type Manifest struct {
	Version int       `json:"version"`
	Created time.Time `json:"created"`
	Forge   string    `json:"forge"`
	// Metadata is what the exporter declared. Nothing checks that it is true.
	Metadata map[string]string `json:"metadata"`
	// Results are one run, or a base and a candidate. Each path is in the bundle.
	Results []gate.Source `json:"results"`
	// Plan is the fingerprint of the frozen plan that they were run under, if any.
	Plan string `json:"plan,omitempty"`
	// Files has the SHA-256 of every other file but the signature.
	Files map[string]string `json:"files"`
	// Signer is the public key that signed the manifest, if one did.
	Signer string `json:"signer,omitempty"`
}
