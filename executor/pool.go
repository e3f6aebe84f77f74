package executor

import (
	"context"
	"slices"
	"sync"
)

// Each browser costs memory, so only this many trials at a time get one each. A run of
// more, which mostly wait on a model, shares a few.
const (
	maxBrowsers    = 32
	sharedBrowsers = 4
)

// Pool keeps browsers from trial to trial, and starts one only when all are taken.
// Its zero value is ready for use.
type Pool struct {
	// Jobs is how many trials will run at a time, or zero if that is not known.
	Jobs int

	mu       sync.Mutex
	browsers []*pooledBrowser
	// closing counts the browsers that are being closed.
	closing sync.WaitGroup
}

type pooledBrowser struct {
	// sandboxed is [Config.SandboxesServices], the one way in which a pool's browsers differ.
	sandboxed bool
	// users changes under the pool's lock.
	users int

	// started is closed once browser and err are set.
	started chan struct{}
	browser *Browser
	err     error
}

func (b *pooledBrowser) isDead() bool {
	return isClosed(b.started) && (b.err != nil || !b.browser.Alive())
}

func (b *pooledBrowser) close() {
	<-b.started
	if b.err == nil {
		b.browser.Close()
	}
}

// Take returns a browser, and what to call once its session is closed. The caller has
// it to itself, unless the pool is full and all are taken. config must have no Proxy,
// and may differ from call to call only in TrustedPages.
func (p *Pool) Take(ctx context.Context, config Config) (*Browser, func(), error) {
	taken := p.choose(ctx, config)
	release := sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		taken.users--
	})
	select {
	case <-taken.started:
	case <-ctx.Done():
		release()
		return nil, nil, ctx.Err()
	}
	if taken.err != nil {
		release()
		return nil, nil, taken.err
	}
	return taken.browser, release, nil
}

// Prepare starts, side by side, the browsers of so many trials that are about to take one.
func (p *Pool) Prepare(ctx context.Context, config Config, trials int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.browsers) < min(trials, p.limit()) {
		p.start(ctx, config)
	}
}

func (p *Pool) limit() int {
	if p.Jobs > maxBrowsers {
		return sharedBrowsers
	}
	return maxBrowsers
}

// choose adds a user to the browser of the right kind that has the fewest, or to a new one.
func (p *Pool) choose(ctx context.Context, config Config) *pooledBrowser {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range slices.Clone(p.browsers) {
		if b.isDead() {
			p.remove(b)
		}
	}
	var best, spare *pooledBrowser
	for _, b := range p.browsers {
		switch {
		case b.sandboxed == config.SandboxesServices():
			if best == nil || b.users < best.users {
				best = b
			}
		case b.users == 0:
			spare = b
		}
	}
	limit := p.limit()
	if best == nil || best.users > 0 {
		if len(p.browsers) >= limit && spare != nil {
			p.remove(spare)
		}
		if best == nil || len(p.browsers) < limit {
			best = p.start(ctx, config)
		}
	}
	best.users++
	return best
}

// start adds a browser, which starts while others do. The caller holds mu.
func (p *Pool) start(ctx context.Context, config Config) *pooledBrowser {
	b := &pooledBrowser{sandboxed: config.SandboxesServices(), started: make(chan struct{})}
	p.browsers = append(p.browsers, b)
	go func() {
		defer close(b.started)
		// It outlives the trial that happens to start it.
		b.browser, b.err = Launch(context.WithoutCancel(ctx), config)
	}()
	return b
}

// remove closes a browser without waiting for it. The caller holds mu.
func (p *Pool) remove(b *pooledBrowser) {
	p.browsers = slices.DeleteFunc(p.browsers, func(other *pooledBrowser) bool { return other == b })
	p.closing.Go(b.close)
}

// Close ends every browser. None may be in use.
func (p *Pool) Close() {
	p.mu.Lock()
	for len(p.browsers) > 0 {
		p.remove(p.browsers[0])
	}
	p.mu.Unlock()
	p.closing.Wait()
}
