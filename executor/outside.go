package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/browser/pagejs"
)

var outsideScript = sync.OnceValue(func() string {
	return pagejs.Bundle(slices.Concat(pagejs.Sources(scripts, "js/*.js"), pagejs.Sources(scripts, "js/outside/*.js"))...)
})

// script is what runs in the executor's world of each document.
func (s *Session) script() string {
	if !s.options.Outside {
		return worldScript()
	}
	if s.exposed.Load() {
		return outsideScript() + s.wakeScript()
	}
	return outsideScript()
}

// wakeScript starts the witness, which has no business with a login's steps.
func (s *Session) wakeScript() string { return fmt.Sprintf("forge.wake(%s);", encode(s.salt)) }

// Referee judges and records what outside clients do. Only Look may use the
// session, and the others must not wait for it.
type Referee struct {
	// Enforce is as in [Session.Do].
	Enforce bool
	// DryRun lets input whose target has changed reach the page all the same. The
	// objection is enforced by the referee, which hears of it before the page acts.
	DryRun bool
	// Look records the page before an action, or for the last time.
	Look func(ctx context.Context, last bool) error
	// Rule decides on an action. If the action goes on from the latest one, as a
	// field's next character does, it is given whole, with continues set.
	Rule func(action agent.Action, target agent.Target, continues bool) (allowed bool, why string)
	// Amend says what became of the latest action, where there is more to say
	// than that it worked.
	Amend func(Effect)
	// Fail says that the lab cannot go on.
	Fail func(error)
}

// Endpoint is a session that outside DevTools clients drive.
type Endpoint struct {
	s       *Session
	ctx     context.Context
	stop    context.CancelFunc
	referee Referee
	proxy   *cdpproxy.Proxy
	// cookies are the login's, which each new context starts with too.
	cookies jsonCookies
	// turn is held by whichever review is using the session.
	turn sync.Mutex

	// The rest changes under the session's lock.

	// used are the tabs that clients have acted in or loaded, the latest last.
	used     []*tab
	disposed []cdp.BrowserContextID
	// refs is a copy of the sight's, for actions that are judged during a look.
	refs map[nodeKey]string
	// shown is the tab of the latest look, until a client may have changed it.
	shown *tab
	// latest is the latest action.
	latest deed
	// barsPopup says that the next tab to open is for a refused form.
	barsPopup bool
	// uploads is the only folder that the clients of a sealed endpoint may name.
	uploads string
	hands   map[*tab]*hands
}

// deed is an action with its target.
type deed struct {
	action agent.Action
	target agent.Target
	node   nodeKey
}

// Expose lets outside clients drive the session, in the tabs that it has and in
// every tab and context that they open. Until the endpoint is closed, only the
// referee may use the session. ctx bounds the waits for a page.
func (s *Session) Expose(ctx context.Context, referee Referee) (*Endpoint, error) {
	if !s.options.Outside {
		return nil, errors.New("the session was not opened for outside clients")
	}
	e := &Endpoint{s: s, referee: referee, hands: map[*tab]*hands{}}
	e.ctx, e.stop = context.WithCancel(ctx)
	err := errors.Join(e.keepCookies(ctx), s.wake(ctx))
	if err == nil {
		e.proxy, err = cdpproxy.Listen(cdpproxy.Config{
			Conn: s.browser.conn, Root: s.browser.root, Review: e.review, Shows: e.shows, HiddenWorlds: []string{guardWorld, scriptWorld},
		})
	}
	if err != nil {
		e.stop()
		return nil, labError(ctx, err)
	}
	s.update(func() { s.endpoint = e })
	e.copyRefs()
	go e.watch()
	return e, nil
}

func (s *Session) wake(ctx context.Context) error {
	var waking []addedScript
	s.update(func() {
		s.exposed.Store(true)
		for _, t := range s.tabs {
			for _, session := range append(slices.Clip(t.foreign), t.session) {
				waking = append(waking, addScript(session, guardWorld, s.wakeScript(), true))
			}
		}
	})
	for _, woken := range waking {
		if _, err := woken.Wait(ctx); ignoreRefusal(err) != nil {
			return err
		}
	}
	return nil
}

