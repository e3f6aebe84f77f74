package environments

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/internal/text/refusal"
	"github.com/forge/forge/trial"
)

const (
	// maxHops is about where browsers give up on a chain of redirects.
	maxHops = 19
	// maxUnchecked bounds the chains that are kept although no check is about them.
	maxUnchecked = 200
)

// chain follows the redirects of one request to their end.
type chain struct {
	entry *entry
	// checked says that a success check is about the request.
	checked bool
	// path is the request's, and from that of the page that sent it.
	path, from string
	// origin is the request's. cookies and token are the credentials for it, as the
	// answers so far have left them.
	origin, token string
	cookies       map[string]string
	// visitor says that the login's headers are left out too.
	visitor bool

	// at is the address that is to answer next or, once the chain has ended, the last.
	at   *url.URL
	hops int
	// resends says that the last redirect asked for the same method again.
	resends bool
	ended   bool
	landing trial.Landing
	text    string
	// wrote says that the request was a write.
	wrote bool
}

// chains are the redirects of a trial.
type chains struct {
	mu  sync.Mutex
	all []*chain
	// login holds the cookies of the trial's first request, which are the login's.
	login map[string]string
}

func newChain(req *http.Request) *chain {
	c := &chain{
		entry: &entry{}, path: req.URL.Path, origin: originOf(req.URL),
		token: req.Header.Get("Authorization"), cookies: cookiesOf(req.Header),
		wrote: trial.IsWrite(req.Method),
	}
	if page, err := url.Parse(req.Referer()); err == nil {
		c.from = page.Path
	}
	c.moveTo(req.URL)
	return c
}

func (c *chain) moveTo(address *url.URL) {
	c.at = address
	l := &c.landing
	l.Origin, l.Path = originOf(address), plainPath(address)
	l.Status, l.Page = 0, "" // it has not answered yet
	if len(l.Origin)+len(l.Path) > maxKeptAddress {
		l.Origin, l.Path = "", "" // a cut could go through a secret
	}
	l.SamePage = l.Origin == c.origin && address.Path == c.from
}

func (c *chain) redirectTo(location string) {
	to, err := c.at.Parse(location)
	if err != nil {
		c.ended = true
		return
	}
	c.moveTo(to)
	c.hops++
	l := &c.landing
	l.WayBack = l.WayBack || signin.LeadsBack(to, c.path)
	l.Provider = l.Provider || signin.IsProviderRequest(to)
	l.Loop = c.hops >= maxHops
	c.ended = l.Loop
}

func isRedirect(res *http.Response) bool {
	return res.StatusCode/100 == 3 && res.Header.Get("Location") != ""
}

// answered takes the head of the answer from c.at. login are the cookies that the
// trial was given. It reports whether the chain goes on, rather than to this body.
func (c *chain) answered(res *http.Response, login map[string]string) bool {
	if originOf(c.at) == c.origin {
		c.takeCookies(res, login)
	}
	if isRedirect(res) {
		c.redirectTo(res.Header.Get("Location"))
		c.resends = res.StatusCode == http.StatusTemporaryRedirect || res.StatusCode == http.StatusPermanentRedirect
		return true
	}
	c.landing.Status = res.StatusCode
	return false
}

func (c *chain) takeCookies(res *http.Response, login map[string]string) {
	for _, cookie := range res.Cookies() {
		_, held := c.cookies[cookie.Name]
		_, given := login[cookie.Name]
		cleared := cookie.Value == "" || hasExpired(cookie)
		if given && (held || !cleared) && signin.IsSessionCookie(cookie.Name) {
			c.landing.CookieCleared = cleared
		}
		if cleared {
			delete(c.cookies, cookie.Name)
		} else {
			c.cookies[cookie.Name] = sentValue(cookie)
		}
	}
}

