package lab

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// goodPage is an observation, made after the agent's last action, that met the
// task's page checks.
type goodPage struct {
	page agent.Observation
	// actions and refusals are how many there had been by then.
	actions, refusals int
}

// windDown lets what the agent set off come to its end, records the page, and closes
// it. The app gets no request from the browser afterwards.
func (t *trialRun) windDown(ctx context.Context, b *guardedBrowser) error {
	// This also waits for an action that is still under way.
	b.actions()
	err := t.session.FinishPending(ctx)
	if err == nil && t.env.AwaitWrites(ctx) {
		err = t.session.AwaitReaction(ctx)
	}
	t.env.Drain(ctx)
	if t.env.Err() != nil {
		return t.env.Err()
	}
	if err != nil {
		return err
	}
	if err := b.recordLastPage(ctx); err != nil {
		return err
	}
	t.restoreGoodPage(b)

	earlier := len(t.env.Requests())
	requested, err := t.session.LeavePages(ctx)
	if err != nil {
		return err
	}
	t.env.AwaitArrival(ctx, earlier, requested)
	t.env.Drain(ctx)
	t.env.Detach()
	t.unanswered = t.env.Unanswered()
	return t.env.Err()
}

// actions counts the steps but for a finish.
func (b *guardedBrowser) actions() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.steps); n > 0 && b.steps[n-1].Action.Kind == agent.Finish {
		return n - 1
	}
	return len(b.steps)
}

// refusals counts the writes that the page has seen fail.
func (t *trialRun) refusals() (n int) {
	for _, r := range t.env.Requests() {
		if r.IsWrite() && r.Status >= http.StatusBadRequest {
			n++
		}
	}
	return n
}

func (t *trialRun) meetsPageChecks(l *observationLog) bool {
	return passes(onlyChecks(t.task, onPage), trial.Record{Observations: l.pages})
}

// noteGoodPage observes the page before a wait, since one of the timers that are
// waited for may take away a notice that a check asks for.
func (t *trialRun) noteGoodPage(ctx context.Context) error {
	b := t.guarded
	if b == nil || !slices.ContainsFunc(t.task.Checks(), onPage) {
		return nil
	}
	actions, refusals := b.actions(), t.refusals()
	if err := b.log.finish(ctx); err != nil {
		return err
	}
	if t.meetsPageChecks(b.log) {
		t.goodPage = &goodPage{b.log.pages[b.log.pin()], actions, refusals}
	}
	return nil
}

// restoreGoodPage makes the trial end on such a page, unless a write has failed since.
func (t *trialRun) restoreGoodPage(b *guardedBrowser) {
	good := t.goodPage
	if good != nil && good.actions == b.actions() && good.refusals == t.refusals() && !t.meetsPageChecks(b.log) {
		b.log.pages = append(b.log.pages, good.page)
	}
}

// undecided is an error if the verdict rests on a request that the app has not
// answered. It needs the whole record. A trial that fails whatever the answer is
// stays the agent's failure.
func (t *trialRun) undecided() error {
	record := t.out.Record
	if len(t.unanswered) == 0 {
		return nil
	}
	decided := record.Ending != trial.Finished && record.Ending != trial.Quit ||
		slices.ContainsFunc(record.Requests, func(r trial.Request) bool { return r.Harm != "" })
	var cause *environments.Unanswered
	results, next := verifier.Leaves(t.task, record), 0
	for _, check := range t.task.Success {
		// Of the alternatives of an "any", one that surely holds is enough.
		var open *environments.Unanswered
		holds := false
		for _, leaf := range check.Leaves() {
			awaited := t.awaitedBy(leaf, next, results[next].Passed)
			open, holds = cmp.Or(open, awaited), holds || awaited == nil && results[next].Passed
			next++
		}
		if !holds {
			cause, decided = cmp.Or(open, cause), decided || open == nil
		}
	}
	if cause == nil {
		return nil
	}
	t.env.ExpectLateWrites()
	if decided {
		return nil
	}
	return siteUnavailable("the app had not answered %s %s after %v, so forge cannot know whether it took effect",
		cause.Method, cause.Path, time.Since(cause.Sent).Round(time.Second))
}

// awaitedBy returns an unanswered request that could change the result of the check with that index.
func (t *trialRun) awaitedBy(check benchmarks.Check, index int, passed bool) *environments.Unanswered {
	at := slices.IndexFunc(t.unanswered, func(u environments.Unanswered) bool { return slices.Contains(u.Checks, index) })
	switch {
	case at >= 0 && (!passed || check.Count != nil):
		return &t.unanswered[at]
	case !passed && (check.ReadsApp() || check.Page != nil || check.Storage != nil || check.Command != nil):
		return &t.unanswered[0]
	}
	return nil
}
