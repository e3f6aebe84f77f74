package llm

import (
	"context"
	"net/http"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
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
	// prices are set before the attempt, and usage once its reply has been closed.
	prices modelapi.Prices
	usage  agent.Usage
}

type responseInfoKey struct{}

func withResponseInfo(ctx context.Context) (context.Context, *responseInfo) {
	e := new(responseInfo)
	return context.WithValue(ctx, responseInfoKey{}, e), e
}

type recordingTransport struct{}

func (recordingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	info, ok := r.Context().Value(responseInfoKey{}).(*responseInfo)
	if !ok {
		info = new(responseInfo)
	}
	response, err := modelcalls.Transport{
		Base:   http.DefaultTransport,
		Prices: func(string) modelapi.Prices { return info.prices },
		Ended:  func(call trial.ModelCall) { info.usage = call.Usage },
	}.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	info.status, info.retryAfter = response.StatusCode, modelapi.RetryAfter(response.Header, time.Now())
	response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	return response, nil
}
