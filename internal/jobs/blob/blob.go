// Package blob stores content under its SHA-256, in a folder or in a bucket.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
)

// MaxSize bounds a blob, which is held in memory.
const MaxSize = 512 << 20

// The two faults that reading again will not mend.
var (
	ErrMissing = errors.New("it is not there")
	ErrDamaged = errors.New("its content does not match its digest")
)

// place is where the bytes are kept. A missing one is [fs.ErrNotExist].
type place interface {
	write(ctx context.Context, name string, content []byte) error
	open(ctx context.Context, name string) (io.ReadCloser, error)
	remove(ctx context.Context, name string) error
}

// Store is safe for concurrent use, by any number of processes.
type Store struct {
	address string
	place   place
}

// Open returns the store at a folder's path or at s3://BUCKET/PREFIX.
func Open(ctx context.Context, address string) (*Store, error) {
	s := &Store{address: address}
	var err error
	if path, isBucket := strings.CutPrefix(address, "s3://"); isBucket {
		s.place, err = openBucket(ctx, path)
	} else if scheme, _, isURL := strings.Cut(address, "://"); isURL {
		return nil, fmt.Errorf("a blob store is a folder or s3://BUCKET/PREFIX, not %s://; name another service's address in AWS_ENDPOINT_URL", scheme)
	} else {
		s.place, err = folder(address), os.MkdirAll(address, 0o777)
	}
	if err != nil {
		return nil, fmt.Errorf("the blob store %s: %w", address, err)
	}
	return s, nil
}

// String is the store's address.
func (s *Store) String() string { return s.address }

// Put stores content and returns its digest. It replaces a damaged copy.
func (s *Store) Put(ctx context.Context, content []byte) (digest string, err error) {
	digest = chain.Digest(content)
	return digest, s.with(digest, func(name string) error {
		if len(content) > MaxSize {
			return fmt.Errorf("it is larger than %d MB", MaxSize>>20)
		}
		return s.place.write(ctx, name, content)
	})
}

// Get returns content only if it has the digest.
func (s *Store) Get(ctx context.Context, digest string) (content []byte, err error) {
	err = s.with(digest, func(name string) error {
		file, err := s.place.open(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			return ErrMissing
		} else if err != nil {
			return err
		}
		defer file.Close()
		read, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
		if err != nil {
			return err
		}
		if chain.Digest(read) != digest {
			return ErrDamaged
		}
		content = read
		return nil
	})
	return content, err
}

// Remove deletes a blob, if it is there.
func (s *Store) Remove(ctx context.Context, digest string) error {
	return s.with(digest, func(name string) error {
		if err := s.place.remove(ctx, name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

var isDigest = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

func (s *Store) with(digest string, use func(name string) error) error {
	// A digest comes from another machine, and becomes a path.
	if !isDigest(digest) {
		return fmt.Errorf("%.80q is no digest: %w", digest, ErrMissing)
	}
	if err := use("sha256/" + digest[:2] + "/" + digest); err != nil {
		return fmt.Errorf("blob %.12s in %s: %w", digest, s.address, err)
	}
	return nil
}

// folder leaves permissions to the umask, since it is shared between accounts.
type folder string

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
