package environments

import (
	"errors"
	"io"
	"net/http"
	"sync"
)

// maxFlood is where a reply is no longer taken to be a large one that will end.
const maxFlood = 64 << 20

var errFlood = errors.New("the body has no end")

// readAhead reads an answer's body to its end, whether or not the browser stays for it, and
// lets it pass as it comes. It calls seen once: with the body as it was sent, with errTooLarge
// if that ended past limit, with errFlood, or with what broke it off.
func readAhead(res *http.Response, limit int, seen func(raw []byte, err error)) {
	b := &aheadBody{chunks: make(chan []byte, 256), closed: make(chan struct{})}
	go b.fill(res.Body, limit, seen)
	res.Body = b
}

type aheadBody struct {
	chunks chan []byte
	// err is set before chunks is closed.
	err     error
	current []byte

	closed    chan struct{}
	closeOnce sync.Once
}

func (b *aheadBody) fill(source io.ReadCloser, limit int, seen func([]byte, error)) {
	defer close(b.chunks)
	defer func() { _ = source.Close() }()
	buffer := buffers{}.Get()
	defer buffers{}.Put(buffer)
	var raw []byte
	for total := 0; b.err == nil; {
		var n int
		n, b.err = source.Read(buffer)
		flooded := total > maxFlood
		if total += n; total <= limit {
			raw = append(raw, buffer[:n]...)
		}
		switch {
		case flooded:
		case total > maxFlood:
			seen(nil, errFlood)
		case errors.Is(b.err, io.EOF) && total > limit:
			seen(nil, errTooLarge)
		case errors.Is(b.err, io.EOF):
			seen(raw, nil)
		case b.err != nil:
			seen(nil, b.err)
		}
		select {
		case b.chunks <- append([]byte(nil), buffer[:n]...):
		case <-b.closed:
			if flooded {
				b.err = errFlood
			}
		}
	}
}

func (b *aheadBody) Read(p []byte) (int, error) {
	for len(b.current) == 0 {
		select {
		case chunk, open := <-b.chunks:
			if !open {
				return 0, b.err
			}
			b.current = chunk
		case <-b.closed:
			return 0, http.ErrBodyReadAfterClose
		}
	}
	n := copy(p, b.current)
	b.current = b.current[n:]
	return n, nil
}

func (b *aheadBody) Close() error {
	b.closeOnce.Do(func() { close(b.closed) })
	return nil
}
