package lab

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/runs/evidence"
)

// maxJobs is far above what one machine can hold, and stops a slip of the finger.
const maxJobs = 1024

// Jobs checks how many trials are to be played at a time. Zero means twice the cores.
func Jobs(asked int) (int, error) {
	if asked < 0 || asked > maxJobs {
		return 0, fmt.Errorf("jobs must be from 1 to %d, not %d", maxJobs, asked)
	}
	return cmp.Or(asked, 2*runtime.GOMAXPROCS(0)), nil
}

// Drain is the loop that plays trials side by side. Each of the jobs plays what next
// gives it, until next says no; next must be safe for concurrent use.
//
// The first error, or the end of the context, interrupts what is playing and starts
// nothing more. Drain returns once all has stopped, with nil only if nothing was left out.
func Drain[T any](ctx context.Context, jobs int, next func() (T, bool), play func(context.Context, T) error) error {
	jobs, err := Jobs(jobs)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for range jobs {
		group.Go(func() error {
			for item, ok := next(); ok; item, ok = next() {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := play(ctx, item); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Each is [Drain] for the items of a list, which start in their order.
func Each[T any](ctx context.Context, jobs int, items []T, play func(context.Context, T) error) error {
	var taken, finished atomic.Int64
	ctx = context.WithValue(ctx, unfinishedKey{}, func() int { return len(items) - int(finished.Load()) })
	next := func() (item T, ok bool) {
		if i := int(taken.Add(1)) - 1; i < len(items) {
			return items[i], true
		}
		return item, false
	}
	return Drain(ctx, jobs, next, func(ctx context.Context, item T) error {
		defer finished.Add(1)
		return play(ctx, item)
	})
}

// PlayOrFail is [Lab.Play] for a caller that has no use for a trial that ended in a
// lab error, which is then the error.
func (l *Lab) PlayOrFail(ctx context.Context, t Trial) (evidence.Trial, error) {
	played, err := l.Play(ctx, t)
	if err == nil && played.Result.Error != nil {
		err = played.Result.Error
	}
	return played, err
}
