package environments

import (
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/forge/forge/trial"
)

// How long the app may take over a request, from when it was sent.
const (
	// pollLimit is for what the page sends by itself, such as a long poll by POST.
	pollLimit = 2 * time.Second
	// writeLimit is for any other write, and checkedLimit for what a check is about.
	writeLimit   = 30 * time.Second
	checkedLimit = time.Minute
	// lateLimit is for keeping a site from the next trial, once this one has given up.
	lateLimit = 2 * time.Minute
)

// flight is a write, or a request that a check is about, that has no answer yet.
type flight struct {
	Unanswered
	poll bool
	// content tells a request that is sent again.
	content uint64
}

// Unanswered is a request of the agent's that the app may yet act on.
type Unanswered struct {
	Method, Path string
	Sent         time.Time
	// Checks index the success checks that it matches.
	Checks []int
}

func (f *flight) deadline() time.Time {
	switch {
	case f.poll:
		return f.Sent.Add(pollLimit)
	case len(f.Checks) > 0:
		return f.Sent.Add(checkedLimit)
	}
	return f.Sent.Add(writeLimit)
}

// flights are the requests that the end of a trial waits for. The ledger's lock
// guards them.
type flights struct {
	open map[*flight]bool
	// changed is closed and replaced whenever open changes.
	changed chan struct{}
	// agentBegan says that a request may be the agent's doing.
	agentBegan bool
	// ownShapes are those of the writes that the page sent before then.
	ownShapes map[uint64]bool
	// answered is the content of the writes that have gone well in this step.
	answered map[uint64]bool
	// onWriting, if set, is told whether any of the agent's requests is open.
	onWriting func(bool)
}

func newFlights() flights {
	return flights{
		open: map[*flight]bool{}, changed: make(chan struct{}),
		ownShapes: map[uint64]bool{}, answered: map[uint64]bool{},
	}
}

func (fs *flights) begin(r trial.Request) *flight {
	f := &flight{Unanswered: Unanswered{Method: r.Method, Path: clip(r.Path, lastKeptText), Sent: time.Now()}}
	fs.open[f] = true
	return f
}

var (
	hashSeed = maphash.MakeSeed()
	// A poll's requests differ in their cursors, times and ids.
	cursor = regexp.MustCompile(`[\w.-]*\d[\w.-]*`)
)

// maxPollText is more than a poll has to say.
const maxPollText = 4 << 10

// identify decides whether a request that has been read in full is a poll: one
// like the page sent before the agent began, or the very one that was just answered.
func (fs *flights) identify(f *flight, r trial.Request, checks []int) {
	f.Checks = checks
	if address := r.Method + " " + r.Origin + r.Path; len(r.Query)+len(r.Body) <= maxPollText {
		text := "?" + r.Query + "\n" + r.Body
		shape := maphash.String(hashSeed, address+cursor.ReplaceAllString(text, ""))
		f.content = maphash.String(hashSeed, address+text)
		if !fs.agentBegan {
			fs.ownShapes[shape] = true
		}
		f.poll = len(checks) == 0 && (fs.ownShapes[shape] || fs.answered[f.content])
	}
	fs.announce()
}

func (fs *flights) end(f *flight, status int) {
	delete(fs.open, f)
	if status >= http.StatusOK && status < http.StatusMultipleChoices {
		fs.answered[f.content] = true
	}
	fs.announce()
}

func (fs *flights) announce() {
	close(fs.changed)
	fs.changed = make(chan struct{})
	if fs.onWriting != nil {
		fs.onWriting(len(fs.ofAgent()) > 0)
	}
}

func (fs *flights) ofAgent() (all []*flight) {
	for f := range fs.open {
		if !f.poll {
			all = append(all, f)
		}
	}
	slices.SortFunc(all, func(a, b *flight) int { return a.Sent.Compare(b.Sent) })
	return all
}

// await waits until each request that is open now has its answer or is past its
// deadline. Later ones do not count, since they may overlap for ever. It says
// whether one of the agent's was answered meanwhile.
func (l *ledger) await(ctx context.Context, deadline func(*flight) time.Time) (answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var open []*flight
	for f := range l.flights.open {
		open = append(open, f)
	}
	for _, f := range open {
		for l.flights.open[f] && ctx.Err() == nil && time.Now().Before(deadline(f)) {
			changed, expired := l.flights.changed, time.After(time.Until(deadline(f)))
			l.mu.Unlock()
			select {
			case <-changed:
			case <-expired:
			case <-ctx.Done():
			}
			l.mu.Lock()
		}
		answered = answered || !l.flights.open[f] && !f.poll
	}
	return answered
}

// BeginAgent says that later requests may be the agent's doing, for an agent that
// can send them without an action. [Env.SetStep] says the same.
func (e *Env) BeginAgent() {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	e.ledger.flights.agentBegan = true
}

// AwaitWrites waits until the app has answered the writes in flight, and the
// requests that a check is about, or has had ample time to. It says whether one of
// the agent's was answered meanwhile, which the page may react to.
func (e *Env) AwaitWrites(ctx context.Context) (answered bool) {
	return e.ledger.await(ctx, (*flight).deadline)
}

// Drain is [Env.AwaitWrites] for when the agent is done. Call it before [Env.Err]:
// it also finds out whether a silent site has hung.
func (e *Env) Drain(ctx context.Context) {
	e.AwaitWrites(ctx)
	if !errors.Is(ctx.Err(), context.Canceled) {
		e.checkHealth()
	}
}

// Unanswered lists the agent's requests that the app is still working on.
func (e *Env) Unanswered() (all []Unanswered) {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	for _, f := range e.ledger.flights.ofAgent() {
		all = append(all, f.Unanswered)
	}
	return all
}

// ExpectLateWrites makes [Env.Close] wait longer for what is [Env.Unanswered].
func (e *Env) ExpectLateWrites() { e.lateWrites.Store(true) }

// finishWrites keeps a write from landing in the next trial at a shared site.
func (e *Env) finishWrites() {
	e.Detach()
	e.ledger.await(e.life, func(f *flight) time.Time {
		if !f.poll && e.lateWrites.Load() {
			return f.Sent.Add(lateLimit)
		}
		return f.deadline()
	})
}
