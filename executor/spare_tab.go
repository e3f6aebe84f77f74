package executor

import (
	"context"
	_ "embed"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
)

//go:embed js/page/warm_up.js
var warmUpScript string

// openBlankTab opens the tab that the browser's one session will begin with. The browser's
// proxy must refuse every request until then.
func (b *Browser) openBlankTab(ctx context.Context) error {
	s, err := b.Open(ctx, Options{ExternalInput: true})
	if err != nil {
		return err
	}
	defer s.Close()
	t, w, err := s.topWorld(ctx)
	if err != nil {
		return err
	}
	if err := s.interruptibly(ctx, w.warmUp); err != nil {
		return err
	}
	b.blankTab = t.id
	_, err = devtools.Call(ctx, b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: t.session.ID()})
	return err
}

// warmUp has a blank page do what is slow the first time in a browser: opening the cookie store
// and the cache, connecting to the proxy, drawing, and being read. That takes a third off the
// processor time of the first real page.
func (w *world) warmUp(ctx context.Context) error {
	_, cookiesErr := devtools.Call(ctx, w.session, storage.GetCookies, storage.GetCookiesParams{})
	_, cacheErr := devtools.Call(ctx, w.session, network.ClearBrowserCache, cdp.Empty{})
	_, scriptErr := devtools.Call(ctx, w.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: warmUpScript, UniqueContextID: w.uniqueID, AwaitPromise: new(true),
	})
	_, readErr := w.read(ctx, "")
	_, clearErr := w.object(ctx, "document.body.replaceChildren()")
	return errors.Join(cookiesErr, cacheErr, scriptErr, readErr, clearErr)
}
