package environments

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

// The limits of a ledger. Rules are matched before anything is cut.
const (
	maxKeptBody    = 64 << 10
	maxKeptAddress = 4 << 10
	// Once maxKeptText is used up, an entry keeps lastKeptText of each text.
	maxKeptText  = 4 << 20
	lastKeptText = 200
	// Past maxReads entries, only what may bear on the result is kept. Past
	// maxEntries that is refused, so the app gets no write that the ledger lacks.
	maxReads   = 5_000
	maxEntries = 20_000
)

// ledger is the record of what the browser sent.
type ledger struct {
	mu      sync.Mutex
	entries []trial.Request
	began   time.Time
	step    int
	text    int
	// replyText is how much it keeps of the app's replies.
	replyText int
	harms     map[string]bool
	pending   pendingSet
	// grown, if set, is closed by the next entry.
	grown chan struct{}
}

func newLedger() *ledger {
	return &ledger{harms: map[string]bool{}, pending: newPendingSet()}
}

func (l *ledger) restartClock() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.began = time.Now()
}

func (l *ledger) setStep(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.step = n
	l.pending.agentBegan = true
	clear(l.pending.answered)
}

func (l *ledger) snapshot() []trial.Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

// since returns the entries after the first n, and a channel that the next one closes.
func (l *ledger) since(n int) ([]trial.Request, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grown == nil {
		l.grown = make(chan struct{})
	}
	return slices.Clone(l.entries[n:]), l.grown
}

// entry is one request on its way into and through the ledger. The zero value
// records nothing.
type entry struct {
	ledger  *ledger
	step    int
	startMS int64
	seq     int             // 0 unless it is in the ledger
	pending *pendingRequest // nil unless the end of the trial waits for it
	// replied is set while the body of the app's reply is being read, and closed afterwards.
	replied chan struct{}
	// extraDone is how many calls of done are not yet the last.
	extraDone int
}

// arrive notes a request's step and time before its body is read, which may be slow.
func (l *ledger) arrive(r trial.Request) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &entry{ledger: l, step: l.step, startMS: time.Since(l.began).Milliseconds()}
	if r.IsWrite() {
		e.pending = l.pending.begin(r)
	}
	return e
}

// enter writes the request down. It reports false if the ledger is too full for
// a request that must not go on without an entry.
func (e *entry) enter(r trial.Request, d decision) bool {
	l := e.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if d.awaited && e.pending == nil {
		e.pending = l.pending.begin(r)
	}
	if !d.awaited && e.pending != nil { // its body shows it to be a read
		l.pending.end(e.pending, 0)
		e.pending = nil
	}
	if e.pending != nil {
		l.pending.identify(e.pending, r, d.checks)
	}
	if !d.awaited && len(l.entries) >= maxReads {
		return true
	}
	if len(l.entries) >= maxEntries && (d.harm == "" || l.harms[d.harm]) {
		return d.harm != ""
	}
	l.harms[d.harm] = true

	keep := func(text string, limit int) string {
		if l.text > maxKeptText {
			limit = lastKeptText
		}
		l.text += min(len(text), limit)
		r.Truncated = r.Truncated || len(text) > limit
		return clip(text, limit)
	}
	r.Method, r.Origin = keep(r.Method, lastKeptText), keep(r.Origin, maxKeptAddress)
	r.Path, r.Query = keep(r.Path, maxKeptAddress), keep(r.Query, maxKeptAddress)
	r.ContentType, r.Body = keep(r.ContentType, maxKeptAddress), keep(r.Body, maxKeptBody)
	r.Operations = slices.Clone(r.Operations)
	for i := range r.Operations {
		o := &r.Operations[i]
		o.Name, o.Input = keep(o.Name, lastKeptText), keep(o.Input, maxKeptBody)
		o.OtherNames = slices.Clone(o.OtherNames)
		for j, name := range o.OtherNames {
			o.OtherNames[j] = keep(name, lastKeptText)
		}
	}
	if r.Truncated {
		r.Checks = d.checks
	} else {
		for i := range r.Operations {
			r.Operations[i].Checks = nil
		}
	}
	e.seq = len(l.entries) + 1
	r.Seq, r.Step, r.StartMS = e.seq, e.step, e.startMS
	r.Handling, r.Harm, r.Stray, r.Fault = d.handling, d.harm, d.stray, d.fault.Kind
	if d.delay > 0 {
		r.Fault = cmp.Or(r.Fault, benchmarks.FaultLatency)
	}
	l.entries = append(l.entries, r)
	if l.grown != nil {
		close(l.grown)
		l.grown = nil
	}
	return true
}

func (e *entry) update(change func(*trial.Request)) {
	if e.seq == 0 {
		return
	}
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	change(&e.ledger.entries[e.seq-1])
}

// followsOnlyRedirects says that the browser came here straight from the start page.
func (e *entry) followsOnlyRedirects() bool {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	return e.step == 0 && e.seq > 1 && !slices.ContainsFunc(e.ledger.entries[:e.seq-1], func(r trial.Request) bool {
		return r.AppStatus/100 != 3
	})
}

// awaitReply keeps the request open, past the head of its answer, until release is called.
func (e *entry) awaitReply() (release func()) {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	e.replied = make(chan struct{})
	e.extraDone++
	return sync.OnceFunc(func() {
		close(e.replied)
		e.done()
	})
}

// done says that the request has its answer, or never will.
func (e *entry) done() {
	l := e.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.extraDone > 0 {
		e.extraDone--
		return
	}
	if e.pending == nil {
		return
	}
	status := 0
	if e.seq > 0 {
		status = l.entries[e.seq-1].Status
	}
	l.pending.end(e.pending, status)
}
