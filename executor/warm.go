package executor

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
)

const (
	// A renderer's memory grows with every page, so a tab serves only this many trials.
	maxTrialsPerTab = 100
	// Each browser of a pool keeps this many, which is one for each built-in app.
	maxIdleTabs = 5
	wipeTimeout = 5 * time.Second
)

// warmTab is a context with one blank tab, which saves a trial the start of a
// renderer. It is used again only when it is shown to be clean.
type warmTab struct {
	relay   *relay
	context cdp.BrowserContextID
	target  target.ID
	origin  string
	trials  int
}

var errNotClean = errors.New("the tab cannot be shown to be clean")

// takeWarmTab returns an idle tab that last showed the origin, or else one that
// is yet to be made. Its requests go to proxy.
func (b *Browser) takeWarmTab(origin, proxy string) (*warmTab, error) {
	for {
		b.mu.Lock()
		var warm *warmTab
		if i := slices.IndexFunc(b.idle, func(w *warmTab) bool { return w.origin == origin }); i >= 0 {
			warm = b.idle[i]
			b.idle = slices.Delete(b.idle, i, i+1)
		}
		b.mu.Unlock()
		if warm == nil {
			break
		}
		if warm.relay.point(proxy) {
			return warm, nil
		}
		b.discard(warm)
	}
	fresh, err := newRelay()
	if err != nil {
		return nil, err
	}
	fresh.point(proxy)
	return &warmTab{relay: fresh, origin: origin}, nil
}

func (b *Browser) discard(warm *warmTab) {
	warm.relay.close()
	devtools.Send(b.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: warm.context})
}

// keepWarm wipes the session's tab and leaves it for another session. A tab
// that cannot be shown to be clean stays the session's, and goes with it.
func (s *Session) keepWarm() {
	b, warm := s.browser, s.warm
	warm.relay.point("")
	ctx, cancel := context.WithTimeout(context.Background(), wipeTimeout)
	defer cancel()
	warm.trials++
	if warm.trials == maxTrialsPerTab || s.interruptibly(ctx, s.wipe) != nil {
		warm.relay.close()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.sessions, s.home)
	b.idle = append(b.idle, warm)
	if len(b.idle) > maxIdleTabs {
		b.discard(b.idle[0])
		b.idle = b.idle[1:]
	}
}

// onlyTab returns the session's tab, unless the trial left what no wipe reaches:
// another tab or a frame, a worker, a download, or a request that may yet be sent.
func (s *Session) onlyTab() *tab {
	return read(s, func() *tab {
		if s.reuse.ruledOut || len(s.reuse.open) > 0 || len(s.frameIDs) != 1 || len(s.tabs) != 1 || len(s.downloads) > 0 {
			return nil
		}
		return s.tabs[0]
	})
}

// wipe leaves the page, and then clears all that it may have stored.
func (s *Session) wipe(ctx context.Context) error {
	t := s.onlyTab()
	if t == nil {
		return errNotClean
	}
	if err := s.leavePage(ctx, t); err != nil {
		return err
	}
	root := s.browser.root
	others := devtools.Send(root, target.GetTargets, target.GetTargetsParams{})
	for _, clearing := range []devtools.Reply[cdp.Empty]{
		devtools.Send(t.session, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{
			Origin: s.options.Origin, StorageTypes: "all",
		}),
		devtools.Send(root, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: s.home}),
		devtools.Send(t.session, network.ClearBrowserCache, cdp.Empty{}),
		// This empties the renderer's own cache, and ends with the protocol session.
		devtools.Send(t.session, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true}),
		devtools.Send(t.session, page.ResetNavigationHistory, cdp.Empty{}),
		// The next page must not load under a pointer, nor with a button held.
		devtools.Send(t.session, input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: input.DispatchMouseEventTypeMouseReleased, X: -1, Y: -1, Button: input.MouseButtonLeft,
		}),
	} {
		if _, err := clearing.Wait(ctx); err != nil {
			return err
		}
	}
	targets, err := others.Wait(ctx)
	if err != nil {
		return err
	}
	// Shared and service workers belong to no tab.
	shared := slices.ContainsFunc(targets.TargetInfos, func(info *target.Info) bool {
		return info.BrowserContextID == s.home && info.TargetID != t.id
	})
	if shared || s.onlyTab() == nil {
		return errNotClean
	}
	// The trial's scripts and settings go with its protocol session.
	s.warm.context, s.warm.target = s.home, t.id
	_, err = devtools.Call(ctx, root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: t.session.ID()})
	return err
}

// leavePage replaces the page with a blank one. Begun from within, that stays in
// the same process and origin, so the page is gone for certain before the blank
// one clears what belongs to the tab itself.
func (s *Session) leavePage(ctx context.Context, t *tab) error {
	w := read(s, func() *world { return t.top().world })
	if w == nil {
		return errNotClean
	}
	// What a page writes while it is being left comes too late for a wipe.
	if !read(s, func() bool { return s.pending.leaving }) {
		if unloading, err := s.withUnloadListeners(ctx, t); err != nil || len(unloading) > 0 {
			return cmp.Or(err, errNotClean)
		}
	}
	// A blank page needs no guard.
	guard, err := t.guard.Wait(ctx)
	if err != nil {
		return err
	}
	devtools.Send(t.session, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(guard))
	if _, err := w.object(ctx, "location.replace('about:blank')"); ignoreRefusal(err) != nil {
		return err
	}
	if _, err := s.await(ctx, never, func() bool { return t.top().world != w && t.url == "about:blank" }); err != nil {
		return err
	}
	cleared, err := evaluate(t.session, "", "window.name = ''; sessionStorage.clear(); localStorage.clear()").Wait(ctx)
	if err == nil && cleared.ExceptionDetails != nil {
		return errNotClean
	}
	return err
}

// tabReuse is what a trial has done to its tab that decides whether the tab can be
// wiped for another.
type tabReuse struct {
	// ruledOut says that it left something that no wipe reaches.
	ruledOut bool
	// open are the requests that have not ended, whichever action began them.
	open map[network.RequestID]bool
}

// noteDocument is told of each top document. A wipe reaches only the site's storage.
func (r *tabReuse) noteDocument(address, origin string) {
	r.ruledOut = r.ruledOut || (address != "about:blank" && !strings.HasPrefix(address, origin+"/"))
}

func (r *tabReuse) noteRequest(method string, event networkEvent) {
	switch method {
	case network.RequestWillBeSent.Method:
		if r.open == nil {
			r.open = map[network.RequestID]bool{}
		}
		r.open[event.ID] = true
	case network.ResponseReceived.Method:
		// The browser remembers the credentials that answer a challenge.
		r.ruledOut = r.ruledOut || event.Response.Status == http.StatusUnauthorized
		delete(r.open, event.ID)
	case network.LoadingFinished.Method, network.LoadingFailed.Method:
		delete(r.open, event.ID)
	}
}
