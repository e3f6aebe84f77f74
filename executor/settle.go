package executor

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/match"
)

const (
	defaultWait = 2 * time.Second
	// A wait watches the top document's nodes, and looks this often at what that
	// misses: frames, field values and styles.
	waitRecheck = 250 * time.Millisecond
)

// settle waits until a whole animation frame has passed with none of the
// action's requests, navigations or downloads under way, or until the limit.
// acted is the world that got the input, if any.
func (s *Session) settle(ctx context.Context, acted *world) error {
	deadline := time.Now().Add(s.options.Settle)
	for {
		if err := s.awaitQuiet(ctx, deadline); err != nil {
			return err
		}
		var before int
		s.update(func() {
			before = s.traffic.activity
			s.pending.settled = time.Now()
		})
		_, top, err := s.topWorld(ctx)
		if err != nil {
			return err
		}
		// Even past the limit, the page gets a moment to draw what it has.
		timeout := max(time.Until(deadline), 100*time.Millisecond).Milliseconds()
		frames := []answer[any]{ask[any](top, "settle", timeout)}
		if acted != nil && acted != top {
			frames = append(frames, ask[any](acted, "settle", timeout))
		}
		lost := false
		for i, frame := range frames {
			if _, err := frame.Wait(ctx); devtools.Refused(err) {
				lost = lost || i == 0
			} else if err != nil {
				return err
			}
		}
		still := read(s, func() bool { return s.traffic.activity == before })
		if (still && !lost) || time.Now().After(deadline) {
			return nil
		}
	}
}

func (s *Session) awaitQuiet(ctx context.Context, deadline time.Time) error {
	for time.Now().Before(deadline) {
		var until time.Time
		quiet := func() (quiet bool) {
			quiet, until = s.traffic.quiet()
			return quiet && !slices.ContainsFunc(s.downloads, func(d *download) bool { return d.running })
		}
		if ok, err := s.await(ctx, deadline, quiet); !ok || !until.After(time.Now()) {
			return err
		}
		until = earlier(until, deadline)
		if _, err := s.await(ctx, until, func() bool { return len(s.traffic.requests) == 0 }); err != nil {
			return err
		}
	}
	return nil
}

// wait returns once the action's text shows or, without one, once the page
// differs from the latest observation.
func (s *Session) wait(ctx context.Context, action agent.Action) (Effect, error) {
	limit := defaultWait
	if action.Seconds > 0 {
		limit = time.Duration(action.Seconds * float64(time.Second))
	}
	want := ""
	if action.Text != nil {
		want = match.Fold(*action.Text)
	}
	for deadline := time.Now().Add(limit); ; {
		now, err := s.readTab(ctx)
		if err != nil {
			return Effect{}, err
		}
		if want == "" && !s.history.shows(now) || want != "" && strings.Contains(match.Fold(now.text()), want) {
			return done, nil
		}
		left := time.Until(deadline)
		if left <= 0 && want != "" {
			return failed(agent.TimedOut, "%q did not appear within %s", want, limit), nil
		}
		if left <= 0 {
			return done, nil
		}
		_, err = call[any](ctx, now[0].world, "nextChange", min(left, waitRecheck).Milliseconds())
		if ignoreRefusal(err) != nil {
			return Effect{}, err
		}
	}
}
