// Package executor drives Chromium: it observes a page, finds an action's target
// again, acts on it with real input under the event guard, and waits for the
// page to settle. Whether an action may run is the validator's decision.
//
// An action that does not work is an [Effect]. An error is a *trial.LabError, or
// the error of the caller's context.
package executor

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/sandbox/peer"
	"github.com/forge/forge/trial"
)

// Browser is a running Chromium that many sessions can use at once.
type Browser struct {
	conn    *devtools.Conn
	root    devtools.Session
	dir     string
	version string
	stop    func()
	closing sync.Once
	// proxied says that the default context has a proxy, and remote that the
	// browser is on another machine.
	proxied, remote bool
	visible         bool
	clipboard       sharedClipboard
	// path is the program of a browser that was launched here.
	path string
	// blankTab, if set, was opened ahead for the browser's one session.
	blankTab target.ID
	// network is the process that connects for it, and relays is forge's own.
	network, relays peer.Caller

	mu       sync.Mutex
	sessions map[cdp.BrowserContextID]*Session
	idle     []*warmTab
}

func newBrowser(conn *devtools.Conn, dir string, stop func()) *Browser {
	b := &Browser{conn: conn, dir: dir, stop: stop, sessions: map[cdp.BrowserContextID]*Session{}}
	b.root = conn.Attach("", b.handle)
	return b
}

// holdNewTabs has every new tab held until its guard is in place.
func (b *Browser) holdNewTabs(ctx context.Context) error {
	version := devtools.Send(b.root, browser.GetVersion, cdp.Empty{})
	hold := holdNew("page")
	if b.remote {
		// These belong to no tab, and their requests must be forwarded too.
		hold = holdNew("page", "service_worker", "shared_worker")
	}
	if _, err := devtools.Call(ctx, b.root, target.SetAutoAttach, hold); err != nil {
		return err
	}
	about, err := version.Wait(ctx)
	b.version = about.Product
	return err
}

func holdNew(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	params.Filter = make(target.Filter, len(kinds))
	for i, kind := range kinds {
		params.Filter[i].Type = kind
	}
	return params
}

// Version is the browser's name and version.
func (b *Browser) Version() string { return b.version }

// Alive says whether the browser is still connected.
func (b *Browser) Alive() bool {
	return !isClosed(b.conn.Lost())
}

// Close ends the browser's processes and removes its profile. A remote browser
// is only disconnected.
func (b *Browser) Close() {
	b.closing.Do(func() {
		b.stop()
		b.conn.Close()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, warm := range b.idle {
			warm.relay.close()
		}
	})
}

// handle passes the browser's events to the sessions that they are about.
func (b *Browser) handle(method string, params jsonv2.Value) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch method {
	case target.AttachedToTarget.Method:
		event := devtools.Decode[attachment](params)
		switch s := b.owner(event.Target.Context); {
		case event.Target.Type == "browser":
			// This is a CDP client's way in.
		case s != nil && strings.HasSuffix(event.Target.Type, "worker"):
			s.addWorker(nil, event.Session)
		case s != nil:
			s.update(func() { s.addTab(event) })
		default:
			devtools.Send(b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: event.Session})
		}
	case target.DetachedFromTarget.Method:
		id := devtools.Decode[attachment](params).Session
		b.conn.Detach(id)
		for _, s := range b.sessions {
			s.update(func() { s.removeTab(id) })
		}
	case browser.DownloadWillBegin.Method, browser.DownloadProgress.Method:
		event := devtools.Decode[downloadEvent](params)
		for id, s := range b.sessions {
			// A session is listed once for each of its contexts.
			if id == s.home {
				s.update(func() { s.noteDownload(event) })
			}
		}
	}
}

// owner returns a context's session. The one in the default context has the
// browser to itself. The caller holds mu.
func (b *Browser) owner(id cdp.BrowserContextID) *Session {
	return cmp.Or(b.sessions[id], b.sessions[""])
}

// attachment is the part of Target.attachedToTarget that matters here.
type attachment struct {
	Session target.SessionID `json:"sessionId"`
	Target  struct {
		ID      target.ID            `json:"targetId"`
		Type    string               `json:"type"`
		Context cdp.BrowserContextID `json:"browserContextId"`
		Parent  cdp.FrameID          `json:"parentFrameId"`
	} `json:"targetInfo"`
}

// labError blames the lab for err, unless the caller gave up first.
func labError(ctx context.Context, err error) error {
	var lab *trial.LabError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &lab):
		return lab
	}
	return &trial.LabError{Code: trial.BrowserFailure, Message: err.Error()}
}
