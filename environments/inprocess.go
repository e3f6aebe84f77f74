package environments

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// handlerTransport carries requests to a handler in this process, and streams
// its answers back.
type handlerTransport struct{ handler http.Handler }

func (t handlerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	in := req.Clone(ctx)
	in.Host, in.RequestURI, in.RemoteAddr = req.URL.Host, req.URL.RequestURI(), "127.0.0.1:0"
	in.URL.Scheme, in.URL.Host = "", ""
	if in.Body == nil {
		in.Body = http.NoBody
	}
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	w := &pipeResponse{header: http.Header{}, body: writer, ready: make(chan *http.Response, 1)}
	crashed := make(chan error, 1)
	go func() {
		defer cancel()
		defer func() {
			if cause := recover(); cause != nil {
				err := fmt.Errorf("%w: %v", errAppCrashed, cause)
				writer.CloseWithError(err)
				crashed <- err
			}
		}()
		t.handler.ServeHTTP(w, in)
		w.Flush()
		_ = writer.Close()
	}()
	select {
	case res := <-w.ready:
		res.Request, res.Body = req, readCloser{reader, func() error { cancel(); return nil }}
		return res, nil
	case err := <-crashed:
		return nil, err
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}

var errAppCrashed = errors.New("the app crashed")

// pipeResponse hands over the head of an answer at its first byte or flush.
type pipeResponse struct {
	header http.Header
	status int
	body   *io.PipeWriter
	ready  chan *http.Response
	sent   bool
}

func (w *pipeResponse) Header() http.Header { return w.header }

func (w *pipeResponse) WriteHeader(status int) {
	if w.status == 0 && status >= http.StatusOK {
		w.status = status
	}
}

func (w *pipeResponse) Write(p []byte) (int, error) {
	if !w.sent && w.header.Get("Content-Type") == "" {
		w.header.Set("Content-Type", http.DetectContentType(p))
	}
	w.Flush()
	return w.body.Write(p)
}

func (w *pipeResponse) Flush() {
	if !w.sent {
		w.sent = true
		w.WriteHeader(http.StatusOK)
		w.ready <- newResponse(w.status, w.header.Clone())
	}
}

func newResponse(status int, header http.Header) *http.Response {
	return &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, ContentLength: -1,
	}
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }
