package blob

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/file"
)

// folder leaves permissions to the umask, since it is shared between accounts.
type folder string

func openFolder(dir string) (folder, error) { return folder(dir), os.MkdirAll(dir, 0o777) }

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) write(_ context.Context, name string, content []byte) error {
	path := f.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return file.Replace(path, file.Bytes(content))
}

func (f folder) open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(f.path(name))
}

func (f folder) remove(_ context.Context, name string) error { return os.Remove(f.path(name)) }