// watch reports a crash at once, since a client may wait for ever after one.
func (e *Endpoint) watch() {
	var broken error
	_, err := e.s.await(e.ctx, never, func() bool { broken = e.s.broken; return broken != nil })
	if e.ctx.Err() == nil {
		e.referee.Fail(labError(e.ctx, errors.Join(broken, err)))
	}
}

// URL is the http address that clients connect to.
func (e *Endpoint) URL() string { return e.proxy.URL() }

// SocketURL is the websocket address that [Endpoint.URL] leads to.
func (e *Endpoint) SocketURL() string { return e.proxy.SocketURL() }

// Attached is closed once a client has connected.
func (e *Endpoint) Attached() <-chan struct{} { return e.proxy.Attached() }

// Close disconnects the clients, and lets their last action settle. The session
// then has the cookies of the context that they worked in last, and shows the
// last of their tabs. It returns false if they closed all of those.
func (e *Endpoint) Close(ctx context.Context) (open bool, err error) {
	s := e.s
	e.stop()
	e.proxy.Close()
	var last *tab
	s.update(func() {
		open = len(e.used) == 0 && s.active != nil
		for _, t := range e.used {
			if last = t; slices.Contains(s.tabs, t) {
				s.active, open = t, true
			}
		}
		if len(e.used) == 0 && open {
			s.active = s.tabs[0]
		}
	})
	if last != nil && slices.Contains(s.contexts(), last.context) {
		s.id = last.context
	}
	if open {
		err = s.attend(ctx, func(ctx context.Context) error { return s.settle(ctx, nil) })
	}
	s.update(func() {
		if s.endpoint = nil; s.broken != nil {
			err = s.broken
		}
	})
	if errors.Is(err, errDialog) {
		err = nil
	}
	return open, labError(ctx, err)
}

// use notes that clients work in a tab. The caller holds the session's lock.
func (e *Endpoint) use(t *tab) {
	e.used = append(slices.DeleteFunc(e.used, func(other *tab) bool { return other == t }), t)
}

// on runs work with a tab as the active one. A page that cannot answer, because
// it is closed, frozen by a dialog or being replaced, is left to the client.
func (e *Endpoint) on(t *tab, work func(context.Context) error) (done bool) {
	s, open := e.s, false
	e.turn.Lock()
	defer e.turn.Unlock()
	s.update(func() {
		// A dialog in another tab may have frozen this one too.
		if open = slices.Contains(s.tabs, t); open && s.active.dialog == nil {
			s.active = t
		}
	})
	if !open {
		return false
	}
	err := work(e.ctx)
	if err != nil && !devtools.Refused(err) && !errors.Is(err, errDialog) && e.ctx.Err() == nil {
		e.referee.Fail(labError(e.ctx, err))
	}
	return err == nil
}

// look has the referee record a tab, unless nothing has happened since it did.
func (e *Endpoint) look(t *tab) { e.record(t, false) }

func (e *Endpoint) record(t *tab, last bool) {
	e.on(t, func(ctx context.Context) error {
		if read(e.s, func() bool {
			return e.shown == t || t.url == "about:blank" && len(t.frames) == 1 && !slices.Contains(e.used, t)
		}) {
			return nil
		}
		e.s.update(func() { e.shown = t })
		defer e.copyRefs()
		return e.referee.Look(ctx, last)
	})
}

// rule puts an action to the referee. The caller holds the session's lock.
func (e *Endpoint) rule(t *tab, d deed, continues bool) (allowed bool, why string) {
	if t != nil {
		e.use(t)
	}
	if !continues {
		e.s.traffic.restart()
	}
	e.s.pending.noteAction()
	e.latest, e.shown, e.barsPopup = d, nil, false
	return e.referee.Rule(d.action, d.target, continues)
}
