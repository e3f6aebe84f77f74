package environments

import (
	"context"
	"math"
	"net/url"
	"sync"

	"golang.org/x/sync/semaphore"
)

// turns holds a semaphore for each URL site that this process has used.
var turns sync.Map

const wholeSite = math.MaxInt32

// takeTurn waits for the site, in order of arrival. Parallel trials share it with
// each other, and any other trial has it alone.
func takeTurn(ctx context.Context, site *url.URL, parallel bool) (release func(), err error) {
	key := originOf(site)
	if isLoopback(site.Hostname()) && site.Port() != "" {
		key = site.Port() // localhost and 127.0.0.1 are one app
	}
	found, _ := turns.LoadOrStore(key, semaphore.NewWeighted(wholeSite))
	turn, _ := found.(*semaphore.Weighted)
	share := int64(wholeSite)
	if parallel {
		share = 1
	}
	if err := turn.Acquire(ctx, share); err != nil {
		return nil, err
	}
	return func() { turn.Release(share) }, nil
}
