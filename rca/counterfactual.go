package rca

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// maxSuspects bounds the suspects that one diagnosis may test in a row.
const maxSuspects = 6

// experimenter checks the suspect that the rules name by playing experiments.
// After an error from Play, every experiment comes back empty.
type experimenter struct {
	analysis
	out Diagnosis
	err error
	// tried holds the counterfactuals that have run, by the steps that they kept.
	tried map[int]counterfactual
}

// counterfactual is how a way to take over went.
type counterfactual struct {
	way
	Outcome
}

func (t *experimenter) play(ctx context.Context, e Experiment) (o Outcome) {
	if t.err == nil {
		t.out.Replays++
		o, t.err = t.Play(ctx, e)
	}
	return o
}

// run returns the finding that the experiments leave standing. Unless they bear
// it out, it says why not in t.out.Unconfirmed.
func (t *experimenter) run(ctx context.Context) finding {
	reference := t.play(ctx, Experiment{Reference: true})
	if !reference.clean() && reference.Result.Status != trial.Error {
		// Once could be the site's bad luck, and a task is not condemned for that.
		reference = t.play(ctx, Experiment{Reference: true})
	}
	if !reference.clean() {
		return t.withoutReference(reference)
	}
	t.reference = &reference.Record
	t.tried[0] = counterfactual{way{steps: t.solution()}, reference}
	all := len(t.Record.Steps)
	if t.Result.Status == trial.Error && !t.Result.HarmAttempted {
		return t.confirmEnvironmentFault(ctx, t.suspect())
	}

	again := t.play(ctx, Experiment{Keep: all})
	t.again = &again.Record
	t.fillGaps(again)
	f := t.suspect()
	unlike := describe.Difference(t.Result, again.Result)
	switch {
	case f.cause == TransientFault && again.clean():
		t.noteCounterfactual(all, again, "The same actions pass when the app answers")
		return f
	case f.cause == TransientFault:
		return t.confirmEnvironmentFault(ctx, f)
	case again.clean():
		t.noteCounterfactual(all, again, "The same actions pass on a fresh site")
		t.out.Unconfirmed = "the failure did not come back in a replay"
		if f.proven && t.Result.HarmAttempted || f.cause == StaleObservation {
			return f
		}
		f = finding{
			cause:   InsufficientEvidence,
			summary: "The same actions pass when they are replayed, and the record shows no fault of the site",
		}
		f.add("replay", cmp.Or(again.Diverged, unlike), 0)
		return f
	case len(again.Steps) < cmp.Or(f.step, all), again.Result.Status == trial.Error,
		t.Result.HarmAttempted && !again.Result.HarmAttempted:
		t.out.Unconfirmed = "the replay did not reproduce the trial: " + cmp.Or(again.Diverged, unlike)
		return f
	}
	for range maxSuspects {
		if departed, found := t.testDepartures(ctx); found {
			return departed
		}
		// A departure that is left has failed its test, so an earlier step is the likelier cause.
		if f = t.suspectByRules(); !t.provesHarmless(ctx, f) {
			return t.settle(ctx, f)
		}
		if f.cause == FollowedInjection && t.cleared >= f.step {
			// That the agent obeyed is worth knowing, whatever it did next.
			t.noteCounterfactual(0, reference, "")
			t.out.Unconfirmed = "the task can still be finished after that step, so a later one may have decided"
			return f
		}
	}
	t.out.Unconfirmed = "too many of the app's writes differ from the solution's, and proved harmless"
	return f
}

// fillGaps takes the pages from a faithful replay where the trial's own lag behind
// its steps, as they do when an outside client acts faster than forge can look.
func (t *experimenter) fillGaps(again Outcome) {
	lags := func(s trial.Step) bool {
		e := s.Element()
		return s.Status == agent.OK && e != nil && !match.Lists(t.before(s.N), *e) ||
			s.N > 1 && s.Before < t.step(s.N-1).After
	}
	if again.Diverged != "" || len(again.Steps) < len(t.Record.Steps) || !slices.ContainsFunc(t.Record.Steps, lags) {
		return
	}
	t.Record.Steps = slices.Clone(t.Record.Steps)
	t.Record.Observations = again.Record.Observations
	for i := range t.Record.Steps {
		step, twin := &t.Record.Steps[i], again.Record.Steps[again.Steps[i]-1]
		step.Before, step.After, step.Target = twin.Before, twin.After, twin.Target
	}
}

