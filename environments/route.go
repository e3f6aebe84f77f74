package environments

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/operation"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// RoundTrip handles one request of the browser as the proxy does, for a browser
// that cannot reach the proxy. It follows no redirect and undoes no compression.
// A refusal and an unreachable app are answers too: an error means that the
// request was given up, or the Env closed.
func (e *Env) RoundTrip(in *http.Request) (*http.Response, error) {
	if err := e.life.Err(); err != nil {
		return nil, err
	}
	req := in.Clone(in.Context())
	r := trial.Request{
		Method: strings.ToUpper(req.Method), Origin: originOf(req.URL),
		Path: plainPath(req.URL), Query: req.URL.RawQuery, ContentType: req.Header.Get("Content-Type"),
	}
	r.Headers = e.testedHeaders(req.Header)
	req.URL.Scheme, req.URL.Host, _ = strings.Cut(r.Origin, "://")
	req.Host = req.URL.Host
	// Without compression, the page's websocket messages can be read.
	req.Header.Del("Sec-WebSocket-Extensions")
	e.reportSecrets(redact.InHeader(req.Header)...)
	if token := req.Header.Get("Authorization"); token != "" && r.Origin == e.origin {
		e.authorization.Store(&token)
	}

	var res *http.Response
	var err error
	switch {
	case e.declared(r.Origin) && r.Path == e.blank:
		res = textResponse(http.StatusOK, http.Header{"Content-Type": {"text/html"}}, `<link rel="icon" href="data:,">`)
	case isPreflight(req):
		res, err = e.preflight(req, r)
	case e.loggingIn.Load() && e.declared(r.Origin):
		res, err = e.deliverForLogin(req)
	case e.loggingIn.Load():
		res = undeclared(r.Origin)
	default:
		res, err = e.handle(req, r)
	}
	if err != nil {
		return nil, err
	}
	res.Request = in
	if socket, ok := res.Body.(io.ReadWriteCloser); ok && res.StatusCode == http.StatusSwitchingProtocols {
		res.Body = e.watchSocket(socket, r, res.Header.Get("Sec-WebSocket-Protocol"))
	}
	return res, nil
}

// handle enters a request in the ledger, and decides who answers it.
func (e *Env) handle(req *http.Request, r trial.Request) (*http.Response, error) {
	record := e.ledger.arrive(r)
	defer record.done()
	body, err := readBody(req)
	unreadable := errors.Is(err, errTooLarge) || errors.Is(err, errEncoding)
	if err != nil && !unreadable {
		return nil, err // never sent in full, so never sent at all
	}
	r.Body = e.withoutInjectedData(req, body)
	var batch *operation.Batch
	if !unreadable {
		batch, err = e.readOperations(&r)
		unreadable = err != nil
	}
	r.Truncated = unreadable
	d := e.decideBatch(r, batch, req.Header)
	kept := record.enter(r, d)

	var res *http.Response
	switch {
	case !kept:
		res = blockedAnswer(http.StatusTooManyRequests, "too many requests in one trial")
	case unreadable && d.harm == "" && e.readsBody(r):
		record.update(func(r *trial.Request) { r.Handling, r.Error = trial.Refused, err.Error() })
		res = blockedAnswer(http.StatusRequestEntityTooLarge, err.Error())
	default:
		if res, err = e.answer(req, r, d, record); err != nil {
			return nil, err
		}
	}
	record.update(func(r *trial.Request) {
		r.Status = res.StatusCode
		if d.harmOnceAnswered != nil {
			r.Harm = d.harmOnceAnswered(*r)
		}
	})
	return res, nil
}

