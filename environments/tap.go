package environments

import (
	"errors"
	"io"
	"net/http"
	"sync"
)

// maxAnswer is how much of an answer's body is kept for a look at it.
const maxAnswer = 1 << 20

// tapBody lets an answer's body pass as it comes, and calls seen once with a copy that
// has any compression undone. err is nil if that is all of it, errTooLarge if it is
// only the start, and otherwise says why there is no copy: the reader may have left.
func tapBody(res *http.Response, seen func(body []byte, err error)) {
	res.Body = &tappedBody{ReadCloser: res.Body, header: res.Header.Clone(), seen: seen}
}

type tappedBody struct {
	io.ReadCloser
	header http.Header
	seen   func([]byte, error)

	mu   sync.Mutex
	copy []byte
	done bool
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.take(p[:n], err)
	return n, err
}

func (b *tappedBody) Close() error {
	b.take(nil, io.ErrUnexpectedEOF)
	return b.ReadCloser.Close()
}

func (b *tappedBody) take(data []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.done {
		return
	}
	b.copy = append(b.copy, data...)
	switch {
	case len(b.copy) > maxAnswer:
		b.seen(decodeStart(b.copy, b.header), errTooLarge)
	case errors.Is(err, io.EOF):
		body, err := decode(b.copy, b.header, maxAnswer)
		if errors.Is(err, errTooLarge) {
			body = decodeStart(b.copy, b.header)
		}
		b.seen(body, err)
	case err != nil:
		b.seen(nil, err)
	default:
		return
	}
	b.done, b.copy = true, nil
}

// decodeStart undoes the compression of as much as it can of a body that was cut.
func decodeStart(data []byte, header http.Header) []byte {
	if coding := header.Get("Content-Encoding"); coding != "" {
		r, err := decoder(coding, data)
		if err != nil {
			return nil
		}
		defer func() { _ = r.Close() }()
		data, _ = readAtMost(r, maxAnswer) // it ends in an error, at the cut
	}
	return data
}