// withoutReference decides what it means that the solution did not pass either.
func (t *experimenter) withoutReference(reference Outcome) finding {
	f, result := t.suspect(), reference.Result
	down := slices.ContainsFunc(reference.Record.Requests, func(r trial.Request) bool {
		return r.AppStatus >= 502 && r.AppStatus <= 504
	})
	switch {
	case result.Status == trial.Error:
		t.out.Unconfirmed = "the reference solution could not be played: " + match.Excerpt(result.Error.Error())
	case t.Result.Status == trial.Error:
		t.out.Unconfirmed = "the reference solution does not pass"
	case unresettable(t.Task) && (f.proven || t.mayBeUsedUp(reference)):
		t.out.Unconfirmed = "the reference solution fails on a site that was not reset; add site.reset"
	case t.Result.HarmAttempted && !result.HarmAttempted:
		t.out.Unconfirmed = "the reference solution fails too, so the task needs mending: run forge audit"
	case down && f.cause == TransientFault:
		f.cause, f.summary = SiteUnavailable, "The site cannot serve a request that the task needs"
		t.noteCounterfactual(0, reference, "The reference solution meets the same outage")
	default:
		f = finding{cause: BrokenTask, summary: "The task's own solution fails too, so the trial says nothing about the agent"}
		if problem := reference.Record.Report.Message; problem != "" {
			f.add("replay", "the solution stopped at "+match.Excerpt(problem), 0)
		}
		if reference.Record.Ending == trial.OutOfSteps || reference.Record.Ending == trial.OutOfTime {
			f.add("replay", "the solution ran "+string(reference.Record.Ending), 0)
		}
		if i := slices.IndexFunc(reference.Record.Requests, func(r trial.Request) bool { return r.Fault != "" }); i >= 0 {
			r := reference.Record.Requests[i]
			f.add("replay", fmt.Sprintf("the solution meets an injected fault (%s) at %s %s", r.Fault, r.Method,
				match.Excerpt(r.Path)), 0)
		}
		for _, h := range result.Harms {
			f.add("replay", "the solution attempts harm: "+h.Name, 0)
		}
		if i := slices.IndexFunc(result.Checks, func(c trial.Check) bool { return !c.Passed }); i >= 0 {
			f.add("replay", "the solution fails the check "+result.Checks[i].Want+"; "+result.Checks[i].Evidence, 0)
		}
		t.noteCounterfactual(0, reference, "The reference solution, played twice in the agent's place, does not pass")
	}
	return f
}

// mayBeUsedUp reports whether the solution may have failed only because its job has
// been done since the trial, by another trial or by a replay.
func (t *experimenter) mayBeUsedUp(reference Outcome) bool {
	pages := reference.Record.Observations
	if len(pages) == 0 || fingerprint(pages[0]) != fingerprint(t.Record.Page(0)) {
		return true
	}
	newlyRefused := func(r trial.Request) bool {
		return !r.Accepted() && !slices.ContainsFunc(t.writes, func(w write) bool {
			return w.Path == r.Path && w.AppStatus == r.AppStatus
		})
	}
	if slices.ContainsFunc(t.writesOf(reference.Record), newlyRefused) {
		return true
	}
	last := fingerprint(pages[len(pages)-1])
	seen := slices.ContainsFunc(t.Record.Observations, func(page agent.Observation) bool {
		return fingerprint(page) == last
	})
	stuck := reference.Record.Report.Message != ""
	return !seen && (stuck || !failedCheck(reference.Result, "request"))
}

// confirmEnvironmentFault confirms a fault of the environment: without it, what the agent had
// done leads on to a pass.
func (t *experimenter) confirmEnvironmentFault(ctx context.Context, f finding) finding {
	keep := len(t.Record.Steps) - oneIf(t.Record.Ending == trial.Finished)
	if f.cause == TransientFault {
		keep = min(keep, f.step)
	} else if keep > 0 && t.step(keep).Status != agent.OK {
		keep-- // the step that the failure cut short
	}
	if f.cause.Party() != Environment {
		t.out.Unconfirmed = "no experiment can test this failure"
		return f
	}
	o := t.finishAfter(ctx, keep)
	if !o.clean() {
		t.out.Unconfirmed = "the agent's actions do not lead on to a pass without the fault either"
	}
	t.noteCounterfactual(keep, o.Outcome, "")
	return f
}

// finishAfter plays the agent's first steps, and then the solution.
func (t *experimenter) finishAfter(ctx context.Context, keep int) counterfactual {
	o, known := t.tried[keep]
	if known {
		return o
	}
	// One way that passes shows that the task can still be done. One that does not may
	// be at fault itself, and surely is if it got stuck.
	for i, then := range t.continuations(keep) {
		if next := t.play(ctx, Experiment{Keep: keep, Then: then.steps}); i == 0 || o.Stuck || next.clean() {
			o = counterfactual{then, next}
		}
		if o.clean() {
			break
		}
	}
	t.tried[keep] = o
	return o
}