// show takes the page at c.at. One that only leads on is another redirect.
func (c *chain) show(page signin.Page) {
	if page.Refresh != "" && (page.Kind == trial.BriefPage || page.Kind == trial.EmptyPage) && c.hops > 0 {
		if to, err := c.at.Parse(page.Refresh); err == nil && to.Path != c.at.Path {
			c.redirectTo(page.Refresh)
			return
		}
	}
	c.landing.Page, c.text, c.ended = page.At(c.at.Path, c.path).Kind, page.Text, true
	if page.Confirms {
		c.landing.WayBack, c.landing.Provider = false, false
	}
}

// findFormErrors notes a refusal if the app redirected a write back to its form, with errors.
func (c *chain) findFormErrors(contentType string, body []byte) {
	if !c.wrote || c.hops == 0 || !c.landing.SamePage || !strings.Contains(contentType, "html") {
		return
	}
	if found := refusal.InPage(contentType, body); found != "" {
		c.entry.update(func(r *trial.Request) { r.Refusal = clip(found, maxKeptRefusal) })
	}
}

// record puts the landing in the ledger. An answer that was no redirect has one
// only if it is a sign-in page itself.
func (c *chain) record() {
	landing := c.landing
	if c.hops > 0 || landing.Page == trial.SignInPage {
		c.entry.update(func(r *trial.Request) { r.Landing = &landing })
	}
}

func (c *chain) awaits(address *url.URL) bool {
	return !c.ended && originOf(address) == originOf(c.at) && plainPath(address) == plainPath(c.at) &&
		maps.EqualFunc(address.Query(), c.at.Query(), slices.Equal)
}

// watchRedirects takes the app's answer to a request of the browser. It may begin a
// chain, and may be the next in any that are under way.
func (e *Env) watchRedirects(req *http.Request, res *http.Response, record *entry, checked bool) {
	cs := &e.chains
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.login == nil && e.hasLogin() && originOf(req.URL) == e.origin {
		cs.login = cookiesOf(req.Header)
	}
	var reached []*chain
	// These two say nothing of the page, which forge then asks for itself.
	if res.StatusCode != http.StatusNotModified && res.StatusCode != http.StatusMethodNotAllowed {
		reached = slices.DeleteFunc(slices.Clone(cs.all), func(c *chain) bool {
			return !c.awaits(req.URL) || trial.IsWrite(req.Method) && !c.resends
		})
	}
	showsPage := trial.IsWrite(req.Method) && strings.Contains(res.Header.Get("Content-Type"), "html") &&
		res.StatusCode == http.StatusOK
	// Any page may be where a trial finds that its session has expired.
	mayShowExpiry := e.hasLogin() && isRedirect(res) && len(reached) == 0 && len(cs.all) < maxUnchecked
	if checked && (isRedirect(res) || showsPage) || mayShowExpiry {
		c := newChain(req)
		c.entry, c.checked = record, checked
		cs.all = append(cs.all, c)
		reached = append(reached, c)
	}
	reached = slices.DeleteFunc(reached, func(c *chain) bool {
		defer c.record()
		return c.answered(res, cs.login)
	})
	if len(reached) == 0 || res.StatusCode == http.StatusSwitchingProtocols {
		return
	}
	contentType := res.Header.Get("Content-Type")
	tapBody(res, func(body []byte, err error) {
		if err != nil && !errors.Is(err, errTooLarge) {
			return
		}
		page := signin.Read(contentType, body)
		cs.mu.Lock()
		defer cs.mu.Unlock()
		for _, c := range reached {
			if c.awaits(req.URL) {
				c.show(page)
				c.findFormErrors(contentType, body)
				c.record()
			}
		}
	})
}

func (e *Env) hasLogin() bool { return signin.ByLab(e.task.Site) }

// answeredByApp reports whether the request is in the ledger with an answer of the app's.
func (e *entry) answeredByApp() (answered bool) {
	e.update(func(r *trial.Request) { answered = r.AppStatus != 0 })
	return answered
}
