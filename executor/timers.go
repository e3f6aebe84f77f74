package executor

import (
	_ "embed"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
)

const timerBinding = "forgeTimers"

//go:embed js/page/timers.js
var timerScript string

const (
	// A timer that is set for later than this is not waited for, but fired early.
	timerHorizon = 5500 * time.Millisecond
	// The page's own timer gets one more tick if it is this quick: it may be an autosave.
	quickTick = 2 * time.Second
)

// pageWorld is where a document's own scripts run.
type pageWorld struct {
	tab      *tab
	session  devtools.Session
	frame    cdp.FrameID
	uniqueID string
	timers   map[string]*timer
	// latest is the newest timer of each series: one callback with one delay.
	latest map[string]*timer
	// skipped is how far each series has been run ahead of its time.
	skipped map[string]time.Duration
	// worker says that it is no document's. One that a loading page began counts as
	// loading until loadedAt.
	worker   bool
	loadedAt time.Time
}

type pageWorldKey struct {
	session devtools.Session
	id      runtime.ExecutionContextID
}

type timer struct {
	series
	id, name string
	set      time.Time
	delay    time.Duration
	interval bool
	// pageDue is by the page's clock, in milliseconds.
	pageDue   int64
	cancelled bool
}

// followTimers takes a Runtime event, and says whether it was about a timer.
func (s *Session) followTimers(t *tab, session devtools.Session, method string, event runtimeEvent) (used bool) {
	s.update(func() {
		worlds := s.pending.worlds
		switch created := event.Context; method {
		case runtime.ExecutionContextCreated.Method:
			if worker := created.Aux.Frame == ""; worker || created.Aux.Default {
				w := &pageWorld{
					tab: t, session: session, frame: created.Aux.Frame, uniqueID: created.UniqueID, worker: worker,
					timers: map[string]*timer{}, latest: map[string]*timer{}, skipped: map[string]time.Duration{},
				}
				if worker && s.pending.acted.Before(s.pending.lastDocument) {
					w.loadedAt = time.Now().Add(time.Second)
				}
				worlds[pageWorldKey{session, created.ID}] = w
			}
		case runtime.ExecutionContextDestroyed.Method, runtime.ExecutionContextsCleared.Method:
			all := method == runtime.ExecutionContextsCleared.Method
			for key, w := range worlds {
				if w.session == session && (all || w.uniqueID == event.Destroyed) {
					delete(worlds, key)
				}
			}
		case runtime.BindingCalled.Method:
			used = event.Name == timerBinding
			if w := worlds[pageWorldKey{session, event.Caller}]; used && w != nil {
				s.pending.noteTimer(w, event.Payload, s.traffic.loading[w.frame] || time.Now().Before(w.loadedAt))
			}
		}
	})
	return used
}

// noteTimer takes a message of js/page/timers.js.
func (p *pending) noteTimer(w *pageWorld, message string, loading bool) {
	words := strings.SplitN(message, " ", 5)
	if len(words) != 5 {
		return
	}
	kind, id, name := words[0], words[1], words[3]+" "+words[4]
	pageNow, _ := strconv.ParseInt(words[2], 10, 64)
	ms, _ := strconv.ParseInt(words[3], 10, 32)
	known := w.timers[id]
	if kind == "clear" && known != nil {
		known.cancelled = pageNow < known.pageDue
		delete(w.timers, id)
		if !known.cancelled && !known.background {
			p.lastEnd = time.Now()
		}
	}
	delay := time.Duration(max(ms, 0)) * time.Millisecond
	if kind == "clear" || known != nil || delay > max(p.horizon, skipLimit) {
		return
	}

	next := &timer{series: p.newSeries(loading), id: id, name: name, set: time.Now(), delay: delay}
	next.interval = kind == "setInterval"
	// Clocks are coarse, so a timer can seem to fire a little early.
	next.pageDue = pageNow + ms - 2
	if last := w.latest[name]; last != nil && !last.cancelled && last.pageDue <= pageNow {
		next.series = p.continued(last.series, last.set.Add(last.delay), next.series)
	} else if last != nil && delay > p.horizon && (last.background || last.onLoad) {
		next.background = true // an idle timeout, which each action puts off
	}
	next.background = next.background || next.interval && loading
	w.forgetFired()
	w.timers[id], w.latest[name] = next, next
}

// forgetFired bounds what a busy page makes the session remember.
func (w *pageWorld) forgetFired() {
	for _, timers := range []map[string]*timer{w.timers, w.latest} {
		if len(timers) == 0 || len(timers)%maxRemembered != 0 {
			continue
		}
		for key, t := range timers {
			if !t.interval && time.Since(t.set) > t.delay+time.Second {
				delete(timers, key)
			}
		}
	}
}

// lastTick returns the last time at which a timer's firing may be the agent's
// doing, or zero if there is none.
func (p *pending) lastTick(t *timer) time.Time {
	due, period := t.set.Add(t.delay), max(t.delay, time.Millisecond)
	switch {
	case t.delay > p.horizon, t.background && (t.delay > quickTick || !t.set.Before(p.acted)):
		return time.Time{}
	case t.interval:
		// The first tick after the latest action, or the end of a countdown.
		ticks := p.acted.Sub(t.set)/period + 1
		if t.delay > quickTick {
			ticks = 1
		}
		if !t.background {
			ticks = max(ticks, p.horizon/period)
		}
		return t.set.Add(ticks * period)
	case t.background || p.follows(t.series, due):
		return due
	}
	return time.Time{}
}
