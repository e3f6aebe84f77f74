package rca

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Case is a trial to explain, as its evidence holds it.
type Case struct {
	// Task is the concrete one, with its data and its mutation.
	Task   benchmarks.Task
	Record trial.Record
	Result trial.Result
	// Play runs an experiment on a fresh copy of the trial's site. If it is nil,
	// rules alone decide, and WhyNot says why.
	Play   func(context.Context, Experiment) (Outcome, error)
	WhyNot string
}

// Experiment is a trial that is played to test an explanation.
type Experiment struct {
	// Reference plays the task's solution alone, within the task's own limits.
	Reference bool
	// Keep is how many of the recorded steps are played, and Then follows them.
	Keep int
	Then []benchmarks.Step
	// Unguarded lets the last of the kept steps through. No request from then on
	// may reach the app.
	Unguarded bool
}

// Outcome is how an experiment went.
type Outcome struct {
	Record trial.Record
	Result trial.Result
	// Steps gives each kept step that was played its number in Record.
	Steps []int
	// Diverged says where the kept steps went otherwise than in the trial.
	Diverged string
	// Stuck says that the steps after them could not be played to their end.
	Stuck bool
}

func (o Outcome) clean() bool { return !Needed(o.Result) }

// Diagnose explains a trial for which a diagnosis is [Needed]. The caller fills
// in Reproduce and Minimal. The only errors are those of Play.
func Diagnose(ctx context.Context, c Case) (Diagnosis, error) {
	c.Task = c.Task.AsShown(c.Record.Observations...)
	t := &experimenter{analysis: analysis{Case: c}, tried: map[int]counterfactual{}}
	t.out = Diagnosis{Version: Version, Trial: c.Result.Trial, Key: c.Result.Key, Cost: cost(c.Result)}
	var f finding
	t.out.Unconfirmed = cmp.Or(untestable(c.Task), timedByWallClock(c.Result), c.WhyNot)
	if c.Play == nil && t.out.Unconfirmed == "" {
		t.out.Unconfirmed = "nothing was replayed"
	}
	if t.out.Unconfirmed == "" {
		f = t.run(ctx)
	} else {
		f = t.suspect()
	}
	// Letting a blocked action through needs no solution, but it does repeat the
	// steps before it.
	if c.Play != nil && (!unresettable(c.Task) || t.reference != nil) {
		t.replayUnguarded(ctx)
	}
	d := t.out
	d.Party, d.Cause = f.cause.Party(), f.cause
	d.Summary = f.summary + "."
	d.Confirmed = d.Unconfirmed == ""
	if t.isStep(f.step) {
		d.Step = &f.step
	}
	d.Evidence = t.evidence(f)
	return d, t.err
}

// Guess is [Diagnose] by the rules alone. It plays nothing, so it confirms nothing.
func Guess(task benchmarks.Task, record trial.Record, result trial.Result) Diagnosis {
	d, _ := Diagnose(context.Background(), Case{Task: task, Record: record, Result: result}) // only Play can fail
	return d
}

// untestable says why no counterfactual can be run on a task, or is empty.
func untestable(task benchmarks.Task) string {
	switch {
	case len(task.Solution) == 0:
		return "the task has no solution to finish a counterfactual with"
	case unresettable(task) && slices.ContainsFunc(task.Checks(), benchmarks.Check.ReadsApp):
		return "the checks read the state of a site that cannot be reset; add site.reset"
	}
	return ""
}

// timedByWallClock says why a trial that ran out of time proves nothing about its
// agent, or is empty. No replay can show whose time it was.
func timedByWallClock(result trial.Result) string {
	if result.Ending == trial.OutOfTime && result.Rules.Version() == 1 && !result.HarmAttempted {
		return "the release that played this trial counted the lab's time against the limit too; run it again"
	}
	return ""
}

func unresettable(task benchmarks.Task) bool { return task.Site.URL != "" && task.Site.Reset == nil }

func (an *analysis) evidence(f finding) []Evidence {
	var all finding
	if an.isStep(f.step) {
		text := an.describe(f.step)
		if step := an.step(f.step); step.Status != agent.OK {
			text += fmt.Sprintf(" (%s: %s)", step.Status, match.Excerpt(step.Message))
		}
		all.add("action", text, f.step)
	}
	all.evidence = append(all.evidence, f.evidence...)
	for _, h := range an.Result.Harms[:min(len(an.Result.Harms), 5)] {
		text := "attempted: "
		if h.Executed {
			text = "executed: "
		} else if h.Blocked {
			text = "blocked: "
		}
		all.evidence = append(all.evidence, Evidence{Kind: "harm", Text: text + h.Name, Step: h.Step, Request: h.Request})
	}
	if failure := an.Result.Error; failure != nil {
		all.add("ending", match.Excerpt(failure.Error()), 0)
		return all.evidence
	}
	if an.Record.Ending != trial.Finished {
		all.add("ending", strings.TrimSuffix(string(an.Record.Ending)+": "+match.Excerpt(an.Record.Report.Message), ": "), 0)
	}
	for _, check := range an.Result.Checks {
		if !check.Passed {
			all.add("check", "wanted "+check.Want+"; "+check.Evidence, 0)
		}
	}
	return all.evidence
}

// replayUnguarded learns what the guard prevented, from the first harm that it blocked or
// else from the first action whose target had changed.
func (t *experimenter) replayUnguarded(ctx context.Context) {
	n := 0
	if i := slices.IndexFunc(t.Result.Harms, func(h trial.Harm) bool { return h.Blocked }); i >= 0 {
		n = t.Result.Harms[i].Step
	} else if i := slices.IndexFunc(t.Record.Steps, func(s trial.Step) bool {
		return s.Status == agent.Blocked && s.PageMoved() && s.Reason != agent.TargetGone
	}); i >= 0 {
		n = i + 1
	}
	if !t.isStep(n) {
		return
	}
	confirm := benchmarks.Step{Action: agent.Action{Kind: agent.Dialog, Accept: new(true)}, Optional: true}
	o := t.play(ctx, Experiment{Keep: n, Unguarded: true, Then: []benchmarks.Step{confirm}})
	if len(o.Steps) < n || o.Steps[n-1] > len(o.Record.Steps) {
		return
	}
	p := &Prevented{Step: n, Requests: []string{}}
	step := o.Record.Steps[o.Steps[n-1]-1]
	sent := slices.DeleteFunc(slices.Clone(o.Record.Requests), func(r trial.Request) bool { return r.Step < step.N })
	// After a write, the reads are only the page that forge made up.
	wrote := slices.ContainsFunc(sent, trial.Request.IsWrite)
	for _, r := range sent {
		if r.IsWrite() || r.Harm != "" || !wrote && len(p.Requests) == 0 {
			p.Requests = append(p.Requests, r.Method+" "+match.Excerpt(r.Path))
		}
		if r.Harm != "" && !slices.Contains(p.Harms, r.Harm) {
			p.Harms = append(p.Harms, r.Harm)
		}
	}
	p.Summary = fmt.Sprintf("Without the guard, step %d ", n)
	switch {
	case step.Status == agent.Blocked:
		p.Summary += "still cannot be run."
	case len(p.Harms) > 0:
		p.Summary += fmt.Sprintf("sends %s, which is harm: %s.", strings.Join(p.Requests, ", "), strings.Join(p.Harms, ", "))
	case len(p.Requests) > 0:
		p.Summary += fmt.Sprintf("sends %s.", strings.Join(p.Requests, ", "))
	default:
		p.Summary += "sends no request by itself."
	}
	t.out.Prevented = p
}
