package environments

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/forge/forge/internal/text/match"
)

// turns holds a semaphore for each name that this process has waited for.
var turns sync.Map

const wholeSite = math.MaxInt32

// turn is the right to use a site, or whatever else trials must share.
type turn struct {
	ticket  *ticket
	release func()
}

// turnName is the same for all addresses of one app.
func turnName(site *url.URL) string {
	if match.Loopback(site.Hostname()) && site.Port() != "" {
		return site.Port() // localhost and 127.0.0.1 are one app
	}
	return originOf(site)
}

// takeTurn waits for every copy of a URL site at once, takes the first that is free,
// and moves the task there.
func (e *Env) takeTurn(ctx context.Context) error {
	var names []string
	for _, address := range e.task.Site.Addresses() {
		site, err := parseAddress(address)
		if err != nil {
			return fmt.Errorf("site.url: %w", err)
		}
		names = append(names, turnName(site))
	}
	ctx, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	var (
		waiting sync.WaitGroup
		mu      sync.Mutex
		taken   *turn
		failure error
	)
	for n, name := range names {
		waiting.Go(func() {
			own, err := awaitTurn(ctx, name, e.task.Site.Parallel)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err != nil:
				failure = cmp.Or(failure, err)
			case taken != nil:
				own.release()
			default:
				taken, e.copy = own, n
			}
			stopWaiting()
		})
	}
	waiting.Wait()
	if taken == nil {
		return fmt.Errorf("wait for a turn at the site, in %s: %w", queueDir, failure)
	}
	e.onClose(taken.release)
	e.ledger.pending.onWriting = taken.ticket.markWriting
	e.task = e.task.OnCopy(e.copy)
	return nil
}

// Copy says which of its addresses a URL site is used at, for [benchmarks.Task.OnCopy].
func (e *Env) Copy() int { return e.copy }

// awaitTurn waits, in order of arrival, among the trials of every forge process on this
// machine. Parallel trials share a turn with each other, and any other has it alone.
func awaitTurn(ctx context.Context, name string, parallel bool) (*turn, error) {
	// This process's trials line up here first, so that another process waits for
	// one of them and not for all.
	found, _ := turns.LoadOrStore(name, semaphore.NewWeighted(wholeSite))
	line, _ := found.(*semaphore.Weighted)
	share := int64(wholeSite)
	if parallel {
		share = 1
	}
	if err := line.Acquire(ctx, share); err != nil {
		return nil, err
	}
	own, ahead, err := joinQueue(ctx, name, parallel)
	if err != nil {
		line.Release(share)
		return nil, err
	}
	release := sync.OnceFunc(func() {
		own.giveUp()
		line.Release(share)
	})
	for _, path := range ahead {
		if err := awaitTicket(ctx, path); err != nil {
			release()
			return nil, err
		}
	}
	return &turn{own, release}, nil
}
