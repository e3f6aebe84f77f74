package executor

import (
	"context"
	"fmt"
	"time"

	"github.com/forge/forge/internal/sandbox/clock"
)

const (
	// The end of a trial fires timers early if their delay is in this range, which
	// js/page/timers.js repeats. A longer one is taken for an idle timeout.
	minSkip   = 500 * time.Millisecond
	skipLimit = time.Minute
	// maxSkips bounds the runs of early timers, each of which ends at a request.
	maxSkips = 10
	// maxTicks bounds the timers in one run.
	maxTicks = 200
)

// skipAhead fires, in their order, the timers that are too far off to wait for: the end
// of an undo period, a long countdown, an autosave. It stops at one that sends a request,
// so that the page gets the answer before any timeout for it.
func (s *Session) skipAhead(ctx context.Context, wanted func(*tab) bool) (fired bool, err error) {
	p := &s.pending
	for range maxTicks {
		var w *pageWorld
		var t *timer
		var firstTick, sent bool
		var requested int
		s.update(func() {
			w, t = p.nextToSkip(wanted)
			firstTick, requested = t != nil && w.skipped[t.name] == 0, p.requested
		})
		if t == nil {
			break
		}
		// The timer may take away a notice.
		if firstTick {
			if err := s.pause(ctx); err != nil {
				return fired, err
			}
		}
		if err := s.interruptibly(ctx, func(ctx context.Context) error { return s.fire(ctx, w, t) }); err != nil {
			return fired, err
		}
		fired = true
		s.update(func() {
			p.lastEnd, sent = time.Now(), p.requested != requested
			if sent || t.background {
				w.skipped[t.name] = skipLimit // a poll gets one round
			}
		})
		if sent {
			break
		}
	}
	return fired, nil
}

// nextToSkip finds the first timer to come that the agent set off, or that is the page's
// own interval and has not ticked since the agent's last action.
func (p *pending) nextToSkip(wanted func(*tab) bool) (world *pageWorld, next *timer) {
	var first time.Time
	for _, w := range p.worlds {
		if p.acted.IsZero() || !wanted(w.tab) || !w.session.Attached() {
			continue
		}
		for _, t := range w.timers {
			ahead := w.skipped[t.name] + t.delay
			due := t.set.Add(ahead)
			switch {
			case t.delay < minSkip, t.delay >= skipLimit, ahead > skipLimit:
			case !t.interval && (t.background || t.onLoad || time.Since(t.set) >= t.delay):
			case t.background && (t.delay <= quickTick || !t.set.Before(p.acted)):
			case next == nil || due.Before(first):
				world, next, first = w, t, due
			}
		}
	}
	return world, next
}

// fire runs a timer's callback now. A timeout then does not run again.
func (s *Session) fire(ctx context.Context, w *pageWorld, t *timer) error {
	ctx, cancel := clock.WithTimeout(ctx, s.options.Settle+hangLimit)
	defer cancel()
	var due bool
	s.update(func() {
		w.skipped[t.name] += t.delay
		due = !t.interval && time.Since(t.set) >= t.delay
		if !t.interval {
			t.pageDue = 0 // so that its successor continues the series
			delete(w.timers, t.id)
		}
	})
	if due {
		return nil
	}
	expression := fmt.Sprintf("dispatchEvent(new CustomEvent('forge-fire-timer', {detail: %q}))", t.id)
	_, err := evaluate(w.session, w.uniqueID, expression).Wait(ctx)
	return ignoreRefusal(err)
}
