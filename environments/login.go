package environments

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/browser/storagestate"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

// checkLogin reports a secret or a state file that cannot be used.
func checkLogin(task benchmarks.Task) error {
	if _, err := codeKeys(task.Site); err != nil {
		return err
	}
	name := task.Site.StateFile()
	if name == "" || strings.Contains(name+task.Site.URL, "${env:") {
		return nil // known once the task is resolved
	}
	// A site that forge starts is on this machine, at a port that is not known yet.
	site := cmp.Or(match.Origin(task.Site.URL), "http://127.0.0.1")
	_, err := readLoginState(task, append([]string{site}, task.Site.Origins...))
	return err
}

// readLoginState returns what the task's state file has for its origins, the site's first.
func readLoginState(task benchmarks.Task, origins []string) (storagestate.State, error) {
	path := task.Path(task.Site.StateFile())
	whole, err := storagestate.Read(path)
	if err != nil {
		return whole, fmt.Errorf("site.login.state: %w", err)
	}
	state := whole.For(origins, sameApp(task.Site, origins[0]))
	if state.Empty() && !whole.Empty() {
		return state, fmt.Errorf("site.login.state: %s has no cookie or storage for the site; save it while logged in there", path)
	}
	return state, nil
}

// sameApp returns the test of whether a login that was made at another origin is meant
// for the site, which is at that origin. It is if both are on this machine, where
// names and ports vary, or if it was made at another copy.
func sameApp(site benchmarks.Site, at string) func(origin string) bool {
	return func(origin string) bool {
		made, err := url.Parse(origin)
		return match.OnThisMachine(origin) && match.OnThisMachine(at) ||
			err == nil && slices.ContainsFunc(site.Addresses(), func(address string) bool {
				other, err := url.Parse(address)
				return err == nil && other.Hostname() == made.Hostname()
			})
	}
}

// loadLoginState reads the state file. Its cookies for the site join the login's own,
// which, like the login's storage, win over those of the same name.
func (e *Env) loadLoginState(login *benchmarks.Login) error {
	state, err := readLoginState(e.task, e.Origins())
	if err != nil {
		return err
	}
	e.reportState(state)
	for _, c := range state.Cookies {
		_, replaced := login.Cookies[c.Name]
		switch {
		case c.Expired():
		case !c.IsFor(e.base.Hostname()) || c.PartitionKey != "":
			e.loginState.Cookies = append(e.loginState.Cookies, c)
		case !replaced:
			e.cookies = append(e.cookies, siteCookie(c))
		}
	}
	for _, o := range state.Origins {
		o.LocalStorage = slices.DeleteFunc(o.LocalStorage, func(item storagestate.Item) bool {
			_, replaced := login.Storage[item.Name]
			return replaced && o.Origin == e.origin
		})
		e.loginState.Origins = append(e.loginState.Origins, o)
	}
	return nil
}

var sameSites = map[string]http.SameSite{
	"lax": http.SameSiteLaxMode, "strict": http.SameSiteStrictMode, "none": http.SameSiteNoneMode,
}

func siteCookie(c storagestate.Cookie) *http.Cookie {
	cookie := &http.Cookie{
		Name: c.Name, Value: c.Value, Path: cmp.Or(c.Path, "/"), Secure: c.Secure, HttpOnly: c.HTTPOnly,
		SameSite: sameSites[strings.ToLower(c.SameSite)],
	}
	if strings.HasPrefix(c.Domain, ".") {
		cookie.Domain = c.Domain
	}
	if cookie.SameSite == http.SameSiteNoneMode && !c.Secure {
		cookie.SameSite = 0 // Firefox and WebKit save this, and Chromium would refuse it
	}
	return cookie
}

// plainValue matches a stored text that is no credential, whatever its length: prose,
// an address without a query, or a date.
var plainValue = regexp.MustCompile(`\s.*\s|^https?://[^?#]*$|^\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?$`)

// reportState passes on the values of a state that may be credentials.
func (e *Env) reportState(state storagestate.State) {
	for _, c := range state.Cookies {
		e.reportSecrets(redact.InCookie(c.Name, strings.Trim(c.Value, `"`))...)
	}
	state.StoredTexts(func(name, text string) {
		if redact.IsSecret(name, text) || !plainValue.MatchString(text) {
			e.reportSecrets(redact.InCookie(name, text)...)
		}
	})
}

// LoginState is what the browser should start with besides [Env.Cookies].
func (e *Env) LoginState() storagestate.State { return e.loginState }

// AdoptSession fits a browser's state that an earlier trial saved to this trial's site.
func (e *Env) AdoptSession(saved storagestate.State) storagestate.State {
	e.reportState(saved)
	return saved.For(e.Origins(), sameApp(e.task.Site, e.origin))
}

// SendLogin sends the login's request, if it has one, and adds to [Env.Cookies]. [Open]
// does so itself unless [Options.KeepsLogins] applies. The error is a [*trial.LabError].
func (e *Env) SendLogin(ctx context.Context) error {
	login := e.task.Site.Login
	if login == nil || login.Request == nil {
		return nil
	}
	if err := e.sendLogin(ctx, *login.Request); err != nil {
		return unavailable("site.login.request: %v", err)
	}
	return nil
}

func (e *Env) sendLogin(ctx context.Context, request benchmarks.Call) error {
	release, _, err := e.AwaitCodes(ctx)
	if err != nil {
		return err
	}
	defer release()
	request, _ = redact.Strings(request, func(text string) string {
		filled, failure := e.FillCodes(ctx, text)
		err = cmp.Or(err, failure)
		return filled
	})
	if err != nil {
		return err
	}
	return e.call(ctx, request, slices.Clone(e.cookies), e.keepCookies)
}

// LoginRefusals counts the requests between [Env.BeginLogin] and [Env.EndLogin] that
// the app answered with 401 or 403.
func (e *Env) LoginRefusals() int { return int(e.loginRefusals.Load()) }

// deliverForLogin forwards a request outside the ledger.
func (e *Env) deliverForLogin(req *http.Request) (*http.Response, error) {
	res, err := e.deliver(req, &entry{})
	if err == nil && (res.StatusCode == http.StatusUnauthorized || res.StatusCode == http.StatusForbidden) {
		e.loginRefusals.Add(1)
	}
	return res, err
}
