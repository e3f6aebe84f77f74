package trial

// Landing is where a request ended up once its redirects were followed: by the
// browser or, where it did not, by forge after the trial.
type Landing struct {
	// Origin and Path are those of the last address.
	Origin string `json:"origin"`
	Path   string `json:"path"`
	// Status is the app's answer there. It is 0 if there was none, as at an undeclared origin.
	Status int      `json:"status,omitempty"`
	Page   PageKind `json:"page,omitempty"`
	// SamePage says that it is the page that the request came from.
	SamePage bool `json:"same_page,omitempty"`
	Loop     bool `json:"loop,omitempty"`
	// WayBack says that an address on the way had a parameter such as next, which led
	// back to the request. Provider says that one was a request for OAuth, SAML or the like.
	WayBack  bool `json:"way_back,omitempty"`
	Provider bool `json:"provider,omitempty"`

	// The rest is known only for a site with a login.

	// CookieCleared says that an answer on the way removed the login's session cookie.
	CookieCleared bool `json:"cookie_cleared,omitempty"`
	// ForVisitors says that a visitor with no credentials is sent from the start page to
	// this address, and is shown the same.
	ForVisitors bool `json:"for_visitors,omitempty"`
	// SessionEnded says that after the trial the start page asked for a sign-in too.
	SessionEnded bool `json:"session_ended,omitempty"`
}

// PageKind says whether a page asks its reader to sign in.
type PageKind string

// The kinds of page. The zero value is a page that was not read.
const (
	SignInPage  PageKind = "sign-in"  // it is there to sign in, or says that the session has expired
	UnclearPage PageKind = "unclear"  // it may be that, or may only offer it
	EmptyPage   PageKind = "empty"    // it shows nothing until its scripts have run
	BriefPage   PageKind = "brief"    // no sign of it, on a page that shows little
	ContentPage PageKind = "ordinary" // no sign of it, on a page with content of its own
)

// The codes of lab errors that the checks find.
const (
	// NotSignedIn says that the site asked for a sign-in, and not through the agent's doing.
	NotSignedIn = "not-signed-in"
	// Undecided says that the evidence does not show whether a write was saved, or that
	// a check's command gave no verdict.
	Undecided = "undecided"
)
