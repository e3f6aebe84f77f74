package signin

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

// ByLab reports whether the lab signs a site's trials in, so that it is not the agent's job.
func ByLab(site benchmarks.Site) bool { return site.Login != nil }

// SavesForm reports whether a button's name says that it stores its form.
func SavesForm(name string) bool { return savesForm(name) }

// OffersSignIn reports whether a control's name says that it signs its user in.
func OffersSignIn(name string) bool { return offersSignIn(name) }

// IsProviderRequest reports whether an address asks an identity provider to sign
// someone in, by OAuth, OpenID, SAML, WS-Federation or CAS.
func IsProviderRequest(address *url.URL) bool {
	q := address.Query()
	hasOAuthParameter := q.Has("redirect_uri") || q.Has("response_type") || q.Has("request_uri") || q.Has("scope")
	return q.Has("client_id") && hasOAuthParameter || q.Has("response_type") && q.Has("redirect_uri") ||
		q.Has("SAMLRequest") || q.Has("openid.mode") || q.Get("wa") == "wsignin1.0" ||
		strings.HasPrefix(q.Get("service"), "http")
}

// namesSource matches a parameter that only says where its reader came from.
var namesSource = pattern(`^(ref|refer+er|source|src|utm_.*|from|back)$`)

// LeadsBack reports whether a parameter of an address is the way back to a path, for
// when its reader has signed in.
func LeadsBack(address *url.URL, path string) bool {
	if address.Path == path {
		return false
	}
	for name, values := range address.Query() {
		back, err := url.Parse(values[0])
		if err == nil && back.Path == path && path != "/" && !namesSource(name) {
			return true
		}
	}
	return false
}

// IsSessionCookie tells by its name a cookie that may hold a session from one that
// holds a message or a setting.
func IsSessionCookie(name string) bool { return namesSession(name) && !namesMessage(name) }

var (
	namesSession = pattern(`sess|sid|auth|token|jwt|log(ged)?.?in|user|identity`)
	namesMessage = pattern(`[cx]srf|flash|message|notice|toast|sidebar`)
)

// Evidence says what shows that a request was sent to sign in, or is empty if nothing does.
func Evidence(l trial.Landing) string {
	switch {
	case l.Page == trial.SignInPage:
		return "a sign-in page"
	case l.Status == http.StatusUnauthorized, l.Status == http.StatusForbidden:
		return "a page that refuses its reader"
	case l.Provider:
		return "an identity provider's sign-in"
	case l.WayBack:
		return "a page that is to send its reader back"
	case l.CookieCleared:
		return "a page without the session's cookie"
	case l.ForVisitors:
		return "the page for visitors who are not signed in"
	}
	return ""
}
