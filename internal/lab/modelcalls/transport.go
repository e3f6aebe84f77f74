package modelcalls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

// Transport sends calls through the [Log] of their request's context. Without one, as in
// a repair, it only measures them. A call ends when its reply is read to the end or closed.
type Transport struct {
	// Base reaches the provider. It must undo a reply's compression, as an
	// [http.Transport] does when the request has no Accept-Encoding.
	Base http.RoundTripper
	// Prices, if set, returns those of a model.
	Prices func(model string) modelapi.Prices
	// Credential, if set, is recorded in place of the key that a request carries.
	Credential string
	// Ended, if set, gets each call as it ends.
	Ended func(trial.ModelCall)
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	route, known := modelapi.Find("", r.Method, r.URL.Path)
	if !known {
		return t.Base.RoundTrip(r)
	}
	log, release := From(r.Context()), func() {}
	if log == nil {
		log = new(Log)
		release = log.Close
	}
	source := cmp.Or[io.ReadCloser](r.Body, http.NoBody)
	defer source.Close()
	request, err := log.ReadRequest(route, source)
	if err != nil {
		release()
		return nil, err
	}
	ended := t.Ended
	t.Ended = func(call trial.ModelCall) {
		defer release()
		if ended != nil {
			ended(call)
		}
	}
	return t.Send(log, r, request)
}

// Request is a call's request, once it has been read.
type Request struct {
	Route modelapi.Route
	Body  trial.Body
	modelapi.Request
}

// ModelName returns the model that the path or the body names.
func (r Request) ModelName() string { return cmp.Or(r.Route.Model, r.Model) }

// Send is RoundTrip for a request whose body has been read. r's own body is not used.
func (t Transport) Send(log *Log, r *http.Request, request Request) (*http.Response, error) {
	query := r.URL.Query()
	query.Del("key")
	c := &openCall{transport: t, log: log, ctx: r.Context(), request: request, began: time.Now(), reply: &body{spool: &log.spool}}
	c.call = trial.ModelCall{
		Provider: request.Route.Provider, API: request.Route.API, Model: request.ModelName(),
		Method: r.Method, Origin: r.URL.Scheme + "://" + r.URL.Host, Path: r.URL.Path, Query: query.Encode(),
		RequestHeaders: requestHeaders(r.Header), Credential: cmp.Or(t.Credential, credential(r)),
		Request: request.Body, Reply: trial.Bytes(nil),
	}
	log.begin(&c.call)

	response, err := c.answer(r)
	if err != nil {
		c.end(err)
		return nil, err
	}
	c.call.Status, c.call.ReplyHeaders = response.StatusCode, replyHeaders(response.Header)
	c.call.FirstByteMS = time.Since(c.began).Milliseconds()
	c.source, response.Body = response.Body, c
	return response, nil
}

// openCall is a call in progress, and the body of its reply.
type openCall struct {
	transport Transport
	log       *Log
	ctx       context.Context
	request   Request
	began     time.Time
	source    io.ReadCloser

	mu    sync.Mutex
	call  trial.ModelCall
	reply *body
	ended bool
}

func (c *openCall) answer(r *http.Request) (*http.Response, error) {
	if reuse := c.log.Reuse; reuse != nil {
		if earlier, ok := reuse(c.ctx, c.call); ok {
			c.call.Reused = true
			return replay(r, earlier), nil
		}
	}
	r = r.Clone(c.ctx)
	r.Header.Del("Accept-Encoding")
	r.Body, r.GetBody, r.ContentLength = nil, nil, c.request.Body.Size()
	if r.ContentLength > 0 {
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(c.request.Body.Open()), nil }
		r.Body = io.NopCloser(c.request.Body.Open())
	}
	return c.transport.Base.RoundTrip(r)
}

func replay(r *http.Request, earlier trial.ModelCall) *http.Response {
	header := http.Header{}
	for name, value := range earlier.ReplyHeaders {
		header.Set(name, value)
	}
	return &http.Response{
		StatusCode: earlier.Status, Status: fmt.Sprint(earlier.Status, " ", http.StatusText(earlier.Status)),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: r,
		Header: header, Body: io.NopCloser(earlier.Reply.Open()), ContentLength: -1,
	}
}

var (
	errClosed   = errors.New("the reply was closed")
	errTooLarge = fmt.Errorf("the reply is over the limit of %d MB", modelapi.MaxReply>>20)
)

func (c *openCall) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	if keepErr := c.keep(p[:n]); keepErr != nil {
		n, err = 0, keepErr
	}
	if err != nil {
		c.end(err)
	}
	return n, err
}

func (c *openCall) keep(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.ended:
		return nil
	case c.reply.size+int64(len(data)) > modelapi.MaxReply:
		return errTooLarge
	}
	_, err := c.reply.Write(data)
	return err
}

func (c *openCall) Close() error {
	c.end(errClosed)
	return c.source.Close()
}

// end records the call, once. cause is why no more of the reply comes.
func (c *openCall) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return
	}
	c.ended = true
	if err := c.reply.flush(); err != nil {
		cause = err
	}
	call, reply := c.call, c.read(cause)
	call.DurationMS = time.Since(c.began).Milliseconds()
	call.Outcome, call.Problem, call.Usage = reply.Outcome, reply.Problem, reply.Usage
	// Such a reply may quote a part of the key.
	if call.Outcome != trial.CallDenied {
		call.Reply = c.reply
	}
	if prices := c.transport.Prices; prices != nil && call.Usage.Requests > 0 {
		call.Usage.Cost = prices(call.Model).Cost(call.Usage)
	}
	if u := &call.Usage; call.Reused {
		u.ReusedRequests, u.ReusedTokens, u.ReusedCost = u.Requests, u.Tokens(), *cmp.Or(u.Cost, new(0.0))
	}
	c.log.add(call)
	if c.transport.Ended != nil {
		c.transport.Ended(call)
	}
}

func (c *openCall) read(cause error) modelapi.Reply {
	reply := modelapi.Reply{Outcome: trial.CallFailed, Cut: true}
	if c.call.Status != 0 {
		reply = modelapi.ReadReply(c.call.API, c.request.Request, c.call.Status, c.reply.Open())
	}
	left := c.ctx.Err() != nil || errors.Is(cause, errClosed)
	broke := !left && !errors.Is(cause, io.EOF)
	switch {
	case reply.Cut && left:
		reply.Outcome, reply.Problem = trial.CallAbandoned, "the agent stopped waiting for the reply"
		if reply.Usage.Requests == 0 && !c.call.API.Free() {
			// A provider charges for what it has begun.
			reply.Usage = modelapi.Estimate(agent.Usage{}, c.request.Request, 0, true)
		}
	case broke && c.call.Status == 0:
		reply.Problem = "no reply came: " + cause.Error()
	case broke && (reply.Cut || reply.Outcome == trial.CallAnswered):
		reply.Outcome, reply.Problem = trial.CallFailed, "the reply was cut short: "+cause.Error()
	}
	return reply
}
