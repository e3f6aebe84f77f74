package executor

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

// jsonCookies passes cookies from one context to another with all their fields.
type jsonCookies struct {
	Cookies []jsonv2.Value       `json:"cookies"`
	Context cdp.BrowserContextID `json:"browserContextId,omitzero"`
}

var (
	exportCookies = cdp.Command[storage.GetCookiesParams, jsonCookies]{Method: storage.GetCookies.Method}
	importCookies = cdp.Command[jsonCookies, cdp.Empty]{Method: storage.SetCookies.Method}
)

func (e *Endpoint) keepCookies(ctx context.Context) (err error) {
	e.cookies, err = devtools.Call(ctx, e.s.browser.root, exportCookies, storage.GetCookiesParams{
		BrowserContextID: e.s.home,
	})
	return err
}

// shows keeps the other tabs of a shared browser from the clients.
func (e *Endpoint) shows(id cdp.BrowserContextID) bool {
	b := e.s.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.owner(id) == e.s
}

// confine gives each new context the trial's proxy and login, and makes the
// session's own context pass for the default one.
func (e *Endpoint) confine(c *cdpproxy.Command) {
	s := e.s
	if e.isForbidden(c) {
		c.Params, c.Result = cdpproxy.Empty, cdpproxy.Empty
		return
	}
	switch c.Method {
	case "Target.createBrowserContext":
		// Nothing that the client asked for is kept: not its proxy, and not a
		// disposal on leaving, which would take the cookies before the checks.
		c.Params = devtools.Encode(target.CreateBrowserContextParams{
			ProxyServer: s.options.Proxy, ProxyBypassList: noBypass,
		})
		c.Answered = func(result jsonv2.Value) jsonv2.Value {
			if id := devtools.Decode[commandParams](result).Context; id != "" {
				s.browser.mu.Lock()
				s.browser.sessions[id] = s
				s.browser.mu.Unlock()
				devtools.Send(s.browser.root, importCookies, jsonCookies{e.cookies.Cookies, id})
			}
			return result
		}
	case "Target.getBrowserContexts":
		c.Answered = func(result jsonv2.Value) jsonv2.Value {
			ids := s.contexts()
			s.mu.Lock()
			defer s.mu.Unlock()
			ids = slices.DeleteFunc(ids, func(id cdp.BrowserContextID) bool {
				return id == s.home || slices.Contains(e.disposed, id)
			})
			if s.home != "" {
				result = devtools.With(result, "defaultBrowserContextId", s.home)
			}
			return devtools.With(result, "browserContextIds", ids)
		}
	default:
		c.DefaultTo(s.home)
	}
}

// prepareTab prepares a new tab. The first in a context gets the login's local
// storage. The caller holds the session's lock.
func (e *Endpoint) prepareTab(t *tab) {
	t.blocksFirstRequest = e.blocksNextPopup
	e.blocksNextPopup = false
	if t.blocksFirstRequest {
		intercept(t.session)
	}
	sameContext := func(other *tab) bool { return other != t && other.context == t.context }
	if options := e.s.options; len(options.Storage)+len(e.s.restored) > 0 && !slices.ContainsFunc(e.s.tabs, sameContext) {
		const ifEmpty = "if (location.origin !== 'null' && !localStorage.length) "
		script := ifEmpty + "{" + storageScript(options) + callStorage("write", e.s.restored) + "}"
		addScript(t.session, guardWorld, script, false)
	}
}

// dispose closes a context's tabs, and keeps the context for its cookies.
func (e *Endpoint) dispose(c *cdpproxy.Command, id cdp.BrowserContextID) {
	s := e.s
	inContext := func(t *tab) bool { return t.context == id }
	if id == "" || !slices.Contains(s.contexts(), id) {
		// The browser refuses an empty id, and another session's context is safe.
		c.Params = devtools.With(c.Params, "browserContextId", "")
		return
	}
	for _, t := range read(s, func() []*tab { return slices.Clone(s.tabs) }) {
		if inContext(t) {
			e.beforeGivingUp(t)
			devtools.Send(s.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
		}
	}
	// If the trial ends first, the client is gone too.
	_, _ = s.await(e.ctx, never, func() bool { return !slices.ContainsFunc(s.tabs, inContext) })
	s.update(func() { e.disposed = append(e.disposed, id) })
	c.Result = cdpproxy.Empty
}

func (e *Endpoint) copyRefs() {
	refs := maps.Clone(e.s.history.refs)
	e.s.update(func() { e.refs = refs })
}

// unsafeCommands are the commands and domains that open the machine's files or ports,
// or that carry other commands past the review.
var unsafeCommands = []string{
	"Browser.executeBrowserCommand", "Browser.setDownloadBehavior", "Page.setDownloadBehavior", "Network.loadNetworkResource",
	"Target.exposeDevToolsProtocol", "Target.openDevTools", "Target.sendMessageToTarget", "Target.setRemoteLocations",
	"Extensions", "FileSystem", "PWA", "Tethering",
}

// RestrictFiles keeps clients from using the browser to reach the machine's files, but for
// uploads from the folder files, which they must not be able to write. It is for
// clients that are confined, as the browser is not.
func (e *Endpoint) RestrictFiles(files string) { e.s.update(func() { e.uploads = files }) }

// isForbidden reports whether a command must not reach the browser.
func (e *Endpoint) isForbidden(c *cdpproxy.Command) bool {
	uploads := read(e.s, func() string { return e.uploads })
	if uploads == "" {
		return false
	}
	switch c.Method {
	case "Page.navigate", "Target.createTarget":
		// An address that the review cannot read is one that it would let pass.
		return jsonv2.Unmarshal(c.Params, new(commandParams)) != nil
	case "DOM.setFileInputFiles", "Input.dispatchDragEvent":
		var params struct {
			Files   []string `json:"files"`
			Dragged struct {
				Files []string `json:"files"`
			} `json:"data"`
		}
		if jsonv2.Unmarshal(c.Params, &params) != nil {
			return true
		}
		elsewhere := func(path string) bool { return path != filepath.Clean(path) || filepath.Dir(path) != uploads }
		return slices.ContainsFunc(append(params.Files, params.Dragged.Files...), elsewhere)
	}
	domain, _, _ := strings.Cut(c.Method, ".")
	return slices.Contains(unsafeCommands, c.Method) || slices.Contains(unsafeCommands, domain)
}
