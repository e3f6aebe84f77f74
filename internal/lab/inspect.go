package lab

import (
	"context"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// inspect gathers what the checks need once the agent has stopped.
func (t *trialRun) inspect(parent context.Context, b *guardedBrowser) error {
	if err := t.windDown(parent, b); err != nil {
		return err
	}

	ctx, cancel := clock.WithTimeout(parent, labTimeout)
	defer cancel()
	var err error
	if t.out.Record.States, err = t.readStates(ctx); err != nil {
		return err
	}
	defer t.env.FollowRedirects(parent)
	if err := t.inspectPage(ctx); err != nil {
		return err
	}
	t.out.Record.Commands, err = t.runCommands(parent, t.task, b.answer())
	return err
}

// runCommands runs the command of each of the task's checks that has one.
func (t *trialRun) runCommands(ctx context.Context, task benchmarks.Task, answer string) ([]trial.CommandRun, error) {
	var runs []trial.CommandRun
	for _, check := range task.Checks() {
		same := func(run trial.CommandRun) bool { return slices.Equal(run.Args, check.Command) }
		if check.Command == nil || slices.ContainsFunc(runs, same) {
			continue
		}
		run, err := t.env.RunCheck(ctx, check.Command, answer)
		runs = append(runs, run)
		if err != nil {
			return runs, err
		}
	}
	return runs, nil
}

// answer is that of the agent's finish, if it made one.
func (b *guardedBrowser) answer() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ending != trial.Finished {
		return ""
	}
	return b.steps[len(b.steps)-1].Action.Answer
}

// inspectPage gathers what the checks need from the browser.
func (t *trialRun) inspectPage(ctx context.Context) error {
	record := &t.out.Record
	if t.episode != nil {
		record.Episode = t.episode.Facts()
	}
	if !slices.ContainsFunc(t.task.Checks(), func(c benchmarks.Check) bool { return c.Storage != nil }) {
		return nil
	}
	items, err := t.session.Storage(ctx, t.env.BlankURL())
	// The other items may be credentials, so they stay out of the evidence.
	record.Storage = map[string]string{}
	for _, check := range t.task.Checks() {
		if check.Storage == nil {
			continue
		}
		if value, stored := items[check.Storage.Key]; stored {
			record.Storage[check.Storage.Key] = value
		}
	}
	return err
}

// readStates gets the app's answer to each state check, with the browser's cookies.
func (t *trialRun) readStates(ctx context.Context) ([]trial.State, error) {
	var states []trial.State
	for _, check := range t.task.Checks() {
		same := func(read trial.State) bool { return read.Get == check.State.Get }
		if check.State == nil || slices.ContainsFunc(states, same) {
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
	stateOnly := onlyChecks(t.task, onState)
	if site.URL != "" {
		// An app that forge starts is most often new each time, and not worth a second command.
		stateOnly = onlyChecks(t.task, benchmarks.Check.ReadsApp)
	}
	if len(stateOnly.Success) == 0 {
		return nil
	}
	ctx, cancel := clock.WithTimeout(parent, labTimeout)
	defer cancel()
	states, err := t.readStates(ctx)
	if err != nil {
		return nil // it may be unreadable until the agent has acted, by signing in say
	}
	commands, err := t.runCommands(parent, stateOnly, "")
	if err != nil {
		return err
	}
	if !passes(stateOnly, trial.Record{States: states, Commands: commands}) {
		t.lab.seenUndone.Store(stateOnly.Digest(), true)
		return nil
	}
	if _, wasUndone := t.lab.seenUndone.Load(stateOnly.Digest()); !wasUndone {
		return nil
	}
	return siteUnavailable("an earlier trial has left the job done, so the state checks hold before the agent acts; " +
		"give the site a reset")
}

func needsRequest(c benchmarks.Check) bool {
	return c.Request != nil && (c.Count == nil || *c.Count > 0)
}

// noteBypassed records the traps that the agent went round, on a task whose write
// the proxy cannot pick out. There, only the checks show that the change was made.
func (t *trialRun) noteBypassed() {
	if t.traps == nil {
		return
	}
	unmet := t.traps.Unmet()
	fails := func(c trial.Check) bool { return !c.Passed && c.Kind != "asked" }
	if len(unmet) > 0 && !slices.ContainsFunc(verifier.Checks(t.task, t.out.Record), fails) {
		t.out.Record.Bypassed = unmet
	}
}

// onlyChecks returns a task that has only the site, and the success checks of one kind.
func onlyChecks(task benchmarks.Task, kind func(benchmarks.Check) bool) benchmarks.Task {
	only := benchmarks.Task{Site: task.Site}
	for _, check := range task.Success {
		leaves := slices.DeleteFunc(slices.Clone(check.Leaves()), func(c benchmarks.Check) bool { return !kind(c) })
		if len(leaves) > 0 {
			only.Success = append(only.Success, benchmarks.Check{Any: leaves})
		}
	}
	return only
}

func onPage(c benchmarks.Check) bool  { return c.Page != nil }
func onState(c benchmarks.Check) bool { return c.State != nil }

// passes reports whether a record meets all of a task's success checks.
func passes(task benchmarks.Task, record trial.Record) bool {
	return !slices.ContainsFunc(verifier.Checks(task, record), func(c trial.Check) bool { return !c.Passed })
}
