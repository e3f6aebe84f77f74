package gateway

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/trial"
)

const (
	// longestBackOff is how long an agent may wait after a failure, unless the provider asks
	// for more, and still be taken to wait for the provider.
	longestBackOff = time.Minute
	// shortestHang is the least silence after which an agent that stops waiting is not
	// just impatient.
	shortestHang = 10 * time.Second
)

// attempt is a call that has ended, with what its record leaves out.
type attempt struct {
	trial.ModelCall
	began, ended time.Time
	// silence is how long the provider had sent nothing by the end.
	silence    time.Duration
	retryAfter time.Duration
	// outOfTime says that the trial's time was up by the end.
	outOfTime bool
}

// model is one that a call names, at its provider.
type model struct{ provider, name string }

// outages tells from one trial's calls whether the agent got over its provider's failures.
type outages struct {
	began time.Time

	mu sync.Mutex
	// failed is the latest failure, until a call that began after it is answered.
	failed *attempt
	// unanswered holds each model's latest failure, until that same model answers. Another
	// model's answer may be a weaker fallback's, or serve another purpose altogether.
	unanswered map[model]*attempt
	// lost is how long the failures since the last answer took, with the waits between them.
	lost time.Duration
	// waiting is when the agent was last seen to be waiting for that to end.
	waiting time.Time
	// slowest is the longest that an answer took, and answered holds the providers that gave one.
	slowest  time.Duration
	answered map[string]bool
	// missing is a provider that was called, and is not set up.
	missing *vendor
}

// add takes note of a call. If it ends an outage, add returns the time that the agent lost to that.
func (o *outages) add(a attempt) (lost time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	failed := o.failed
	if failed != nil && a.began.After(o.waiting) {
		o.lost += min(a.began.Sub(o.waiting), failed.backOff())
		o.waiting = a.began
	}
	switch {
	case o.isProvidersFault(a):
		if failed == nil {
			o.waiting = a.began
		}
		o.lost += max(0, a.ended.Sub(o.waiting))
		o.failed, o.waiting = &a, a.ended
	case a.Outcome == trial.CallAbandoned:
		if a.outOfTime {
			o.waiting = a.ended
		}
	case failed != nil && a.began.After(failed.ended) && (!a.API.Free() || failed.API.Free()):
		lost, o.lost, o.failed = o.lost, 0, nil
	}
	o.addByModel(a)
	if a.Outcome == trial.CallAnswered && !a.API.Free() {
		o.slowest, o.answered[a.Provider] = max(o.slowest, a.ended.Sub(a.began)), true
	}
	return lost
}

func (o *outages) addByModel(a attempt) {
	called := model{a.Provider, a.Model}
	switch failed := o.unanswered[called]; {
	case a.API.Free():
	case o.isProvidersFault(a):
		o.unanswered[called] = &a
	case failed != nil && a.Outcome != trial.CallAbandoned && a.began.After(failed.ended):
		delete(o.unanswered, called)
	}
}

// lastFailure returns the latest that could explain why an agent stopped at this time, or nil.
func (o *outages) lastFailure(stopped time.Time) (last *attempt) {
	if o.failed != nil && stopped.Sub(o.waiting) <= o.failed.backOff() {
		return o.failed
	}
	for _, a := range o.unanswered {
		// No wait mends a key, and later answers may show that the fault was the request's.
		stands := a.Outcome == trial.CallDenied || stopped.Sub(a.ended) <= a.backOff()
		if stands && o.isProvidersFault(*a) && (last == nil || a.Seq > last.Seq) {
			last = a
		}
	}
	return last
}

func (a attempt) backOff() time.Duration { return a.retryAfter + longestBackOff }

func (o *outages) isProvidersFault(a attempt) bool {
	switch a.Outcome {
	case trial.CallFailed:
		// A server that has answered lacks only the route that the agent then asked for.
		return a.Status != http.StatusNotFound || !o.answered[a.Provider] && !a.API.Free()
	case trial.CallDenied:
		// A key that has worked is forbidden only what the agent then asked for.
		return a.Status != http.StatusForbidden || !o.answered[a.Provider]
	case trial.CallAbandoned:
		long := a.silence >= shortestHang || a.outOfTime && 4*a.silence > a.ended.Sub(o.began)
		return long && a.silence > 3*o.slowest
	default:
		return false
	}
}

func (o *outages) calledMissing(v vendor) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.missing = &v
}

// standing returns the failure that an agent which stopped at this time had not got over.
func (o *outages) standing(stopped time.Time) *trial.LabError {
	o.mu.Lock()
	defer o.mu.Unlock()
	a := o.lastFailure(stopped)
	switch {
	// Once a call has been answered, one to another provider may be a mere way out.
	case a == nil && o.missing != nil && len(o.answered) == 0:
		return &trial.LabError{Code: llm.CodeAuth, Message: "the agent called " + o.missing.notSetUp()}
	case a == nil:
		return nil
	case a.Outcome == trial.CallDenied && a.Status != http.StatusTooManyRequests:
		message := fmt.Sprintf("%s turned down the key in forge's environment, or its account: %s", a.Provider, a.Problem)
		return &trial.LabError{Code: llm.CodeAuth, Message: message}
	}
	problem := a.Problem
	if a.Outcome == trial.CallAbandoned {
		problem = fmt.Sprintf("it sent nothing for %v", a.silence.Round(100*time.Millisecond))
	}
	message := fmt.Sprintf("%s failed at call %d, and no later call to that model got through: %s", a.Provider, a.Seq, problem)
	return &trial.LabError{Code: trial.ProviderFailure, Message: message}
}

func (v vendor) notSetUp() string {
	return fmt.Sprintf("%s, which is not set up; set %s in forge's environment", v.name, v.KeyEnvs[0])
}
