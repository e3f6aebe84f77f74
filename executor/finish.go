package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/forge/forge/internal/sandbox/clock"
)

const (
	// chainSlack is how much longer than the horizon a chain of timers may be. A poll
	// whose delay varies looks like one.
	chainSlack = 3 * time.Second
	// pendingLimit bounds a chain of slow requests.
	pendingLimit = 90 * time.Second
	// pauseEvery is how often a wait is broken, since a timer may show something briefly.
	pauseEvery = 500 * time.Millisecond
	// A page that does not react within this time, over the time to settle, hangs.
	hangLimit = 3 * time.Second
)

// BeginAgent says that the page is the agent's from now on. What a login or the
// start page has under way is not its doing.
func (s *Session) BeginAgent() { s.update(func() { s.pending.begun = true }) }

// FinishPending waits for the timers and the requests that the agent's actions set off, and
// for what those set off in turn. It costs a quiet page nothing. A page that hangs
// or shows a dialog is left as it is.
func (s *Session) FinishPending(ctx context.Context) error {
	return labError(ctx, s.finishPending(ctx, nil))
}

// AwaitReaction lets the pages react to an answer that came after [Session.FinishPending] gave it up.
func (s *Session) AwaitReaction(ctx context.Context) error {
	s.update(func() { s.pending.lastEnd = time.Now() })
	return s.FinishPending(ctx)
}

// finishPending is for one tab, or with nil for all.
func (s *Session) finishPending(ctx context.Context, only *tab) error {
	wanted := func(t *tab) bool { return (only == nil || t == only) && slices.Contains(s.tabs, t) }
	for range maxSkips {
		// A worker may not yet have taken up a message from its page.
		if err := s.flushWorkers(ctx); err != nil && !isStuck(ctx, err) {
			return err
		}
		if err := s.awaitPending(ctx, wanted); err != nil {
			return err
		}
		fired, err := s.skipAhead(ctx, wanted)
		if isStuck(ctx, err) {
			return nil
		}
		if err != nil || !fired {
			return err
		}
	}
	return s.awaitPending(ctx, wanted)
}

// isStuck reports whether an error says that a page hangs or shows a dialog.
func isStuck(ctx context.Context, err error) bool {
	return errors.Is(err, errDialog) || errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
}

// awaitPending waits for the requests and the quick timers of some tabs.
func (s *Session) awaitPending(ctx context.Context, wanted func(*tab) bool) error {
	p := &s.pending
	begun := time.Now()
	cutoff := func() time.Time { return later(begun, p.lastSlowEnd).Add(p.horizon + chainSlack) }
	lastToEnd := func() time.Time { return p.lastToEnd(wanted, cutoff()) }
	for time.Since(begun) < pendingLimit {
		var until, lastEnd time.Time
		var over bool
		s.update(func() {
			until, lastEnd = lastToEnd(), p.lastEnd
			end := later(until, earlier(lastEnd, cutoff()))
			over = !end.After(p.settled) || !slices.ContainsFunc(s.tabs, wanted)
		})
		if over {
			return nil
		}
		err := s.pause(ctx)
		if err == nil {
			err = s.interruptibly(ctx, func(ctx context.Context) error {
				// The page may show something for a moment after an answer, so each gets a pause.
				changed := func() bool { return !p.lastEnd.Equal(lastEnd) || lastToEnd().Before(until) }
				next := later(time.Now(), earlier(until, time.Now().Add(pauseEvery)))
				if _, err := s.await(ctx, next, changed); err != nil {
					return err
				}
				return s.flush(ctx)
			})
		}
		if isStuck(ctx, err) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func (s *Session) pause(ctx context.Context) error {
	if s.options.BeforeWait == nil {
		return nil
	}
	ctx, cancel := clock.WithTimeout(ctx, s.options.Settle+hangLimit)
	defer cancel()
	return s.options.BeforeWait(ctx)
}

// flush returns once every document has run the timers that are due, so that the
// session has heard of what they began.
func (s *Session) flush(ctx context.Context) error {
	ctx, cancel := clock.WithTimeout(ctx, s.options.Settle+hangLimit)
	defer cancel()
	if err := s.flushWorkers(ctx); err != nil {
		return err
	}
	var answers []answer[any]
	var open bool
	asked := time.Now()
	s.update(func() {
		// Settling would wait for a long poll again.
		clear(s.traffic.requests)
		open = s.active != nil
		for _, t := range s.tabs {
			for _, f := range t.frames {
				if f.world != nil {
					answers = append(answers, ask[any](f.world, "nextChange", 2))
				}
			}
		}
	})
	defer s.update(func() { s.pending.settled = asked })
	if err := waitAll(ctx, answers); err != nil || !open {
		return err
	}
	return s.settle(ctx, nil)
}
