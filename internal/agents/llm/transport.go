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
		Transport: watchedTransport{},
		// A redirect would carry a key in a custom header to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// exchange is what an attempt learns on the wire and the SDKs' errors leave out.
type exchange struct {
	status     int
	retryAfter time.Duration
}

type exchangeKey struct{}

func watch(ctx context.Context) (context.Context, *exchange) {
	e := new(exchange)
	return context.WithValue(ctx, exchangeKey{}, e), e
}

type watchedTransport struct{}

func (watchedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if e, ok := r.Context().Value(exchangeKey{}).(*exchange); ok {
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
