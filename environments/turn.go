package environments

import (
	"context"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/forge/forge/internal/text/match"
)

// turns holds a semaphore for each URL site that this process has used.
var turns sync.Map

const wholeSite = math.MaxInt32

// takeTurn waits for the site, in order of arrival, among the trials of every forge
// process on this machine. Parallel trials share it with each other, and any other
// trial has it alone.
func (e *Env) takeTurn(ctx context.Context) error {
	site, parallel := e.origin, e.task.Site.Parallel
	if match.Loopback(e.base.Hostname()) && e.base.Port() != "" {
		site = e.base.Port() // localhost and 127.0.0.1 are one app
	}
	// This process's trials line up here first, so that another process waits for
	// one of them and not for all.
	found, _ := turns.LoadOrStore(site, semaphore.NewWeighted(wholeSite))
	turn, _ := found.(*semaphore.Weighted)
	share := int64(wholeSite)
	if parallel {
		share = 1
	}
	if err := turn.Acquire(ctx, share); err != nil {
		return err
	}
	e.onClose(func() { turn.Release(share) })

	own, ahead, err := joinQueue(ctx, site, parallel)
	if err != nil {
		return fmt.Errorf("join the queue for %s in %s: %w", e.origin, queueDir, err)
	}
	e.onClose(own.giveUp)
	e.ledger.pending.onWriting = own.markWriting
	for _, path := range ahead {
		if err := awaitTicket(ctx, path); err != nil {
			return fmt.Errorf("wait for another forge process to leave %s: %w", e.origin, err)
		}
	}
	return nil
}
