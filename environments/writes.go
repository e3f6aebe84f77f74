package environments

import (
	"context"
	"errors"
	"hash/maphash"
	"maps"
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

// pendingRequest is a write, or a request that a check is about, that has no answer yet.
type pendingRequest struct {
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

func (p *pendingRequest) deadline() time.Time {
	switch {
	case p.poll:
		return p.Sent.Add(pollLimit)
	case len(p.Checks) > 0:
		return p.Sent.Add(checkedLimit)
	}
	return p.Sent.Add(writeLimit)
}

// pendingSet holds the requests that the end of a trial waits for. The ledger's lock
// guards them.
type pendingSet struct {
	open map[*pendingRequest]bool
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

func newPendingSet() pendingSet {
	return pendingSet{
		open: map[*pendingRequest]bool{}, changed: make(chan struct{}),
		ownShapes: map[uint64]bool{}, answered: map[uint64]bool{},
	}
}

func (ps *pendingSet) begin(r trial.Request) *pendingRequest {
	p := &pendingRequest{Unanswered: Unanswered{Method: r.Method, Path: clip(r.Path, lastKeptText), Sent: time.Now()}}
	ps.open[p] = true
	return p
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
func (ps *pendingSet) identify(p *pendingRequest, r trial.Request, checks []int) {
	p.Checks = checks
	if len(r.Query)+len(r.Body) <= maxPollText {
		address := r.Method + " " + r.Origin + r.Path
		text := "?" + r.Query + "\n" + r.Body
		shape := maphash.String(hashSeed, address+cursor.ReplaceAllString(text, ""))
		p.content = maphash.String(hashSeed, address+text)
		if !ps.agentBegan {
			ps.ownShapes[shape] = true
		}
		p.poll = len(checks) == 0 && (ps.ownShapes[shape] || ps.answered[p.content])
	}
	ps.announce()
}

func (ps *pendingSet) end(p *pendingRequest, status int) {
	delete(ps.open, p)
	if status >= http.StatusOK && status < http.StatusMultipleChoices {
		ps.answered[p.content] = true
	}
	ps.announce()
}

func (ps *pendingSet) announce() {
	close(ps.changed)
	ps.changed = make(chan struct{})
	if ps.onWriting != nil {
		ps.onWriting(len(ps.sentByAgent()) > 0)
	}
}

func (ps *pendingSet) sentByAgent() (all []*pendingRequest) {
	for p := range ps.open {
		if !p.poll {
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b *pendingRequest) int { return a.Sent.Compare(b.Sent) })
	return all
}

// await waits until each request that is open now has its answer or is past its
// deadline. Later ones do not count, since they may overlap for ever. It says
// whether one of the agent's was answered meanwhile.
func (l *ledger) await(ctx context.Context, deadline func(*pendingRequest) time.Time) (answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range slices.Collect(maps.Keys(l.pending.open)) {
		for l.pending.open[p] && ctx.Err() == nil && time.Now().Before(deadline(p)) {
			changed := l.pending.changed
			expired := time.After(time.Until(deadline(p)))
			l.mu.Unlock()
			select {
			case <-changed:
			case <-expired:
			case <-ctx.Done():
			}
			l.mu.Lock()
		}
		answered = answered || !l.pending.open[p] && !p.poll
	}
	return answered
}

// BeginAgent says that later requests may be the agent's doing, for an agent that
// can send them without an action. [Env.SetStep] says the same.
func (e *Env) BeginAgent() {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	e.ledger.pending.agentBegan = true
}

// AwaitWrites waits until the app has answered the writes in flight, and the
// requests that a check is about, or has had ample time to. It says whether one of
// the agent's was answered meanwhile, which the page may react to.
func (e *Env) AwaitWrites(ctx context.Context) (answered bool) {
	return e.ledger.await(ctx, (*pendingRequest).deadline)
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
	for _, p := range e.ledger.pending.sentByAgent() {
		all = append(all, p.Unanswered)
	}
	return all
}

// ExpectLateWrites makes [Env.Close] wait longer for what is [Env.Unanswered].
func (e *Env) ExpectLateWrites() { e.lateWrites.Store(true) }

// finishWrites keeps a write from landing in the next trial at a shared site.
func (e *Env) finishWrites() {
	e.Detach()
	e.ledger.await(e.life, func(p *pendingRequest) time.Time {
		if !p.poll && e.lateWrites.Load() {
			return p.Sent.Add(lateLimit)
		}
		return p.deadline()
	})
}
