package verifier

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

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

// mismatch is why a request does not count, in words. undecided is the code of a lab error
// where that is no failure of the agent's, or the request may have been saved after all.
type mismatch struct{ why, undecided string }

const redirectAdvice = "; if that is right, name it in the check's redirect"

// landingMismatch judges a request that the app accepted by where it ended up. Most
// redirects follow work that was done, but one to a sign-in page, say, does not.
func landingMismatch(r trial.Request, task benchmarks.Task, record trial.Record) mismatch {
	redirected := r.Redirect != "" && r.AppStatus/100 == 3
	if r.Landing == nil && !redirected {
		return mismatch{}
	}
	unknown := func(what string) mismatch {
		why := "the app redirected to " + r.Redirect + ", " + what + ", so it may or may not have been saved"
		return mismatch{why + redirectAdvice, trial.Undecided}
	}
	if r.Landing == nil {
		return unknown("which was not followed")
	}
	l := *r.Landing
	expected := signsOut(r, record) || signsUp(r, task)
	evidence := signin.Evidence(asShown(l, r, record))
	switch {
	case l.Loop:
		return unknown("and on in a loop")
	case expected && !l.WayBack:
		return mismatch{}
	case evidence != "":
		f := mismatch{why: "the app answered with " + evidence}
		if redirected {
			f.why = "the app redirected to " + evidence + ", at " + l.Origin + l.Path + redirectAdvice
		}
		if labKeepsSession(r.Step, task, record) {
			f.undecided = trial.NotSignedIn
		}
		return f
	case l.Status == 0:
		return unknown("which leads to " + l.Origin + ", where forge may not or could not look")
	case l.Status >= http.StatusBadRequest:
		return unknown(fmt.Sprintf("which ends in status %d", l.Status))
	case l.Page == "":
		return unknown("whose page could not be read")
	case l.Page == trial.UnclearPage && !l.SamePage:
		return unknown("which may be a sign-in page")
	}
	return mismatch{}
}

// asShown corrects a landing by the request and by what the browser drew.
func asShown(l trial.Landing, r trial.Request, record trial.Record) trial.Landing {
	// Signing in goes by way of a provider, and may end where the request began.
	if signin.HasPassword(r) && signsIn(r) && l.Status/100 == 2 {
		l.Provider, l.WayBack = false, false
	}
	if l.Page != trial.EmptyPage || r.Step <= 0 || r.Step > len(record.Steps) {
		return l
	}
	// A script may draw the form on a page that comes empty, or lead on from it at once.
	after := min(record.Steps[r.Step-1].After, len(record.Observations))
	for i, page := range record.Observations[after:] {
		at, err := url.Parse(page.URL)
		ledOn := i == 0 && after > 0 && page.URL != record.Observations[after-1].URL
		if err == nil && (at.Path == l.Path || ledOn) && showsSignIn(page) {
			l.Page = trial.SignInPage
		}
	}
	return l
}

func keepsMethod(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

// onlyNormalized reports whether the app only corrected a request's address: its scheme,
// host, letter case or trailing slash.
func onlyNormalized(r trial.Request) bool {
	to := destination(r)
	if to == nil || !keepsMethod(r.AppStatus) && r.AppStatus != http.StatusMovedPermanently {
		return false
	}
	same := to.Path == r.Path && match.Origin(to.String()) == r.Origin
	return !same && strings.EqualFold(strings.TrimSuffix(to.Path, "/"), strings.TrimSuffix(r.Path, "/"))
}

// resent finds, among the later requests, r as the browser sent it again.
func resent(r trial.Request, later []trial.Request) (trial.Request, bool) {
	if !keepsMethod(r.AppStatus) && !onlyNormalized(r) {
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
