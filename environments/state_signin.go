package environments

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/trial"
)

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
	if c.hops > 0 && e.hasLogin() && signin.Sign(l) == "" {
		l.ForVisitors = e.isForVisitors(c, func() *chain { return e.askForStart(ctx, nil) })
	}
	sign := signin.Sign(l)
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
	if request := e.task.Site.Login.Request; request != nil {
		if err := e.call(ctx, *request, slices.Clone(e.cookies), e.keepCookies); err != nil {
			return nil
		}
	} else {
		e.chains.mu.Lock()
		for _, name := range slices.Sorted(maps.Keys(e.chains.login)) {
			cookies = append(cookies, &http.Cookie{Name: name, Value: e.chains.login[name]})
		}
		e.chains.mu.Unlock()
	}
	state, err := e.readState(ctx, get, cookies)
	if err != nil || state.SignIn != "" {
		return nil
	}
	return &state
}