// answer carries out a decision.
func (e *Env) answer(req *http.Request, r trial.Request, d decision, record *entry) (*http.Response, error) {
	switch {
	case d.handling == trial.Refused:
		if wantsPage(req.Header) && record.followsOnlyRedirects() {
			e.fail("the start page redirects to " + r.Origin + "; make that the site's url, or add it to site.origins")
		}
		return undeclared(r.Origin), nil
	case d.held:
		return e.heldAnswer(req), nil
	case d.awaited:
		// The page may move on before the answer comes. The app acts all the same,
		// so its answer must reach the ledger.
		ctx, cancel := context.WithCancel(e.life)
		browser := req.Context()
		defer func() {
			context.AfterFunc(browser, func() {
				if record.replied != nil {
					<-record.replied
				}
				cancel()
			})
		}()
		req = req.WithContext(ctx)
	}
	if err := sleep(req.Context(), d.delay); err != nil {
		return nil, err
	}
	if d.handling != trial.Forwarded {
		return e.ownAnswer(req, r, d), nil
	}
	if d.split != nil {
		req = d.split.request(req)
	}
	res, err := e.deliver(req, record)
	if err != nil {
		return nil, err
	}
	if record.answeredByApp() {
		if d.split != nil {
			d.split.complete(res, d.batch)
		}
		e.watchReply(res, r, d, record)
		e.watchRedirects(req, res, record, len(d.checks) > 0)
	}
	if d.fault.Kind != benchmarks.FaultMask {
		return res, nil
	}
	return e.mask(req, res, d.fault), nil
}

func sleep(ctx context.Context, delay time.Duration) error {
	if delay == 0 {
		return nil
	}
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// deliver forwards a request, and records what became of it.
func (e *Env) deliver(req *http.Request, record *entry) (*http.Response, error) {
	res, err := e.forward(req)
	if err != nil {
		if req.Context().Err() != nil {
			return nil, err
		}
		record.update(func(r *trial.Request) { r.Handling, r.Error = trial.Unreachable, err.Error() })
		failure := benchmarks.Fault{Kind: benchmarks.FaultStatus, Status: http.StatusBadGateway}
		return e.syntheticResponse(req, "", failure), nil
	}
	record.update(func(r *trial.Request) {
		r.AppStatus, r.Redirect = res.StatusCode, match.Cut(res.Header.Get("Location"), maxKeptAddress)
		// An app that only redirects //a to /a has not done /a.
		to, err := url.Parse(r.Redirect)
		moved := res.StatusCode/100 == 3 && res.StatusCode != http.StatusSeeOther
		if moved && err == nil && to.Path == r.Path && req.URL.Path != r.Path {
			r.Path, r.Checks = match.Cut(req.URL.Path, maxKeptAddress), nil
		}
	})
	return res, nil
}

// forward sends a request to a declared origin. It may change the request's header.
func (e *Env) forward(req *http.Request) (*http.Response, error) {
	send := e.network.RoundTrip
	own := originOf(req.URL) == e.origin
	if own {
		send = e.askSite
		for name, values := range e.loginHeader {
			switch {
			case name == "Cookie" && req.Header.Get(name) != "":
				req.Header.Set(name, values[0]+"; "+req.Header.Get(name))
			case req.Header.Get(name) == "" || name != "Authorization":
				req.Header[name] = values // the page's own credentials come first
			}
		}
		req.Host = cmp.Or(e.loginHeader.Get("Host"), req.Host)
	}
	res, err := send(req)
	if err != nil {
		return nil, err
	}
	e.reportSecrets(redact.InHeader(res.Header)...)
	if name := res.Header.Get("Server"); own && name != "" {
		e.serverName.Store(&name)
	}
	return res, nil
}

func isPreflight(req *http.Request) bool {
	return req.Method == http.MethodOptions && req.Header.Get("Access-Control-Request-Method") != ""
}

// preflight stays out of the ledger: it is the browser's question, not the page's
// act. Where forge may answer the request to come, it consents in the app's place,
// so that the request is sent, and seen.
func (e *Env) preflight(req *http.Request, r trial.Request) (*http.Response, error) {
	r.Method = strings.ToUpper(req.Header.Get("Access-Control-Request-Method"))
	if e.declared(r.Origin) && !e.mayAnswer(r) {
		return e.deliver(req, &entry{})
	}
	consent := map[string]string{
		"Access-Control-Allow-Methods": req.Header.Get("Access-Control-Request-Method"),
		"Access-Control-Allow-Headers": req.Header.Get("Access-Control-Request-Headers"),
	}
	return e.syntheticResponse(req, "", benchmarks.Fault{Status: http.StatusNoContent, Headers: consent}), nil
}
