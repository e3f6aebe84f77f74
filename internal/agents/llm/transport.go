package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

// maxReply bounds a reply's body, so that a broken endpoint cannot fill memory.
const maxReply = 16 << 20

// httpRequest is a request in a service's own format. Its path follows the base address.
type httpRequest struct {
	path   string
	header map[string]string
	body   object
}

// post makes one attempt at a request, on the path that all of a trial's model calls take.
// Its error is a [*modelapi.Error] where the service answered with one, and a [*badReply]
// where the answer is not a model's.
func (c *Client) post(ctx context.Context, r request) (Reply, error) {
	request, err := c.newRequest(ctx, c.service.encode(r))
	if err != nil {
		return Reply{}, err
	}
	var usage agent.Usage
	// A bare transport follows no redirect, which would carry the key to another host.
	response, err := modelcalls.Transport{
		Base:   http.DefaultTransport,
		Prices: func(string) modelapi.Prices { return c.settings.Prices },
		Ended:  func(call trial.ModelCall) { usage = call.Usage },
	}.RoundTrip(request)
	if err != nil {
		return Reply{}, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	_ = response.Body.Close() // this ends the call, and so sets usage
	if err != nil {
		return Reply{}, &badReply{err}
	}
	if e := modelapi.FindError(response.StatusCode, body); e != nil {
		if e.Cause() == modelapi.Filtered {
			return Reply{refusal: cmp.Or(e.Message, filtered), usage: usage}, nil
		}
		e.RetryAfter = max(e.RetryAfter, modelapi.RetryAfter(response.Header, time.Now()))
		return Reply{}, e
	}
	out, err := c.service.decode(r, body)
	if err != nil {
		return Reply{}, &badReply{err}
	}
	out.usage = usage
	return out, nil
}

func (c *Client) newRequest(ctx context.Context, r httpRequest) (*http.Request, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r.body); err != nil {
		return nil, err
	}
	address := cmp.Or(c.endpoint.baseURL, c.service.BaseURL) + r.path
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.endpoint.key != "" {
		request.Header.Set(c.service.KeyHeader, c.service.KeyPrefix+c.endpoint.key)
	}
	for name, value := range r.header {
		request.Header.Set(name, value)
	}
	return request, nil
}
