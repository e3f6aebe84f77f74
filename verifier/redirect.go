package verifier

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/match"
	"github.com/forge/forge/trial"
)

// Most redirects follow work that was done. Those in this file say that it was not.

// destination is where the app redirected a request, or nil.
func destination(r trial.Request) *url.URL {
	from, err := url.Parse(r.Origin)
	if err != nil || r.Redirect == "" {
		return nil
	}
	from.Path = r.Path
	to, err := from.Parse(r.Redirect)
	if err != nil {
		return nil
	}
	return to
}

func redirects(r trial.Request, pattern string) bool {
	to := destination(r)
	return to != nil && (pattern == r.Redirect || match.Address(pattern, to))
}

var (
	loginPage = regexp.MustCompile(`(?i)/((log|sign)[-_]?(in|on)|sessions?/new)(\.\w+)?/?$`)
	// leadsToLogin matches the acts that rightly end on a login page.
	leadsToLogin = regexp.MustCompile(`(?i)(log|sign)[-_]?(out|off|up)|regist|passw|session|account|user|verif|confirm|activat|invit|reset|join`)
)

// sentToLogin reports whether the app turned a request away, to its login page.
func sentToLogin(r trial.Request) bool {
	to := destination(r)
	if to == nil || r.AppStatus/100 != 3 || !loginPage.MatchString(to.Path) {
		return false
	}
	// A parameter such as next=/orders/7/cancel is the way back to what was not done.
	for _, values := range to.Query() {
		if back, err := url.Parse(values[0]); err == nil && back.Path == r.Path {
			return true
		}
	}
	opensIt := r.Method == http.MethodGet && loginPage.MatchString(r.Path)
	return match.Origin(to.String()) == r.Origin && !leadsToLogin.MatchString(r.Path) && !opensIt
}

func keepsMethod(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

// respelt reports whether the app only corrected a request's address: its scheme,
// host, letter case or trailing slash.
func respelt(r trial.Request) bool {
	to := destination(r)
	if to == nil || !keepsMethod(r.AppStatus) && r.AppStatus != http.StatusMovedPermanently {
		return false
	}
	same := to.Path == r.Path && match.Origin(to.String()) == r.Origin
	return !same && strings.EqualFold(strings.TrimSuffix(to.Path, "/"), strings.TrimSuffix(r.Path, "/"))
}

// resent finds, among the later requests, r as the browser sent it again.
func resent(r trial.Request, later []trial.Request) (trial.Request, bool) {
	if !keepsMethod(r.AppStatus) && !respelt(r) {
		return trial.Request{}, false
	}
	to := destination(r)
	if to == nil {
		return trial.Request{}, false
	}
	origin := match.Origin(to.String())
	i := slices.IndexFunc(later, func(next trial.Request) bool {
		return next.Method == r.Method && next.Path == to.Path && next.Origin == origin
	})
	if i < 0 {
		return trial.Request{}, false
	}
	return later[i], true
}
