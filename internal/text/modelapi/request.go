package modelapi

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"
)

// Request is what forge needs to know of a request's body.
type Request struct {
	Model string
	// Background says that the provider is to answer later, and not in the reply.
	Background bool
	// Tokens is an estimate of the input.
	Tokens int
}

const (
	bytesPerToken = 4
	// A string this long without a space is taken for an image, of imageTokens.
	minImage    = 2048
	imageTokens = 1000
	maxName     = 256
)

// ReadRequest scans a JSON body without holding it in memory. It takes any bytes, so
// an error is the reader's.
func ReadRequest(body io.Reader) (Request, error) {
	var r Request
	source := &keptError{Reader: body}
	in := scanBuffers.Get().(*bufio.Reader)
	in.Reset(source)
	defer scanBuffers.Put(in)
	defer in.Reset(nil)
	depth, size, images := 0, 0, 0
	// key is the top-level key whose value comes next, and last is the last string.
	var key, last string
	for c, err := in.ReadByte(); err == nil; c, err = in.ReadByte() {
		switch c {
		case '"':
			text, length, spaced := readString(in)
			if length >= minImage && !spaced {
				images++
			} else {
				size += length
			}
			if depth == 1 && key == "model" {
				r.Model = text
			}
			last = text
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ':':
			key = last
		case ',':
			key = ""
		case 't':
			r.Background = r.Background || depth == 1 && key == "background"
		}
	}
	r.Tokens = size/bytesPerToken + 1 + images*imageTokens
	if errors.Is(source.err, io.EOF) {
		return r, nil
	}
	return r, source.err
}

// scanBuffers are large, since a request with a screenshot is, and each read delays it.
var scanBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

// keptError repeats its reader's first error, which a [bufio.Reader] reports only once.
type keptError struct {
	io.Reader
	err error
}

func (k *keptError) Read(p []byte) (n int, _ error) {
	if k.err == nil {
		n, k.err = k.Reader.Read(p)
	}
	return n, k.err
}

// readString reads past a string's closing quote. It returns the text only if that is short.
func readString(in *bufio.Reader) (text string, length int, spaced bool) {
	var raw []byte
	// backslashes counts those at the end of what has been read.
	backslashes := 0
	for {
		part, err := in.ReadSlice('"')
		quoted := err == nil
		if quoted {
			part = part[:len(part)-1]
		}
		trimmed := bytes.TrimRight(part, `\`)
		if len(trimmed) > 0 {
			backslashes = 0
		}
		backslashes += len(part) - len(trimmed)
		length += len(part)
		spaced = spaced || bytes.IndexByte(part, ' ') >= 0
		if length <= maxName {
			raw = append(raw, part...)
		}
		switch {
		case quoted && backslashes%2 == 1:
			backslashes, spaced = 0, true
		case !errors.Is(err, bufio.ErrBufferFull):
			return unescape(raw), length, spaced
		}
	}
}

func unescape(raw []byte) string {
	text := string(raw)
	if bytes.IndexByte(raw, '\\') >= 0 {
		_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // if it fails, the text stays as written
	}
	return text
}
