package environments

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/forge/forge/trial"
)

// A site that has left every request unanswered for silenceLimit is probed at the
// end of the trial. A probe may take probeLimit.
const (
	silenceLimit = 3 * time.Second
	probeLimit   = 5 * time.Second
)

// health is what is known of whether the site is up.
type health struct {
	failure atomic.Pointer[trial.LabError]
	// silentSince is when the first request since the site's last answer was sent.
	silentSince atomic.Pointer[time.Time]
	probing     sync.Mutex
	// output quotes the site's command, if it has one.
	output func() string
}

// Err is a [*trial.LabError] once the site has been found down, and nil before.
// A request that the browser gave up, a single one that a live site dropped, an
// injected fault and the failure of another origin are not that.
func (e *Env) Err() error {
	if failure := e.health.failure.Load(); failure != nil {
		return failure
	}
	return nil
}

func unavailable(format string, args ...any) *trial.LabError {
	return &trial.LabError{Code: trial.SiteUnavailable, Message: fmt.Sprintf(format, args...)}
}

func (e *Env) fail(message string) {
	if e.life.Err() != nil {
		return // forge itself is ending the site
	}
	if e.health.output != nil {
		message += e.health.output()
	}
	e.health.failure.CompareAndSwap(nil, unavailable("%s", message))
}

// askSite sends a request to the site, and watches the answer for signs of its death.
func (e *Env) askSite(req *http.Request) (*http.Response, error) {
	e.health.silentSince.CompareAndSwap(nil, new(time.Now()))
	suspect := func(err error) {
		if errors.Is(err, errAppCrashed) {
			e.fail(err.Error())
		} else if req.Context().Err() == nil {
			e.probe()
		}
	}
	res, err := e.site.RoundTrip(req)
	if err != nil {
		suspect(err)
		return nil, err
	}
	e.health.silentSince.Store(nil)
	if gatewayError(res.StatusCode) {
		e.probe()
	}
	if res.StatusCode != http.StatusSwitchingProtocols {
		res.Body = watchedBody{res.Body, suspect}
	}
	return res, nil
}

func gatewayError(status int) bool {
	return status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

type watchedBody struct {
	io.ReadCloser
	broke func(error)
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.broke(err)
	}
	return n, err
}

// checkHealth probes a site that has gone silent, and waits for a probe under way.
func (e *Env) checkHealth() {
	if since := e.health.silentSince.Load(); since != nil && time.Since(*since) > silenceLimit {
		e.probe()
	}
	e.health.probing.Lock()
	defer e.health.probing.Unlock()
}

// probe decides whether the site is down, by asking for the head of the start
// page. One failed request cannot: an agent that sent what the app chokes on would
// turn its own failure into the lab's. Nor can a bare connection, which a port
// forwarder accepts for a dead app.
func (e *Env) probe() {
	e.health.probing.Lock()
	defer e.health.probing.Unlock()
	if e.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(e.life, probeLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, e.start, nil)
	if err == nil && originOf(req.URL) != e.origin {
		req, err = http.NewRequestWithContext(ctx, http.MethodHead, e.base.String(), nil)
	}
	var res *http.Response
	if err == nil {
		req.Header = e.loginHeader.Clone()
		res, err = e.site.RoundTrip(req)
	}
	if err != nil {
		e.fail(fmt.Sprintf("%s cannot be reached: %s", e.origin, withAdvice(err)))
		return
	}
	_ = res.Body.Close()
	e.health.silentSince.Store(nil)
	if gatewayError(res.StatusCode) {
		e.fail(fmt.Sprintf("%s answers %s", e.origin, res.Status))
	}
}

// withAdvice words a failure to reach the site, with what to do about it.
func withAdvice(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return err.Error() + "; name its authority in site.ca, or set site.insecure"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "it does not answer"
	}
	return err.Error() + "; is the app running?"
}
