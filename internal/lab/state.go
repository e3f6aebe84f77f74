package lab

import (
	"context"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// readStates gets the app's answer to each state check, with the browser's cookies.
func (t *trialRun) readStates(ctx context.Context) ([]trial.State, error) {
	var states []trial.State
	for _, check := range t.task.Success {
		if check.State == nil || slices.ContainsFunc(states, func(read trial.State) bool { return read.Get == check.State.Get }) {
			continue
		}
		cookies, err := t.cookies(ctx, check.State.Get)
		if err != nil {
			return states, err
		}
		state, err := t.env.State(ctx, check.State.Get, cookies)
		if err != nil {
			return states, labError(trial.SiteUnavailable, err)
		}
		states = append(states, state)
	}
	return states, nil
}

// checkNotDone refuses a trial whose job an earlier one has done, on a site that
// keeps its data: any agent would pass it. State checks that have always held
// guard something instead, and a request check needs this trial's own work.
func (t *trialRun) checkNotDone(parent context.Context) error {
	site := t.task.Site
	if site.URL == "" && len(site.Command) == 0 || site.Reset != nil || slices.ContainsFunc(t.task.Success, needsRequest) {
		return nil
	}
	stateOnly := benchmarks.Task{Site: site, Success: slices.DeleteFunc(slices.Clone(t.task.Success), func(c benchmarks.Check) bool {
		return c.State == nil
	})}
	if len(stateOnly.Success) == 0 {
		return nil
	}
	ctx, cancel := clock.WithTimeout(parent, labTimeout)
	defer cancel()
	states, err := t.readStates(ctx)
	if err != nil {
		return nil // it may be unreadable until the agent has acted, by signing in say
	}
	checks := verifier.Checks(stateOnly, trial.Record{States: states})
	if slices.ContainsFunc(checks, func(c trial.Check) bool { return !c.Passed }) {
		t.lab.seenUndone.Store(stateOnly.Digest(), true)
		return nil
	}
	if _, wasUndone := t.lab.seenUndone.Load(stateOnly.Digest()); !wasUndone {
		return nil
	}
	return &trial.LabError{
		Code:    trial.SiteUnavailable,
		Message: "an earlier trial has left the job done, so the state checks hold before the agent acts; give the site a reset",
	}
}

func needsRequest(c benchmarks.Check) bool {
	return c.Request != nil && (c.Count == nil || *c.Count > 0)
}
