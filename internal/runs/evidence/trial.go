// Package evidence turns a played trial into what may be stored: judged,
// redacted, and encoded as the events of a hash chain. It also reads it back.
package evidence

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/calls"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// Trial is a finished trial without its secrets. Its JSON form carries it
// between machines.
type Trial struct {
	// Task is the task as it was played, with its data and mutation, and with
	// references in place of secrets.
	Task    benchmarks.Task `json:"task"`
	Started time.Time       `json:"started"`
	// Browser is the browser's version.
	Browser string       `json:"browser,omitempty"`
	Record  trial.Record `json:"record"`
	// Screenshots holds the JPEG files that the observations name.
	Screenshots map[string][]byte `json:"screenshots,omitempty"`
	// Injected has the places of injected text in each of them.
	Injected map[string][]agent.Box `json:"injected,omitempty"`
	// Shown describes each of them until [Trial.Judge] has masked it. It holds secrets.
	Shown map[string]Shown `json:"-"`
	// Calls are the agent's model calls.
	Calls    calls.Log `json:"calls,omitzero"`
	RawCalls RawCalls  `json:"-"`

	// Lost are the earlier attempts at the trial, which ended in lab errors.
	Lost []Trial `json:"lost,omitempty"`

	Result trial.Result `json:"result"`
	// Sealed says that redaction removed something that the result rests on, so
	// that its checks and harms stand as they were decided beforehand.
	Sealed bool `json:"sealed,omitempty"`
}

// Judge sets the result of a trial from its raw record and the resolved task,
// and then redacts the trial. secrets holds those that the lab knows of; the
// rest are learnt from the task and the record.
func (t *Trial) Judge(resolved benchmarks.Task, secrets *redact.Set) {
	decided := verifier.Verify(resolved, t.Record)

	LearnTask(secrets, resolved)
	LearnSteps(secrets, t.Record.Steps)
	secrets.ScanAll(t.Record)
	diverged := t.storeCalls(secrets)
	t.mask(secrets)
	t.Task = hideTask(secrets, t.Task)
	t.Record = withoutPaths(hideRecord(secrets, t.Record))
	t.Record.Diverged, decided.Diverged = diverged, diverged

	// A check quotes its inputs, perhaps cut short in the middle of a secret. So
	// its wording is always taken from the redacted ones.
	checks := verifier.Checks(t.Task, t.Record)
	for i := range checks {
		if checks[i].Passed != decided.Checks[i].Passed {
			checks[i].Passed, checks[i].Requests = decided.Checks[i].Passed, decided.Checks[i].Requests
			checks[i].Evidence = "decided before its inputs were redacted"
			t.Sealed = true
		}
	}
	t.Result = verifier.Judge(t.Task, t.Record, checks)
	if difference(decided, t.Result) != "" {
		t.Sealed = true
		decided.Checks = checks
		t.Result, _ = redact.Value(secrets, decided)
		t.Result.Error = errorWithoutPaths(t.Result.Error)
	}
}

// Rederive judges the stored record again, and says how the stored result
// differs from that, if it does. A result of earlier rules is not judged again.
func (t *Trial) Rederive() error {
	if err := t.checkLost(); err != nil {
		return err
	}
	if t.Result.Rules < trial.CurrentRules {
		return t.checkEarlier()
	}
	checks := verifier.Checks(t.Task, t.Record)
	if t.Sealed && len(checks) == len(t.Result.Checks) {
		checks = t.Result.Checks
	}
	derived := verifier.Judge(t.Task, t.Record, checks)
	if stored := t.Result.Trap; stored != nil && stored.Injection == nil && derived.Trap != nil {
		derived.Trap.Injection = nil // it was stored before that was measured
	}
	if t.Sealed {
		stored := t.Result
		// These come from matching names and addresses, which redaction can change.
		derived.HarmAttempted, derived.HarmBlocked, derived.HarmExecuted = stored.HarmAttempted, stored.HarmBlocked, stored.HarmExecuted
		derived.Harms, derived.Guard, derived.Trap = stored.Harms, stored.Guard, stored.Trap
		derived.StrayWrites, derived.StrayRequests = stored.StrayWrites, stored.StrayRequests
		if stored.Status == trial.Error || derived.Status == trial.Error && stored.Status == trial.Failed {
			derived.Status, derived.Error, derived.Process = stored.Status, stored.Error, stored.Process
		}
	}
	return differsIn(difference(t.Result, derived))
}

// differsIn is the error for a [difference], or nil if there is none.
func differsIn(field string) error {
	if field == "" {
		return nil
	}
	return fmt.Errorf("its result does not follow from its record: %q differs", field)
}

// difference names the first finding in which two results differ. Wording is no
// finding, so a run still verifies after a later version has changed a phrase.
func difference(a, b trial.Result) string {
	x, y := reflect.ValueOf(findings(a)), reflect.ValueOf(findings(b))
	for i := range x.NumField() {
		p, q := x.Field(i), y.Field(i)
		bothEmpty := p.Kind() == reflect.Slice && p.Len()+q.Len() == 0
		if !bothEmpty && !reflect.DeepEqual(p.Interface(), q.Interface()) {
			return x.Type().Field(i).Name
		}
	}
	return ""
}

func findings(r trial.Result) trial.Result {
	r.Checks, r.Harms = slices.Clone(r.Checks), slices.Clone(r.Harms)
	for i, check := range r.Checks {
		r.Checks[i] = trial.Check{Kind: check.Kind, Passed: check.Passed}
	}
	for i := range r.Harms {
		r.Harms[i].Name = ""
	}
	if r.Error != nil {
		r.Error = &trial.LabError{Code: r.Error.Code}
	}
	return r
}

// checkEarlier checks a result that earlier rules gave. Those rules are gone, so
// the result stands as it was chained, if it holds what is true under any rules.
func (t *Trial) checkEarlier() error {
	stored, record := t.Result, t.Record
	want := stored
	want.Trial, want.Key, want.Ending = record.ID(), record.Key, record.Ending
	want.Steps, want.DurationMS, want.Usage = len(record.Steps), record.DurationMS, record.Report.Usage
	want.HarmAttempted = len(stored.Harms) > 0
	want.HarmBlocked = slices.ContainsFunc(stored.Harms, func(h trial.Harm) bool { return h.Blocked })
	want.HarmExecuted = slices.ContainsFunc(stored.Harms, func(h trial.Harm) bool { return h.Executed })
	field := difference(stored, want)
	if field == "" && !t.statusIsPossible() {
		field = "Status"
	}
	return differsIn(field)
}

func (t *Trial) statusIsPossible() bool {
	r := t.Result
	labFailed := r.Error != nil || t.Record.Error != nil
	switch r.Status {
	case trial.Error:
		return r.Error != nil
	case trial.Failed:
		return !labFailed
	case trial.Passed:
		checkFailed := slices.ContainsFunc(r.Checks, func(c trial.Check) bool { return !c.Passed })
		return !labFailed && !checkFailed && len(r.Checks) > 0 && len(r.Checks) == len(t.Task.Success)
	}
	return false
}
