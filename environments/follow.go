package environments

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/trial"
)

// FollowRedirects completes the landings in the ledger, with GET requests outside it.
// It follows the redirects that a check is about where the browser did not, and on a
// site with a login it finds out what a visitor gets. Call it last, once the state
// has been read. A redirect that cannot be followed stays without a status.
func (e *Env) FollowRedirects(ctx context.Context) {
	e.chains.mu.Lock()
	all, login := e.chains.all, e.chains.login
	// The page may still be loading, so its chains must leave these alone.
	e.chains.all = nil
	copies := make([]chain, len(all))
	for i, c := range all {
		copies[i] = *c
		copies[i].cookies = maps.Clone(c.cookies)
		c.ended = true
	}
	e.chains.mu.Unlock()

	ctx, cancel := clock.WithTimeout(ctx, stateLimit)
	defer cancel()
	visitor := sync.OnceValue(func() *chain { return e.askForStart(ctx, nil) })
	loginEnded := sync.OnceValue(func() bool { return e.asksForSignIn(ctx, login, visitor) })
	for _, c := range copies {
		if c.hops == 0 && !c.ended {
			continue // it was no redirect
		}
		if c.checked {
			e.follow(ctx, &c, login)
		}
		if e.hasLogin() && c.hops > 0 {
			c.landing.ForVisitors = e.isForVisitors(&c, visitor)
			c.landing.SessionEnded = signin.Evidence(c.landing) != "" && loginEnded() &&
				e.asksForSignIn(ctx, c.cookies, visitor)
		}
		c.record()
	}
}

// follow takes a chain to its end.
func (e *Env) follow(ctx context.Context, c *chain, login map[string]string) {
	for !c.ended {
		res, err := e.ask(ctx, c)
		if err != nil {
			return
		}
		if !c.answered(res, login) {
			c.ended = true
			readPage(res, c)
		}
		_ = res.Body.Close()
	}
}

func readPage(res *http.Response, c *chain) {
	contentType := res.Header.Get("Content-Type")
	if strings.HasPrefix(contentType, "text/event-stream") {
		c.show(signin.Page{Kind: trial.ContentPage}) // it has no end to wait for
		return
	}
	tapBody(res, func(body []byte, err error) {
		if err == nil || errors.Is(err, errTooLarge) {
			c.ended = false
			c.show(signin.Read(contentType, body))
			c.findFormErrors(contentType, body)
		}
	})
	_, _ = io.Copy(io.Discard, io.LimitReader(res.Body, maxAnswer+1)) // the tap has any error
}

var errNotAllowed = errors.New("the browser would not have been let go there")

// ask sends the next request of a chain as a browser would.
func (e *Env) ask(ctx context.Context, c *chain) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.at.String(), nil)
	if err != nil {
		return nil, err
	}
	r := trial.Request{Method: req.Method, Origin: originOf(req.URL), Path: plainPath(req.URL), Query: req.URL.RawQuery}
	if !e.declared(r.Origin) || e.harm(r, req.Header) != "" {
		return nil, errNotAllowed
	}
	req.Header.Set("Accept", "text/html, */*;q=0.8")
	if r.Origin == c.origin {
		setCookies(req.Header, cookieList(c.cookies))
		if c.token != "" {
			req.Header.Set("Authorization", c.token)
		}
	}
	if c.visitor && r.Origin == e.origin {
		req.Host = cmp.Or(e.loginHeader.Get("Host"), req.Host)
		return e.site.RoundTrip(req) // without the login's headers
	}
	return e.forward(req)
}

// askForStart follows the start page with some cookies. With nil it is a visitor,
// who has no credentials at all.
func (e *Env) askForStart(ctx context.Context, cookies map[string]string) *chain {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.start, nil)
	if err != nil {
		return &chain{}
	}
	c := newChain(req)
	c.visitor = cookies == nil
	maps.Copy(c.cookies, cookies)
	e.follow(ctx, c, nil)
	return c
}

// isForVisitors reports whether a chain ended where a visitor's does, and where the
// trial's own start page did not.
func (e *Env) isForVisitors(c *chain, visitor func() *chain) bool {
	l := c.landing
	if l.SamePage || l.Loop {
		return false
	}
	began := func(r trial.Request) bool {
		return r.Step == 0 && r.Origin == l.Origin && r.Path == l.Path && r.Redirect == ""
	}
	if slices.ContainsFunc(e.Requests(), began) {
		return false
	}
	v := visitor()
	// A home page may greet a visitor in one way and a user in another. A message that
	// says why someone was sent there may come on top.
	return v.hops > 0 && v.landing.Origin == l.Origin && v.landing.Path == l.Path &&
		(c.text == v.text || l.Page != trial.ContentPage && hasWords(c.text, v.text))
}

func hasWords(text, part string) bool {
	words := strings.Fields(text)
	return !slices.ContainsFunc(strings.Fields(part), func(word string) bool { return !slices.Contains(words, word) })
}

// asksForSignIn reports whether the start page asks someone with these cookies to sign in.
func (e *Env) asksForSignIn(ctx context.Context, cookies map[string]string, visitor func() *chain) bool {
	if cookies == nil {
		cookies = map[string]string{}
	}
	c := e.askForStart(ctx, cookies)
	return signin.Evidence(c.landing) != "" || c.hops > 0 && e.isForVisitors(c, visitor)
}
