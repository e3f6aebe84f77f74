package cdpproxy

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
)

const blank = "about:blank"

// launches says which launch has which of the browser's contexts.
type launches struct {
	// preparing is held while a launch is prepared, and guards latest.
	preparing sync.Mutex
	// latest has the launches that no later one has taken the profile of.
	latest []*Launch

	mu sync.Mutex
	// owners leaves out the real default context.
	owners map[cdp.BrowserContextID]*Launch
}

type inContext struct {
	Context cdp.BrowserContextID `json:"browserContextId"`
}

// DefaultTo makes a command that is for the browser's default context one for another.
func (c *Command) DefaultTo(id cdp.BrowserContextID) {
	switch c.Method {
	case "Storage.getCookies", "Storage.setCookies", "Storage.clearCookies":
		if c.Target != "" {
			return // a tab's session stands for its own context
		}
		fallthrough
	case "Target.createTarget", "Browser.setDownloadBehavior", "Browser.cancelDownload",
		"Browser.grantPermissions", "Browser.setPermission", "Browser.resetPermissions":
		if id != "" && devtools.DecodeEach[inContext](c.Params).Context == "" {
			c.Params = devtools.With(c.Params, "browserContextId", id)
		}
	}
}

func (l *Launch) take(id cdp.BrowserContextID) {
	all := &l.proxy.launches
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.owners == nil {
		all.owners = map[cdp.BrowserContextID]*Launch{}
	}
	if id != "" {
		all.owners[id] = l
	}
}

func (l *Launch) owns(id cdp.BrowserContextID) bool {
	all := &l.proxy.launches
	all.mu.Lock()
	defer all.mu.Unlock()
	owner := all.owners[id]
	return owner == l || owner == nil && l.context == ""
}

// review keeps a command to the launch's contexts, around the trial's own review.
func (l *Launch) review(c *Command, review func(*Command) func()) (hold func()) {
	c.DefaultTo(l.context)
	hold = review(c)
	switch c.Method {
	case target.CreateBrowserContext.Method:
		thenEdit(c, func(result jsonv2.Value) jsonv2.Value {
			l.take(devtools.Decode[inContext](result).Context)
			return result
		})
	case target.GetBrowserContexts.Method:
		thenEdit(c, func(result jsonv2.Value) jsonv2.Value {
			ids := devtools.Decode[target.GetBrowserContextsResult](result).BrowserContextIDs
			ids = slices.DeleteFunc(ids, func(id cdp.BrowserContextID) bool { return id == l.context || !l.owns(id) })
			if l.context != "" {
				result = devtools.With(result, "defaultBrowserContextId", l.context)
			}
			return devtools.With(result, "browserContextIds", ids)
		})
	}
	return hold
}

// thenEdit adds an edit of a command's result to the one that it may have.
func thenEdit(c *Command, edit func(jsonv2.Value) jsonv2.Value) {
	earlier := c.Answered
	c.Answered = func(result jsonv2.Value) jsonv2.Value {
		if earlier != nil {
			result = earlier(result)
		}
		return edit(result)
	}
}

// prepare gives a launch its default context and its first tab. The trial's first
// client gets the real default context, with the tab that was logged in.
func (l *Launch) prepare(whole *Proxy, options LaunchOptions) error {
	all, ctx := &whole.launches, whole.life
	all.preparing.Lock()
	defer all.preparing.Unlock()
	first := len(all.latest) == 0 && !isClosed(whole.attached)
	inherits := false
	for _, earlier := range slices.Clone(all.latest) {
		if earlier.proxy.life.Err() == nil {
			continue
		}
		if err := earlier.closeTabs(whole); err != nil {
			return err
		}
		if l.profile != "" && earlier.profile == l.profile && !inherits {
			l.context, inherits = earlier.context, true
			all.latest = slices.DeleteFunc(all.latest, func(other *Launch) bool { return other == earlier })
		}
	}
	if !first && !inherits {
		created, err := run[inContext](ctx, whole, target.CreateBrowserContext.Method, nil)
		if err != nil {
			return err
		}
		l.context = created.Context
	}
	l.take(l.context)
	all.latest = append(all.latest, l)

	address := options.Address
	if address != "" && !strings.HasPrefix(address, "http") {
		address = blank
	}
	switch {
	case options.NoWindow, first && address == "":
		return nil
	case first:
		return l.proxy.showInOnlyTab(ctx, address)
	}
	_, err := run[struct{}](ctx, l.proxy, target.CreateTarget.Method, map[string]any{"url": cmp.Or(address, blank)})
	return err
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// closeTabs closes what a launch that has ended left open, and waits until it is gone.
func (l *Launch) closeTabs(whole *Proxy) error {
	infos, err := whole.targets(whole.life)
	for _, info := range infos {
		if info.Type != "page" || !l.owns(info.Context) {
			continue
		}
		gone := make(chan struct{})
		_, leave, err := whole.attachTo(whole.life, info.ID, sync.OnceFunc(func() { close(gone) }))
		if err != nil {
			continue // it has closed itself
		}
		if _, err = run[struct{}](whole.life, whole, target.CloseTarget.Method, map[string]any{"targetId": info.ID}); err == nil {
			select {
			case <-gone:
			case <-whole.life.Done():
			}
		}
		leave()
	}
	return err
}

// attachTo opens a session of the proxy's own in a tab. detached is called if the tab closes.
func (p *Proxy) attachTo(ctx context.Context, id target.ID, detached func()) (tab devtools.Session, leave func(), err error) {
	conn := p.config.Conn
	// Under a session of its own, the tab's is not announced to the browser's owner.
	outer, err := devtools.Call(ctx, p.config.Root, target.AttachToBrowserTarget, cdp.Empty{})
	if err != nil {
		return tab, nil, err
	}
	parent := conn.Attach(outer.SessionID, func(method string, _ jsonv2.Value) {
		if method == target.DetachedFromTarget.Method {
			detached()
		}
	})
	inner, err := devtools.Call(ctx, parent, target.AttachToTarget, target.AttachToTargetParams{TargetID: id, Flatten: new(true)})
	leave = func() {
		devtools.Send(p.config.Root, target.DetachFromTarget, target.DetachFromTargetParams(outer))
		conn.Detach(outer.SessionID)
		if inner.SessionID != "" {
			conn.Detach(inner.SessionID)
		}
	}
	if err != nil {
		leave()
		return tab, nil, err
	}
	return conn.Attach(inner.SessionID, func(string, jsonv2.Value) {}), leave, nil
}

// showInOnlyTab loads an address as if the tab had opened with it. It keeps its session storage.
func (p *Proxy) showInOnlyTab(ctx context.Context, address string) error {
	infos, err := p.targets(ctx)
	i := slices.IndexFunc(infos, func(info targetInfo) bool { return info.Type == "page" })
	if i < 0 {
		return err
	}
	tab, leave, err := p.attachTo(ctx, infos[i].ID, func() {})
	if err != nil {
		return err
	}
	defer leave()
	navigate := &Command{Target: infos[i].ID, Method: page.Navigate.Method, Params: devtools.With(nil, "url", address)}
	if _, err := runIn[struct{}](ctx, p, tab, navigate); err != nil {
		return err
	}
	// The page answers only once the new document is there. A page that has moved on by then keeps its history.
	_, _ = devtools.Call(ctx, tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	_, _ = devtools.Call(ctx, tab, page.ResetNavigationHistory, cdp.Empty{})
	return nil
}
