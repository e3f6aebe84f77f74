// Package modelcalls is the path of a trial's calls to a model, from the gateway and
// from forge's own agents alike. It records and measures each call, and lets the
// replies of the trial's twin answer in the provider's place.
package modelcalls

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/forge/forge/trial"
)

// Reuse is asked before each call goes to the provider, perhaps concurrently. The call has
// all that is known of a request, its Seq and Step too, and ctx has the values of the
// agent's context. If ok, the agent gets the Status, ReplyHeaders and Reply of earlier.
type Reuse func(ctx context.Context, call trial.ModelCall) (earlier trial.ModelCall, ok bool)

// Log holds the calls of one trial. Its methods are safe for concurrent use.
type Log struct {
	// Began is when the trial began, and Step returns its latest action.
	Began time.Time
	Step  func() int
	Reuse Reuse

	spool spool
	mu    sync.Mutex
	begun int
	calls []trial.ModelCall
	blame Blame
}

// Blame is what the gateway found to have broken a trial off.
type Blame struct {
	// Budget says which of the agent's own limits stopped it.
	Budget string
	// Limit is a limit of the run that stopped it.
	Limit *trial.LabError
	// Provider is a failure of the provider that the agent did not get over.
	Provider *trial.LabError
}

type logKey struct{}

// With returns a context whose calls through a [Transport] go into the log.
func With(ctx context.Context, l *Log) context.Context { return context.WithValue(ctx, logKey{}, l) }

// From returns the context's log, or nil.
func From(ctx context.Context) *Log {
	l, _ := ctx.Value(logKey{}).(*Log)
	return l
}

// Calls returns those that have ended, by Seq. Their bodies can be read until Close.
func (l *Log) Calls() []trial.ModelCall {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(slices.Values(l.calls), func(a, b trial.ModelCall) int { return a.Seq - b.Seq })
}

// SetBlame notes what broke the trial off.
func (l *Log) SetBlame(b Blame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.blame = b
}

// Blame returns what [Log.SetBlame] noted.
func (l *Log) Blame() Blame {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.blame
}

// Close gives up the bodies.
func (l *Log) Close() { l.spool.close() }

func (l *Log) begin(call *trial.ModelCall) {
	if l.Step != nil {
		call.Step, call.StartMS = l.Step(), time.Since(l.Began).Milliseconds()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.begun++
	call.Seq = l.begun
}

func (l *Log) add(call trial.ModelCall) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, call)
}
