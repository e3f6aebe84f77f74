package llm

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// maxReply bounds a reply's body, so that a broken endpoint cannot fill memory.
const maxReply = 16 << 20

// newHTTPClient returns the client that both SDKs send through.
func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: recordingTransport{},
		// A redirect would carry a key in a custom header to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// responseInfo is what an attempt learns on the wire and the SDKs' errors leave out.
type responseInfo struct {
	status     int
	retryAfter time.Duration
}

type responseInfoKey struct{}

func withResponseInfo(ctx context.Context) (context.Context, *responseInfo) {
	e := new(responseInfo)
	return context.WithValue(ctx, responseInfoKey{}, e), e
}

type recordingTransport struct{}

func (recordingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if e, ok := r.Context().Value(responseInfoKey{}).(*responseInfo); ok {
		e.status, e.retryAfter = response.StatusCode, retryAfter(response.Header, time.Now())
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	return response, nil
}

// retryAfter reads the delay that a server asks for: in OpenAI's header of
// milliseconds, or the standard one of seconds or a date.
func retryAfter(h http.Header, now time.Time) time.Duration {
	const day = 86400
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	if seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(0, at.Sub(now))
	}
	return 0
}
