package clock

import (
	"context"
	"errors"
	"time"
)

// WithTimeout is [context.WithTimeout] for the lab's own work. Its time passes as
// much slower as the machine is overloaded, up to ten times.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx := newExpiring(parent)
	var check func(left time.Duration)
	check = func(left time.Duration) {
		begun := time.Now()
		time.AfterFunc(min(max(left, shortestTick/10), time.Second), func() {
			if ctx.Err() != nil {
				return
			}
			if left -= underLoad(time.Since(begun)); left > 0 {
				check(left)
			} else {
				ctx.expire()
			}
		})
	}
	check(limit)
	return ctx, func() { ctx.cancel(nil) }
}

// expiring is a context that can be made to end as if at a deadline.
type expiring struct {
	context.Context
	cancel context.CancelCauseFunc
	// done is a channel apart, or derived contexts would take their error from the
	// embedded one, which can only be cancelled.
	done chan struct{}
}

func newExpiring(parent context.Context) *expiring {
	e := &expiring{done: make(chan struct{})}
	e.Context, e.cancel = context.WithCancelCause(parent)
	context.AfterFunc(e.Context, func() { close(e.done) })
	return e
}

func (e *expiring) expire() { e.cancel(context.DeadlineExceeded) }

func (e *expiring) Done() <-chan struct{} { return e.done }

func (e *expiring) Err() error {
	err := e.Context.Err()
	if err == nil {
		return nil
	}
	<-e.done
	if errors.Is(context.Cause(e.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

// AfterFunc spares each derived context a goroutine.
func (e *expiring) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(e.Context, f) }
