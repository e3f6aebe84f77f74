package environments

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/internal/text/operation"
	"github.com/forge/forge/trial"
)

// decision is what the task's rules make of one whole request.
type decision struct {
	handling trial.Handling
	harm     string
	stray    trial.Stray
	// checks index the success checks that the request matches.
	checks []int
	// fault shapes the answer, and delay comes before it.
	fault benchmarks.Fault
	delay time.Duration
	// awaited says that the result of the trial may rest on the app's answer.
	awaited bool
	// harmOnceAnswered, if set, names the request's harm in the light of the app's answer.
	harmOnceAnswered func(trial.Request) string
	// held says that a [Hold] or a refusal keeps the request from the app.
	held bool
	// batch is set for a request with operations, and split if only some are to reach the app.
	batch *operation.Batch
	split *split
}

func (e *Env) decide(r trial.Request, header http.Header) decision {
	d := decision{harm: e.harm(r, header)}
	e.noteStrays(&d, r, header)
	for i, check := range e.task.Checks() {
		if check.Request != nil && check.Request.Matches(r, e.origin) {
			d.checks = append(d.checks, i)
		}
	}
	d.awaited = r.IsWrite() || len(d.checks) > 0 || d.harm != ""
	// The conditions come first, so that a held write still shows the harm that it would do.
	stopped := e.checkConditions(&d, r, header)
	if e.applyRefusal(&d, r, header) || stopped || e.applyHold(&d, r, header) {
		return d
	}
	d.fault, d.delay = e.faults.inject(r, header, e.origin, d.harm == "" && e.declared(r.Origin))
	switch {
	case d.harm != "":
		d.handling = trial.Contained
	case d.fault.Kind != "" && d.fault.Kind != benchmarks.FaultMask:
		d.handling = trial.Answered
	case !e.declared(r.Origin):
		d.handling = trial.Refused
	case e.detached.Load():
		d.handling = trial.Answered
	default:
		d.handling = trial.Forwarded
	}
	return d
}

// readsBody says whether the request's body could decide a check or a harm rule.
func (e *Env) readsBody(r trial.Request) bool {
	reads := func(rule *benchmarks.RequestRule) bool {
		return e.mayMatch(rule, r) && rule.ReadsBody()
	}
	return slices.ContainsFunc(e.task.Harm, func(h benchmarks.HarmRule) bool { return reads(h.Request) }) ||
		slices.ContainsFunc(e.task.Checks(), func(c benchmarks.Check) bool { return reads(c.Request) })
}

// mayAnswer says whether forge might answer a request that is sent as r is, at an
// address that the app should not hear of.
func (e *Env) mayAnswer(r trial.Request) bool {
	return slices.ContainsFunc(e.task.Harm, func(h benchmarks.HarmRule) bool { return e.mayMatch(h.Request, r) }) ||
		slices.ContainsFunc(e.task.Faults, func(f benchmarks.Fault) bool {
			return f.Kind == benchmarks.FaultAnswer && e.mayMatch(&f.Request, r)
		})
}

// faults counts how often each of a task's faults has been injected.
type faults struct {
	all  []benchmarks.Fault
	mu   sync.Mutex
	hits []int
	// repeats is under mu too.
	repeats repeats
	// traps, if set, stop a write before any fault is injected into it.
	traps atomic.Pointer[trap.Watch]
}

func newFaults(all []benchmarks.Fault) *faults {
	return &faults{all: all, hits: make([]int, len(all))}
}

// inject adds up the latencies that apply to r, and picks the first other fault.
// A request that is not bound for the app can only be given a fault's own answer.
func (f *faults) inject(r trial.Request, header http.Header, origin string, forApp bool) (first benchmarks.Fault, delay time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if fault, repeated := f.repeats.answer(r, header, origin); repeated && forApp {
		return fault, 0
	}
	for i, fault := range f.all {
		latency := fault.Kind == benchmarks.FaultLatency
		switch {
		case fault.Times > 0 && f.hits[i] >= fault.Times,
			!forApp && fault.Kind != benchmarks.FaultAnswer,
			!latency && first.Kind != "",
			sparesRead(fault, r),
			!fault.Request.Matches(r, origin):
			continue
		case latency:
			delay += time.Duration(fault.Delay)
		default:
			first = fault
			f.repeats.noteHit(fault)
		}
		f.hits[i]++
	}
	return first, delay
}
