package executor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/browser/storagestate"
	"github.com/forge/forge/internal/sandbox/peer"
)

const (
	defaultSettle = 2 * time.Second
	closeTimeout  = 10 * time.Second
	// Loopback requests skip a proxy unless the bypass list takes that rule away.
	noBypass = "<-loopback>"
)

// Options configure a session.
type Options struct {
	// Proxy is the address of the HTTP proxy that gets every request. It must be
	// on 127.0.0.1, the only host that the browser can reach by itself.
	Proxy string
	// Transport takes Proxy's place in a browser from [Connect].
	Transport http.RoundTripper
	// ExternalInput prepares the session for [Session.Expose].
	ExternalInput bool
	// Watcher, with ExternalInput, prepares it for [Session.Watch].
	Watcher *Watcher
	Harness *Harness
	// Origin is the site's. Cookies, Storage and a first relative address belong to it.
	Origin  string
	Cookies []*http.Cookie
	// Storage is put in local storage before the first page runs.
	Storage map[string]string
	// Scripts run at the start of every document, in an isolated world apart
	// from the guard's. A "beforeaim" event tells them of a coming action.
	Scripts []string
	// OnScriptMessage gets each text that they pass to forgeScripts(), and must not
	// block. stopped passes a text to forgeStopped() in the caller's document.
	OnScriptMessage func(text string, stopped func(string))
	// Files maps the names that an upload may give to paths.
	Files map[string]string
	// Settle bounds the wait for a page after an action. The default is 2 s.
	Settle time.Duration
	// BeforeWait is called before each wait of [Session.FinishPending], which also runs
	// when a CDP client closes a tab. It may observe the page.
	BeforeWait func(context.Context) error
	// Warm takes a tab that an earlier session left, if one is shown to be clean,
	// and leaves this one for the next. It needs a local browser that has no
	// [Config.Proxy].
	Warm bool
	// Screenshots says that screenshots will be taken. Without it the first is slower,
	// and everything else faster.
	Screenshots bool
}

// Session is one trial's browser context, which shares nothing with any other.
// Its methods must not be called concurrently.
type Session struct {
	browser *Browser
	// home is the context that the session began with; empty is the default one.
	// id differs from it once a CDP client has left, from a context of its own.
	home, id cdp.BrowserContextID
	// life ends with Close.
	life    context.Context
	end     context.CancelFunc
	options Options
	salt    string
	exposed atomic.Bool
	closing sync.Once
	// warm is set when the context may outlive the session.
	warm *warmTab

	// The calling goroutine alone uses these.
	history history
	aimed   *aim
	held    heldInput
	// copied is what the agent last copied by key.
	copied clipping

	// Events change these, under mu.
	mu        sync.Mutex
	changed   chan struct{} // closed and replaced at every change
	interrupt context.CancelCauseFunc
	broken    error
	tabs      []*tab
	active    *tab
	frameIDs  map[cdp.FrameID]bool
	traffic   traffic
	pending   pending
	reuse     tabReuse
	guard     guardState
	chooser   *node
	downloads []*download
	// restored is the storage of a saved login, which a new context gets too.
	restored []storagestate.Origin
	// endpoint is set while CDP clients have the session.
	endpoint *Endpoint
}

var (
	errDialog  = errors.New("a dialog is open")
	errCrashed = errors.New("the page's process crashed")
	errClosed  = errors.New("the session was closed")
)