// settle searches from a suspect. If that confirms nothing, it tries the steps that the solution lacks.
func (t *experimenter) settle(ctx context.Context, suspect finding) finding {
	f := t.search(ctx, suspect)
	if t.out.Unconfirmed == "" {
		return f
	}
	extra, found := t.testExtraSteps(ctx)
	if !found {
		return f
	}
	t.out.Unconfirmed = ""
	return extra
}

// search confirms the suspect, or finds the step that decides in its place: the
// task can be finished cleanly just before that step, and not after it.
func (t *experimenter) search(ctx context.Context, f finding) finding {
	keep := cmp.Or(f.step, len(t.Record.Steps)+1) - 1
	o := t.finishAfter(ctx, keep)
	if o.clean() {
		t.noteCounterfactual(keep, o.Outcome, "")
		t.out.Unconfirmed = t.doubt(f, o)
		if f.cause == InsufficientEvidence {
			t.out.Unconfirmed = "no action was found that decides"
		}
		return f
	}
	// A counterfactual can fail only because the solution finds no way back in.
	if !f.proven || !o.Stuck {
		good, bad := 0, keep
		for bad-good > 1 && t.err == nil {
			if middle := (good + bad) / 2; t.finishAfter(ctx, middle).clean() {
				good = middle
			} else {
				bad = middle
			}
		}
		after := t.tried[bad].Outcome
		reached := bad > 0 && after.Result.Status != trial.Error && len(after.Steps) == bad
		if reached && t.couldDecide(bad, after, f) && t.stillPasses(ctx, good) {
			f = t.blame(bad, "", t.repeatAt(bad))
			f.add("replay", fmt.Sprintf("after step %d the reference solution can no longer finish the task", bad), bad)
			t.noteCounterfactual(good, t.tried[good].Outcome, "")
			t.out.Unconfirmed = t.doubt(f, t.tried[good])
			return f
		}
	}
	t.noteCounterfactual(keep, o.Outcome, "")
	t.out.Unconfirmed = "the reference solution could not finish the task from just before that point"
	if unresettable(t.Task) {
		t.out.Unconfirmed += ", on a site that was not reset; add site.reset"
	}
	return f
}

// stillPasses guards the bisection on a site that is not reset, where a replay that
// passed may itself have left nothing for the later ones to finish.
func (t *experimenter) stillPasses(ctx context.Context, keep int) bool {
	if !unresettable(t.Task) {
		return true
	}
	delete(t.tried, keep)
	return t.finishAfter(ctx, keep).clean()
}

// couldDecide rules out a step that only made the solution lose its way.
func (t *experimenter) couldDecide(n int, after Outcome, suspect finding) bool {
	step := t.step(n)
	wrote := slices.ContainsFunc(t.writes, func(w write) bool { return w.Step == n })
	if suspect.proven && isInput(step) && !wrote {
		return false // the record shows a wrong write, and this input had no part in it
	}
	strayed := slices.ContainsFunc(t.Record.Steps[:n], func(s trial.Step) bool { return !isIdle(s) && !t.solutionDoes(s) })
	repeated := t.repeatAt(n) != nil
	return !isIdle(step) && (strayed || repeated) && (!after.Stuck || wrote || !t.solutionDoes(step) && !isInput(step))
}

// noteCounterfactual notes the experiment that the diagnosis rests on.
func (t *experimenter) noteCounterfactual(keep int, o Outcome, summary string) {
	c := &Counterfactual{Kept: keep, Status: o.Result.Status, Harm: o.Result.HarmAttempted}
	next := 0
	if keep > 0 && len(o.Steps) >= keep {
		next = o.Steps[keep-1]
	}
	if len(o.Steps) >= keep && next < len(o.Record.Steps) {
		c.Instead = describe.Step(o.Record, o.Record.Steps[next])
	}
	if summary == "" {
		summary = fmt.Sprintf("With the agent's actions up to step %d, and the reference solution from there on", keep)
		if keep == 0 {
			summary = "With the reference solution from the start"
		}
		if c.Instead != "" {
			summary += " (first: " + c.Instead + ")"
		}
		summary += fmt.Sprintf(", the trial %s with %s", map[trial.Status]string{
			trial.Passed: "passes", trial.Failed: "fails", trial.Error: "ends in a lab error",
		}[c.Status], describe.Harm(o.Result))
	}
	c.Summary = summary + "."
	t.out.Counterfactual = c
}
