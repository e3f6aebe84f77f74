package environments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

// The limits of the requests that forge sends by itself.
const (
	callLimit    = time.Minute
	stateLimit   = 15 * time.Second
	maxState     = 8 << 20
	maxRedirects = 10
)

func (e *Env) resetAndLogIn(ctx context.Context, opts Options) error {
	login := cmp.Or(e.task.Site.Login, &benchmarks.Login{})
	e.loginHeader = http.Header{}
	if user := e.base.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: e.loginHeader}).SetBasicAuth(user.Username(), password)
		e.start = strings.Replace(e.start, user.String()+"@", "", 1)
		e.base.User = nil
	}
	for name, value := range login.Headers {
		e.loginHeader.Set(name, value)
	}
	e.reportSecrets(redact.InHeader(e.loginHeader)...)
	e.cookies = cookieList(login.Cookies)
	for _, c := range e.cookies {
		c.Path, c.Secure = "/", e.base.Scheme == "https"
		e.reportSecrets(redact.InCookie(c.Name, strings.Trim(c.Value, `" `))...)
	}
	var err error
	if e.codes, err = codeKeys(e.task.Site); err != nil {
		return err
	}
	for _, key := range e.codes {
		e.reportSecrets(key.Secret)
	}
	if login.State != "" {
		if err := e.loadLoginState(login); err != nil {
			return err
		}
	}
	if err := e.reset(ctx); err != nil {
		return unavailable("site.reset: %v", err)
	}
	if login.Once && opts.KeepsLogins {
		return nil
	}
	return e.SendLogin(ctx)
}

func (e *Env) reset(ctx context.Context) error {
	switch reset := e.task.Site.Reset; {
	case reset == nil:
		return nil
	case len(reset.Command) > 0:
		return e.runReset(ctx, reset.Command)
	default:
		return e.call(ctx, *reset, slices.Clone(e.cookies), nil)
	}
}

// call sends a reset or a login, and shows each answer on the way to seen.
func (e *Env) call(ctx context.Context, c benchmarks.Call, cookies []*http.Cookie, seen func(*http.Response)) error {
	ctx, cancel := clock.WithTimeout(ctx, callLimit)
	defer cancel()
	header, body := http.Header{}, c.Body
	if len(c.Fields) > 0 {
		body = match.Form(c.Fields)
	}
	if trimmed := strings.TrimSpace(body); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		header.Set("Content-Type", "application/json")
	} else if body != "" {
		header.Set("Content-Type", formType)
	}
	header.Set("Origin", e.origin) // apps check it against forged requests
	for name, value := range c.Headers {
		header.Set(name, value)
	}
	method := strings.ToUpper(cmp.Or(c.Method, http.MethodPost))
	res, err := e.send(ctx, method, c.Path, header, body, cookies, seen)
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, c.Path, err)
	}
	defer func() { _ = res.Body.Close() }()
	// The app may send its head before the work is done.
	if _, err := io.Copy(io.Discard, io.LimitReader(res.Body, maxState)); err != nil {
		return fmt.Errorf("%s %s: %w", method, c.Path, err)
	}
	// The page that an accepted write redirects to is no part of it.
	if res.StatusCode >= http.StatusBadRequest && res.Request.Method == method {
		return fmt.Errorf("%s %s was answered %s", method, c.Path, res.Status)
	}
	return nil
}

// keepCookies takes an answer's cookies for the browser, attributes and all, which
// a jar would not give back.
func (e *Env) keepCookies(res *http.Response) {
	if originOf(res.Request.URL) != e.origin {
		return
	}
	for _, c := range res.Cookies() {
		if !strings.HasPrefix(c.Path, "/") {
			c.Path = path.Dir(cmp.Or(res.Request.URL.Path, "/"))
		}
		e.cookies = slices.DeleteFunc(e.cookies, func(old *http.Cookie) bool {
			return old.Name == c.Name && old.Path == c.Path
		})
		if !hasExpired(c) {
			e.cookies = append(e.cookies, c)
		}
	}
}

// send makes a request of forge's own, and follows redirects within its origin.
func (e *Env) send(
	ctx context.Context, method, ref string, header http.Header, body string,
	cookies []*http.Cookie, seen func(*http.Response),
) (*http.Response, error) {
	address, err := e.URL(ref)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	setCookies(header, cookies)
	jar, _ := cookiejar.New(nil) // it cannot fail
	client := http.Client{
		Jar: jar,
		Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
			res, err := e.forward(req.Clone(req.Context()))
			if err == nil && seen != nil {
				seen(res)
			}
			return res, err
		}),
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) >= maxRedirects || originOf(next.URL) != originOf(via[0].URL) {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	res, err := client.Do(req)
	if err != nil {
		return nil, errors.New(withAdvice(errors.Unwrap(err)))
	}
	return res, nil
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
