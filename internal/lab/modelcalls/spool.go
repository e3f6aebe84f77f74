package modelcalls

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/forge/forge/internal/text/modelapi"
)

// spool is a file without a name that holds the bodies of a trial's calls. Nothing else
// can open it, and nothing is left of it if forge is killed.
type spool struct {
	mu     sync.Mutex
	file   *os.File
	size   int64
	closed bool
}

// ErrSpool says that a body could not be written to disk.
var ErrSpool = errors.New("a model call could not be kept in the temporary folder")

// append returns where the data went.
func (s *spool) append(data []byte) (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fmt.Errorf("%w: the trial is over", ErrSpool)
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "forge-calls-")
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrSpool, err)
		}
		_ = os.Remove(file.Name()) // it works as well with a name
		s.file = file
	}
	n, err := s.file.Write(data)
	s.size += int64(n)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSpool, err)
	}
	return io.NewSectionReader(s.file, s.size-int64(n), int64(n)), nil
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close() // what it holds is no longer needed
	}
	s.closed = true
}

// blockSize is how much of a body is gathered before it goes to the spool.
const blockSize = 16 << 10

// body is written once, flushed, and then read as a [trial.Body].
type body struct {
	spool   *spool
	parts   []*io.SectionReader
	pending []byte
	size    int64
}

func (b *body) Write(data []byte) (int, error) {
	b.size += int64(len(data))
	if len(b.pending)+len(data) < blockSize {
		b.pending = append(b.pending, data...)
		return len(data), nil
	}
	err := errors.Join(b.store(b.pending), b.store(data))
	b.pending = b.pending[:0]
	return len(data), err
}

func (b *body) store(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	part, err := b.spool.append(data)
	if err == nil {
		b.parts = append(b.parts, part)
	}
	return err
}

func (b *body) flush() error {
	pending := b.pending
	b.pending = nil
	return b.store(pending)
}

func (b *body) Size() int64 { return b.size }

func (b *body) Open() io.Reader {
	readers := make([]io.Reader, len(b.parts))
	for i, part := range b.parts {
		readers[i] = io.NewSectionReader(part, 0, part.Size())
	}
	return io.MultiReader(readers...)
}

// ReadRequest reads a request's body, and keeps it on disk until the log is closed.
func (l *Log) ReadRequest(route modelapi.Route, r io.Reader) (Request, error) {
	kept := &body{spool: &l.spool}
	asked, err := modelapi.ReadRequest(io.TeeReader(r, kept))
	return Request{route, kept, asked}, errors.Join(err, kept.flush())
}
