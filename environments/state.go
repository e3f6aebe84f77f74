package environments

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/trial"
)

// State reads the answer to a state check, outside the ledger. cookies are the
// browser's for [Env.URL] of get; nil stands for the login's. An error status is
// an answer like any other. The error is the context's or a [*trial.LabError].
func (e *Env) State(ctx context.Context, get string, cookies []*http.Cookie) (trial.State, error) {
	state, err := e.readState(ctx, get, cookies)
	switch {
	case ctx.Err() != nil && err != nil:
		return state, ctx.Err()
	case e.Err() != nil:
		return state, e.Err()
	case errors.Is(err, errTooLarge):
		message := fmt.Sprintf("state %s is over %d MB; check a smaller resource", get, maxState>>20)
		return state, &trial.LabError{Code: trial.InternalFailure, Message: message}
	case err != nil:
		return state, unavailable("state %s: %v", get, err)
	}
	if state.SignIn != "" {
		state.Again = e.readStateAgain(ctx, get)
	}
	return state, nil
}

func (e *Env) readState(ctx context.Context, get string, cookies []*http.Cookie) (trial.State, error) {
	ctx, cancel := clock.WithTimeout(ctx, stateLimit)
	defer cancel()
	header := http.Header{"Accept": {"*/*"}, "Cache-Control": {"no-cache"}}
	for _, check := range e.task.Checks() {
		if check.State != nil && check.State.Get == get && check.State.At != "" {
			header.Set("Accept", "application/json, */*;q=0.5")
		}
	}
	// An app that renders on the client often keeps its session in a token.
	if token := e.authorization.Load(); token != nil && !strings.Contains(strings.TrimPrefix(get, e.origin+"/"), "//") {
		header.Set("Authorization", *token)
	}
	if cookies == nil {
		cookies = e.cookies
	}
	state := trial.State{Get: get}
	var redirects *chain
	res, err := e.send(ctx, http.MethodGet, get, header, "", cookies, func(res *http.Response) {
		if redirects == nil {
			redirects = newChain(res.Request)
		}
		redirects.answered(res, nil)
	})
	if err != nil {
		return state, err
	}
	defer func() { _ = res.Body.Close() }()
	body, err := readAtMost(res.Body, maxState)
	if err == nil {
		body, err = decode(body, res.Header, maxState)
	}
	if err != nil {
		return state, err
	}
	state.Status, state.Body = res.StatusCode, validText(string(body))
	state.SignIn = e.signInInstead(ctx, redirects, res, body)
	return state, nil
}

// signInInstead says what came in place of a state, if the app asked for a sign-in. c
// has had every answer on the way, and res is the last.
func (e *Env) signInInstead(ctx context.Context, c *chain, res *http.Response, body []byte) string {
	contentType := res.Header.Get("Content-Type")
	// Data may speak of sessions and sign-ins, and is the state all the same.
	if !isRedirect(res) && (strings.Contains(contentType, "html") || res.StatusCode == http.StatusForbidden) {
		page := signin.Read(contentType, body[:min(len(body), maxAnswer)])
		c.landing.Page, c.text = page.At(c.at.Path, c.path).Kind, page.Text
	} else if !isRedirect(res) && !strings.Contains(contentType, "json") && c.hops > 0 {
		c.landing.Page = signin.Page{Kind: trial.BriefPage}.At(c.at.Path, c.path).Kind
	}
	l := c.landing
	if l.Status == http.StatusForbidden && c.hops == 0 {
		l.Status = 0 // alone, it may mean that the agent has locked the record
	}
	if c.hops > 0 && l.Page == trial.UnclearPage {
		l.Page = trial.SignInPage
	}
	if c.hops > 0 && e.hasLogin() && signin.Evidence(l) == "" {
		l.ForVisitors = e.isForVisitors(c, func() *chain { return e.askForStart(ctx, nil) })
	}
	sign := signin.Evidence(l)
	if sign != "" && c.hops > 0 {
		sign += ", at " + l.Origin + l.Path
	}
	return sign
}

// readStateAgain reads a state as the login's user, since an agent may sign out
// when its work is done. It is nil if that does not get past the sign-in either.
func (e *Env) readStateAgain(ctx context.Context, get string) *trial.State {
	if !e.hasLogin() {
		return nil
	}
	var cookies []*http.Cookie
	if e.task.Site.Login.Request != nil {
		if err := e.SendLogin(ctx); err != nil {
			return nil
		}
	} else {
		e.chains.mu.Lock()
		cookies = cookieList(e.chains.login)
		e.chains.mu.Unlock()
	}
	state, err := e.readState(ctx, get, cookies)
	if err != nil || state.SignIn != "" {
		return nil
	}
	return &state
}
