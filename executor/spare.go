package executor

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A spare that has not opened a session in this time is taken to hang, and a new browser is started.
const spareTimeout = 5 * time.Second

// Spares gives each session for CDP clients a browser that no other session has had, and
// starts such browsers ahead. The zero value is ready for use, and it is safe for concurrent use.
type Spares struct {
	mu      sync.Mutex
	waiting []*spare
	inUse   int
	// closing counts the browsers that are being ended.
	closing sync.WaitGroup
}

// spare is a browser with a blank tab. It must be told its proxy as it starts, so it gets
// a relay, which refuses everything until a session has the browser.
type spare struct {
	// sandboxed is its [Config.SandboxesServices].
	sandboxed bool
	cancel    context.CancelFunc
	// started is closed once the fields below are set.
	started chan struct{}
	relay   *relay
	browser *Browser
	err     error
}

func startSpare(config Config) *spare {
	ctx, cancel := context.WithCancel(context.Background())
	s := &spare{sandboxed: config.SandboxesServices(), cancel: cancel, started: make(chan struct{})}
	go func() {
		defer close(s.started)
		s.err = labError(ctx, s.start(ctx, config))
	}()
	return s
}

func (s *spare) start(ctx context.Context, config Config) (err error) {
	if s.relay, err = newRelay(); err != nil {
		return err
	}
	config.Proxy = s.relay.url()
	if s.browser, err = Launch(ctx, config); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	return s.browser.openBlankTab(ctx)
}

func (s *spare) await(ctx context.Context) error {
	select {
	case <-s.started:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *spare) open(ctx context.Context, options Options, limit time.Duration) (*Session, error) {
	if err := s.await(ctx); err != nil {
		return nil, err
	}
	s.relay.point(options.Proxy)
	options.Proxy = s.relay.url()
	opening, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	session, err := s.browser.Open(opening, options)
	return session, labError(ctx, err)
}

// discard cuts a browser off from its proxy at once, and ends it in the background.
func (p *Spares) discard(s *spare) {
	s.cancel()
	<-s.started
	if s.relay == nil {
		return
	}
	s.relay.point("")
	p.closing.Go(func() {
		// The port is kept for as long as the browser lives, or another trial's proxy could get it.
		defer s.relay.close()
		if s.browser != nil {
			s.browser.Close()
		}
	})
}

// Check starts a spare, and reports whether that worked.
func (p *Spares) Check(ctx context.Context, config Config) error {
	s := startSpare(config)
	if err := s.await(ctx); err != nil {
		p.discard(s)
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, s)
	return nil
}

// Prepare starts a spare in the background, unless enough are waiting. sessions is the
// number of those that are open or yet to come.
func (p *Spares) Prepare(config Config, sessions int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var alike int
	for _, s := range p.waiting {
		if s.sandboxed == config.SandboxesServices() {
			alike++
		}
	}
	// The cores bound how fast browsers are used up, and each that waits takes memory.
	if alike < min(sessions-p.inUse, max(2, runtime.GOMAXPROCS(0)/2)) {
		p.waiting = append(p.waiting, startSpare(config))
	}
}

// take returns the oldest spare with the sandboxes of config, or else a new one.
func (p *Spares) take(config Config) *spare {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inUse++
	i := slices.IndexFunc(p.waiting, func(s *spare) bool { return s.sandboxed == config.SandboxesServices() })
	if i < 0 {
		return startSpare(config)
	}
	s := p.waiting[i]
	p.waiting = slices.Delete(p.waiting, i, i+1)
	return s
}

// Open starts a session in the default context of a browser of its own, which is a spare if
// one works. release ends the browser, and must be called once, after the session is closed.
func (p *Spares) Open(ctx context.Context, config Config, options Options) (_ *Session, release func(), _ error) {
	s := p.take(config)
	release = func() {
		p.discard(s)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.inUse--
	}
	session, err := s.open(ctx, options, spareTimeout)
	if err != nil && ctx.Err() == nil {
		p.discard(s)
		s = startSpare(config)
		session, err = s.open(ctx, options, launchTimeout)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return session, release, nil
}

// Close ends the spares, and waits until every browser is gone. No session may be open.
func (p *Spares) Close() {
	p.mu.Lock()
	waiting := p.waiting
	p.waiting = nil
	p.mu.Unlock()
	for _, s := range waiting {
		p.discard(s)
	}
	p.closing.Wait()
}

// BrowserVersion is the [Browser.Version] of the session's browser.
func (s *Session) BrowserVersion() string { return s.browser.Version() }
