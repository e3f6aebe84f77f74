package executor

import (
	"context"
	"slices"
	"time"

	"github.com/forge/forge/agent"
)

// aimAtFocus aims at what has the focus, unless the agent saw it in another field. Then
// that field is the target, and is found without the focus.
func (s *Session) aimAtFocus(ctx context.Context, how inputMethod) (*aim, error) {
	found, err := s.aimAt(ctx, "", nil, how)
	if err != nil {
		return nil, err
	}
	page := s.history.latest.Elements
	i := slices.IndexFunc(page, func(e agent.Element) bool { return e.Focused && e.Editable })
	if i < 0 || found.Seen != nil && (found.Seen.Ref == page[i].Ref || found.Seen.Ref == s.held.clicked) {
		if found.Now != nil {
			found.Now.Focused = true // the focus may be on a part of it
		}
		return found, nil
	}
	if found.world != nil {
		ask[any](found.world, "disarm")
	}
	how.By, how.Announce = "focus", false
	return s.locate(ctx, s.history.seen[page[i].Ref], how, nil)
}

// timersLeft says in how many milliseconds the timers are due that a tab has set since
// some time, for at most slowest. It is negative if there are none.
func (s *Session) timersLeft(t *tab, since time.Time, slowest time.Duration) (ms int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ms = -1
	for _, w := range s.pending.worlds {
		for _, timer := range w.timers {
			pagesOwn := s.pending.begun && timer.background
			if w.tab == t && !timer.set.Before(since) && timer.delay <= slowest && !timer.interval && !pagesOwn {
				ms = max(ms, time.Until(timer.set.Add(timer.delay)).Milliseconds()+1, 0)
			}
		}
	}
	return ms
}
