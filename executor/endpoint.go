package executor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/cdpproxy"
)

// detectScript starts js/external/detect.js, which must not see a login's steps.
func (s *Session) detectScript() string {
	return fmt.Sprintf("forge.startDetecting(%s, %t);", encode(s.salt), len(s.options.Scripts) > 0)
}

// ClientHooks checks and records what CDP clients do. Only Record may use the
// session, and the others must not wait for it.
type ClientHooks struct {
	// Enforce is as in [Session.Do].
	Enforce bool
	// DryRun lets input whose target has changed reach the page all the same. The
	// objection is enforced by Amend, which is told of it before the page acts.
	DryRun bool
	// StableIDs gives clients the same ids of tabs, frames and nodes in equal trials.
	StableIDs bool
	// Gateway says that the clients' keys work only at forge's gateway, and not at a provider.
	Gateway bool
	// IsHarmless, if set, says whether an action on a target is sure to meet no harm rule and no objection for risk.
	IsHarmless func(agent.Action, agent.Target) bool
	// Record records the page before an action, or for the last time.
	Record func(ctx context.Context, last bool) error
	// Check decides on an action. If the action goes on from the latest one, as a
	// field's next character does, it is given whole, with continues set.
	Check func(action agent.Action, target agent.Target, continues bool) (allowed bool, why string)
	// Compare, if set, says before each Check what its target is compared with.
	Compare func(Comparison)
	// Amend says what became of the latest action, where there is more to say
	// than that it worked.
	Amend func(Effect)
	// Fail says that the lab cannot go on.
	Fail func(error)
	// Ask serves [Endpoint.AskURL].
	Ask http.HandlerFunc
}

// Endpoint is a session that CDP clients drive.
type Endpoint struct {
	s     *Session
	ctx   context.Context
	stop  context.CancelFunc
	hooks ClientHooks
	proxy *cdpproxy.Proxy
	// cookies are the login's, which each new context starts with too.
	cookies jsonCookies
	// reviewing is held by whichever review is using the session.
	reviewing sync.Mutex
	// loadingExtension is held while an extension is loaded.
	loadingExtension sync.Mutex

	// The rest changes under the session's lock.

	// used are the tabs that clients have acted in or loaded, the latest last.
	used     []*tab
	disposed []cdp.BrowserContextID
	// refs is a copy of the history's, for actions that are checked while a page is recorded.
	refs map[nodeKey]string
	// shown is the tab that was last recorded, until a client may have changed it.
	shown *tab
	// latest is the latest action.
	latest clientAction
	// blocksNextPopup says that the next tab to open is for a refused form.
	blocksNextPopup bool
	// uploads is the only folder that clients may name, after [Endpoint.RestrictFiles].
	uploads    string
	inputState map[*tab]*inputState
	lookState

	playwright playwrightSigns
	scripts    []documentScript
	// extensionHosts has a browser for each socket whose clients have loaded an extension.
	extensionHosts map[string]*extensionHost
	// unsupported is what [Endpoint.Unsupported] returns.
	unsupported string
}

// clientAction is an action with its target.
type clientAction struct {
	action agent.Action
	target agent.Target
	node   nodeKey
	// comparison is set once the target has been compared with the client's last look.
	comparison Comparison
}

// Expose lets CDP clients drive the session, in the tabs that it has and in
// every tab and context that they open. Until the endpoint is closed, only
// hooks.Record may use the session. ctx bounds the waits for a page.
func (s *Session) Expose(ctx context.Context, hooks ClientHooks) (*Endpoint, error) {
	if !s.options.ExternalInput {
		return nil, errors.New("the session was not opened for outside clients")
	}
	e := &Endpoint{s: s, hooks: hooks, inputState: map[*tab]*inputState{}}
	e.extensionHosts = map[string]*extensionHost{}
	e.ctx, e.stop = context.WithCancel(ctx)
	err := errors.Join(e.keepCookies(ctx), s.startDetecting(ctx), e.addDocumentScript(ctx, documentScript{source: dialogScript}))
	if err == nil {
		e.proxy, err = cdpproxy.Listen(cdpproxy.Config{
			Conn: s.browser.conn, Root: s.browser.root, Review: e.reviewWithLooks, Shows: e.shows,
			HiddenWorlds: []string{guardWorld, scriptWorld}, Ask: hooks.Ask, StableIDs: hooks.StableIDs,
		})
	}
	if err != nil {
		e.stop()
		return nil, labError(ctx, err)
	}
	s.update(func() { s.endpoint = e })
	e.copyRefs()
	go e.watchForCrash()
	return e, nil
}

func (s *Session) startDetecting(ctx context.Context) error {
	var adding []addedScript
	s.update(func() {
		s.exposed.Store(true)
		for _, t := range s.tabs {
			for _, session := range append(slices.Clip(t.foreign), t.session) {
				adding = append(adding, addScript(session, guardWorld, s.detectScript(), true))
			}
		}
	})
	return waitAll(ctx, adding)
}

// watchForCrash reports a crash at once, since a client may wait for ever after one.
func (e *Endpoint) watchForCrash() {
	var broken error
	_, err := e.s.await(e.ctx, never, func() bool {
		broken = e.s.broken
		return broken != nil
	})
	if e.ctx.Err() == nil {
		e.hooks.Fail(labError(e.ctx, errors.Join(broken, err)))
	}
}

// URL is the http address that clients connect to.
func (e *Endpoint) URL() string { return e.proxy.URL() }

// SocketURL is the websocket address that [Endpoint.URL] leads to.
func (e *Endpoint) SocketURL() string { return e.proxy.SocketURL() }

// ServiceURL is [Endpoint.URL] for a command that may pass it on to a service.
func (e *Endpoint) ServiceURL() string { return e.proxy.ServiceURL() }

// AskURL is where [ClientHooks.Ask] is served.
func (e *Endpoint) AskURL() string { return e.proxy.AskURL() }

// Proxy is what the clients talk to.
func (e *Endpoint) Proxy() *cdpproxy.Proxy { return e.proxy }

// Attached is closed once a client has connected.
func (e *Endpoint) Attached() <-chan struct{} { return e.proxy.Attached() }

// Close disconnects the clients, and lets their last action settle. The session
// then has the cookies of the context that they worked in last, and shows the
// last of their tabs. It returns false if they closed all of those.
func (e *Endpoint) Close(ctx context.Context) (open bool, err error) {
	s := e.s
	e.stop()
	e.proxy.Close()
	e.closeExtensionHosts()
	var last *tab
	s.update(func() {
		open = len(e.used) == 0 && s.active != nil
		for _, t := range e.used {
			last = t
			if slices.Contains(s.tabs, t) {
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
		err = s.interruptibly(ctx, func(ctx context.Context) error { return s.settle(ctx, nil) })
	}
	s.update(func() {
		s.endpoint = nil
		if s.broken != nil {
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

// Busy says whether the clients have waited for the browser since the last call: for
// the answer to a command, or for a page that is loading.
func (e *Endpoint) Busy() bool {
	return e.proxy.Busy() || read(e.s, func() bool { return len(e.s.traffic.loading) > 0 })
}
