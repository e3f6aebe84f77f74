package executor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/sandbox/clock"
)

// A page that listens for these can write while it is being left.
var unloadEvents = []string{"pagehide", "unload", "beforeunload", "visibilitychange", "freeze", "pageswap"}

// closeGrace is for what a closed tab has sent, of which the browser says nothing.
const closeGrace = time.Second

// LeavePages leaves each document that may send something as it closes, and returns the
// addresses that they requested. Those requests may still be on their way. A page
// that hangs or shows a dialog is left as it is.
func (s *Session) LeavePages(parent context.Context) (requested []string, err error) {
	ctx, cancel := clock.WithTimeout(parent, s.options.Settle+hangLimit)
	defer cancel()
	err = s.interruptibly(ctx, func(context.Context) error { return nil })
	var unloading []*pageWorld
	if err == nil {
		unloading, err = s.withUnloadListeners(ctx, nil)
	}
	s.update(func() { s.pending.leaving = true })
	for _, w := range unloading {
		if err == nil {
			err = ignoreRefusal(s.leave(ctx, w))
		}
	}
	if closed := read(s, func() time.Time { return s.pending.closed }); err == nil && time.Since(closed) < closeGrace {
		_, err = s.await(ctx, closed.Add(closeGrace), func() bool { return false })
	}
	s.update(func() { s.reuse.ruledOut = s.reuse.ruledOut || err != nil })
	if errors.Is(err, errDialog) || errors.Is(err, context.DeadlineExceeded) {
		err = parent.Err()
	}
	return read(s, func() []string { return s.pending.sent }), labError(parent, err)
}

// leave replaces a document with a blank one. Begun from within, that stays in the
// same process, which therefore reports what the document sends as it goes.
func (s *Session) leave(ctx context.Context, w *pageWorld) error {
	var guard *world
	s.update(func() {
		s.reuse.ruledOut = true
		if f := w.tab.frames[w.frame]; f != nil {
			guard = f.world
		}
	})
	if guard == nil {
		return nil
	}
	evaluate(guard.session, guard.uniqueID, "location.replace('about:blank')")
	for {
		var gone bool
		if _, err := s.await(ctx, never, func() bool {
			f := w.tab.frames[w.frame]
			gone = !slices.Contains(s.tabs, w.tab) || f == nil || f.world != nil && f.world != guard
			return gone || w.tab.dialog != nil
		}); err != nil || gone {
			return err
		}
		// The page asks whether to leave.
		s.update(func() { w.tab.dialog = nil })
		devtools.Send(w.tab.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	}
}

// beforeClosing notes whether a tab that is about to close may send something.
func (s *Session) beforeClosing(ctx context.Context, t *tab) error {
	asking, cancel := clock.WithTimeout(ctx, hangLimit)
	defer cancel()
	// A tab that hangs can still be closed.
	if unloading, err := s.withUnloadListeners(asking, t); err != nil || len(unloading) > 0 {
		s.update(func() { s.pending.closed = time.Now() })
	}
	return ctx.Err()
}

// withUnloadListeners returns the documents of one tab, or with nil of all, that
// listen for their end. Frames come first, since they go with their tab's document.
func (s *Session) withUnloadListeners(ctx context.Context, only *tab) (unloading []*pageWorld, err error) {
	type question struct {
		world  *pageWorld
		object devtools.Reply[runtime.EvaluateResult]
		listed devtools.Reply[listeners]
	}
	worlds := read(s, func() []*pageWorld {
		return slices.DeleteFunc(slices.Collect(maps.Values(s.pending.worlds)), func(w *pageWorld) bool {
			return w.worker || only != nil && w.tab != only || !slices.Contains(s.tabs, w.tab) || w.tab.dialog != nil
		})
	})
	var questions []*question
	for _, w := range worlds {
		// Listeners are listed for the world that the object comes from.
		for _, name := range []string{"window", "document"} {
			questions = append(questions, &question{world: w, object: evaluate(w.session, w.uniqueID, name)})
		}
	}
	var asked []*question
	for _, q := range questions {
		object, err := q.object.Wait(ctx)
		if ignoreRefusal(err) != nil {
			return nil, err
		}
		if err == nil {
			q.listed = devtools.Send(q.world.session, getListeners, domdebugger.GetEventListenersParams{
				ObjectID: object.Result.ObjectID,
			})
			asked = append(asked, q)
		}
	}
	var tops []*pageWorld
	for _, q := range asked {
		listed, err := q.listed.Wait(ctx)
		if ignoreRefusal(err) != nil {
			return nil, err
		}
		list := &unloading
		if q.world.frame == cdp.FrameID(q.world.tab.id) {
			list = &tops
		}
		for _, listener := range listed.Listeners {
			if slices.Contains(unloadEvents, listener.Type) && !slices.Contains(*list, q.world) {
				*list = append(*list, q.world)
			}
		}
	}
	return append(unloading, tops...), nil
}