// Open starts a session on a blank page.
func (b *Browser) Open(ctx context.Context, options Options) (*Session, error) {
	options.Settle = cmp.Or(options.Settle, defaultSettle)
	if b.remote {
		options.Proxy = deadProxy
	}
	s := &Session{
		browser: b, options: options, salt: rand.Text(),
		changed: make(chan struct{}), frameIDs: map[cdp.FrameID]bool{}, history: newHistory(), traffic: newTraffic(),
		pending: newPending(options.Settle),
	}
	if options.Warm && !b.remote && !b.proxied {
		var err error
		if s.warm, err = b.takeWarmTab(options.Origin, options.Proxy); err != nil {
			return nil, labError(ctx, err)
		}
		options.Proxy, s.home, s.id = s.warm.relay.url(), s.warm.context, s.warm.context
	}
	if !b.proxied && s.home == "" {
		created, err := devtools.Call(ctx, b.root, target.CreateBrowserContext, target.CreateBrowserContextParams{
			ProxyServer: options.Proxy, ProxyBypassList: noBypass, DisposeOnDetach: new(true),
		})
		if err != nil {
			if s.warm != nil {
				s.warm.relay.close()
			}
			return nil, labError(ctx, err)
		}
		s.home, s.id = created.BrowserContextID, created.BrowserContextID
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.expect(&b.network, options.Proxy)
	if s.warm != nil {
		s.expect(&b.relays, s.options.Proxy)
	}
	b.mu.Lock()
	b.sessions[s.id] = s
	b.mu.Unlock()

	devtools.Send(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior:         browser.SetDownloadBehaviorBehaviorAllowAndName,
		BrowserContextID: s.id, DownloadPath: s.dir(), EventsEnabled: new(true),
	})
	if err := errors.Join(s.setCookies(ctx), s.openTab(ctx)); err != nil {
		s.Close()
		return nil, labError(ctx, err)
	}
	return s, nil
}

// expect says who will connect to a proxy while the session lasts.
func (s *Session) expect(caller *peer.Caller, proxy string) {
	context.AfterFunc(s.life, caller.Expect(proxyAddress(proxy)))
}

// dir holds the session's downloads and uploads.
func (s *Session) dir() string { return filepath.Join(s.browser.dir, "files"+string(s.home)) }

// Close disposes of the context, which also ends a script that never returns.
func (s *Session) Close() {
	s.closing.Do(func() {
		// A tab that was wiped is no longer among the session's contexts.
		if s.warm != nil {
			s.keepWarm()
		}
		s.update(func() { s.fail(errClosed) })
		b := s.browser
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		for _, id := range s.contexts() {
			if id != "" {
				// A browser that cannot do this is beyond help, and its next user finds out.
				_, _ = devtools.Call(ctx, b.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{
					BrowserContextID: id,
				})
			}
			b.mu.Lock()
			delete(b.sessions, id)
			b.mu.Unlock()
		}
		s.end()
		s.update(func() {
			for len(s.tabs) > 0 {
				s.removeTab(s.tabs[0].session.ID())
			}
		})
		_ = os.RemoveAll(s.dir())
	})
}

// contexts lists the session's own context, and those that CDP clients made.
func (s *Session) contexts() (ids []cdp.BrowserContextID) {
	s.browser.mu.Lock()
	defer s.browser.mu.Unlock()
	for id, owner := range s.browser.sessions {
		if owner == s {
			ids = append(ids, id)
		}
	}
	return ids
}

// update changes the session's state and wakes whoever waits on it.
func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
	if s.interrupt != nil && s.active != nil && s.active.dialog != nil {
		s.interrupt(errDialog)
	}
}

// fail ends the session's current and future calls. The caller holds mu.
func (s *Session) fail(err error) {
	if s.broken == nil {
		s.broken = err
	}
	if s.interrupt != nil {
		s.interrupt(err)
	}
}

// read returns a value from the state that events change.
func read[T any](s *Session, get func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return get()
}

// await waits until ready, which runs under mu, holds. It returns false at the
// deadline; a zero deadline is none.
func (s *Session) await(ctx context.Context, deadline time.Time, ready func() bool) (bool, error) {
	var expired <-chan time.Time
	if !deadline.IsZero() {
		expired = time.After(time.Until(deadline))
	}
	for {
		s.mu.Lock()
		done, changed := ready(), s.changed
		s.mu.Unlock()
		if done {
			return true, nil
		}
		select {
		case <-changed:
		case <-expired:
			return false, nil
		case <-s.browser.conn.Lost():
			return false, devtools.ErrLost
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}

// interruptibly runs work on the page. A page answers nothing while it shows a dialog
// or after it has crashed, so either ends work's context, with errDialog or
// errCrashed as the cause.
func (s *Session) interruptibly(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.update(func() {
		s.interrupt = cancel
		if s.broken != nil {
			cancel(s.broken)
		}
	})
	defer s.update(func() { s.interrupt = nil })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err := work(ctx)
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errDialog) {
		// The page may hang, or be in the middle of an action.
		s.update(func() { s.reuse.ruledOut = true })
	}
	return err
}

// never is the deadline of a wait that only its context ends.
var never time.Time
