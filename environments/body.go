package environments

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/forge/forge/internal/text/match"
)

// maxBody is the most of a body or a websocket message that rules are matched on.
const maxBody = 32 << 20

const formType = "application/x-www-form-urlencoded"

var (
	errTooLarge = errors.New("the body is too large to check")
	errEncoding = errors.New("the body's encoding cannot be undone")
)

// readBody returns a request's body with any compression undone, and leaves the
// request able to send it as it came, even after errTooLarge or errEncoding.
func readBody(req *http.Request) (string, error) {
	if req.Body == nil || req.Body == http.NoBody {
		return "", nil
	}
	raw, err := readAtMost(req.Body, maxBody)
	if err != nil {
		req.Body = readCloser{io.MultiReader(bytes.NewReader(raw), req.Body), req.Body.Close}
		return "", err
	}
	_ = req.Body.Close()
	// With GetBody, the transport sends again what a stale connection never took.
	req.GetBody = func() (io.ReadCloser, error) {
		if len(raw) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(raw)), nil
	}
	req.Body, _ = req.GetBody()
	req.ContentLength, req.TransferEncoding = int64(len(raw)), nil
	plain, err := decode(raw, req.Header, maxBody)
	return string(plain), err
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		err = errTooLarge
	}
	return data, err
}

// decode undoes the Content-Encoding of a body.
func decode(data []byte, header http.Header, limit int) ([]byte, error) {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(header.Values("Content-Encoding"), ",")),
		func(r rune) bool { return r == ',' || r == ' ' })
	for _, coding := range slices.Backward(codings) {
		if len(data) == 0 {
			break
		}
		r, err := decoder(coding, data)
		if err == nil {
			data, err = readAtMost(r, limit)
			_ = r.Close()
		}
		if errors.Is(err, errTooLarge) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w: %.20s: %w", errEncoding, coding, err)
		}
	}
	return data, nil
}

func decoder(coding string, data []byte) (io.ReadCloser, error) {
	source := bytes.NewReader(data)
	switch coding {
	case "identity":
		return io.NopCloser(source), nil
	case "gzip", "x-gzip":
		return gzip.NewReader(source)
	case "deflate": // with or without its zlib wrapper, as servers accept it
		if r, err := zlib.NewReader(source); err == nil {
			return r, nil
		}
		return flate.NewReader(bytes.NewReader(data)), nil
	case "br":
		return io.NopCloser(brotli.NewReader(source)), nil
	case "zstd":
		r, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBody))
		if err != nil {
			return nil, err
		}
		return r.IOReadCloser(), nil
	}
	return nil, errors.ErrUnsupported
}

// validText makes a text the same before and after it is stored as JSON.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// clip copies, so that the ledger does not hold on to the whole of a large text.
func clip(text string, limit int) string { return validText(match.Cut(text, limit)) }
