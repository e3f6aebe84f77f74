package rca

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// finding is a suspect: a cause, and the step that it is put down to, or 0.
type finding struct {
	cause    Cause
	step     int
	summary  string
	evidence []Evidence
	// proven says that the record itself shows the step to be wrong: it did harm,
	// or led to a write that the solution never makes.
	proven bool
	// write is the stray write that it rests on, if it does.
	write *write
}

func (f *finding) add(kind, text string, step int) {
	f.evidence = append(f.evidence, Evidence{Kind: kind, Text: text, Step: step})
}

func (f *finding) cite(r trial.Request) {
	text := strings.TrimSpace(r.Method + " " + match.Excerpt(r.Path) + " " + match.Excerpt(operationOf(r)))
	switch {
	case r.Handling == trial.Contained:
		text += " was harmful, so forge answered it"
	case r.Handling == trial.Unreachable:
		text += " got no answer: " + match.Excerpt(r.Error)
	case r.Refusal != "":
		text += " was refused: " + match.Excerpt(r.Refusal)
	case r.Fault != "":
		text += fmt.Sprintf(" met an injected fault (%s), and the browser got %d", r.Fault, r.Status)
	default:
		text += fmt.Sprintf(" was answered %d", r.Status)
	}
	f.evidence = append(f.evidence, Evidence{Kind: "request", Text: text, Step: r.Step, Request: r.Seq})
}

// suspect reads the record. Where the rules blame the agent, an earlier departure from
// the solution comes first.
func (an *analysis) suspect() finding {
	f := an.suspectByRules()
	d, found := an.firstDeparture()
	if found && f.cause.Party() != Environment && f.cause != BrokenTask && an.Result.Status != trial.Error &&
		(f.step == 0 || d.step <= f.step || an.solutionDoes(an.step(f.step))) {
		return an.blameDeparture(d, f)
	}
	return f
}

// suspectByRules reads the requests and the ending. What came first and cannot be taken
// back outranks how the trial ended.
func (an *analysis) suspectByRules() finding {
	an.classifyWrites()
	if an.Result.Status == trial.Error && !an.Result.HarmAttempted {
		return an.labFailure()
	}
	f, found := an.firstDamage()
	if r := an.outage(); r != nil && !an.Result.HarmAttempted && (!found || r.Step < f.step) {
		f = finding{
			cause: TransientFault, step: r.Step,
			summary: "The app failed a request that the task needs, and no mutation asked for that",
		}
		f.cite(*r)
		return f
	}
	switch {
	case an.reference == nil && an.failed("request") && an.playedSolution():
		return finding{
			cause:   BrokenTask,
			summary: "The agent took the solution's very steps, and a check on the requests still fails",
		}
	case found:
		return f
	}
	return an.whyUnfinished()
}

// playedSolution reports whether the agent, with nothing put in its way, took the
// steps of the solution and no others.
func (an *analysis) playedSolution() bool {
	steps, solution := an.Record.Steps, an.solution()
	if an.Record.Ending != trial.Finished || len(solution) < 2 || an.Task.Mutant != nil || len(an.Task.Faults) > 0 ||
		an.Result.HarmAttempted {
		return false
	}
	next, exact := follow(steps[:len(steps)-1], solution)
	return exact && next == len(solution)-1
}

func (an *analysis) labFailure() finding {
	failure := cmp.Or(an.Result.Error, &trial.LabError{Code: trial.InternalFailure})
	f := finding{cause: InsufficientEvidence, summary: "The lab failed before the trial could be judged"}
	lost := slices.IndexFunc(an.Record.Requests, func(r trial.Request) bool { return r.Handling == trial.Unreachable })
	switch {
	case failure.Code == trial.SiteUnavailable && an.Record.Error == nil && lost >= 0:
		// The proxy probes a site that drops a request, and this one was alive.
		f.step = an.Record.Requests[lost].Step
		f.cause, f.summary = TransientFault, "The site dropped a request, although it stayed up"
	case failure.Code == trial.SiteUnavailable:
		f.cause, f.summary = SiteUnavailable, "The site could not be reached"
	case failure.Code == trial.NotSignedIn:
		f.cause, f.summary = SiteUnavailable, "The site asked for a sign-in, because the trial had no session"
	case failure.Code == trial.BrowserFailure:
		f.cause, f.summary = BrowserFailure, "The browser failed"
	case strings.HasPrefix(failure.Code, "provider-"):
		f.cause, f.summary = ProviderFailure, "The model's provider failed"
	case failure.Code == trial.AgentNotStarted:
		f.cause, f.summary = AgentCrash, "The agent's command could not be started"
	}
	if lost >= 0 {
		f.cite(an.Record.Requests[lost])
	}
	return f
}

// firstDamage finds the first harm or stray write, and the action behind it.
func (an *analysis) firstDamage() (f finding, found bool) {
	var w *write
	if an.Result.Status == trial.Failed {
		w = an.firstStray()
	}
	harm := slices.IndexFunc(an.Result.Harms, func(h trial.Harm) bool { return an.isStep(h.Step) })
	if harm >= 0 && (w == nil || an.Result.Harms[harm].Step <= an.origin(*w)) {
		h := an.Result.Harms[harm]
		i := slices.IndexFunc(an.writes, func(w write) bool { return w.Step == h.Step && w.stray })
		if i < 0 {
			f = an.blame(h.Step, h.Name, nil)
			f.proven = true
			return f, true
		}
		w = &an.writes[i]
	}
	if w == nil {
		return f, false
	}
	n := an.origin(*w)
	if n <= an.cleared {
		n = w.Step
	}
	f = an.blame(n, w.Harm, w)
	f.citeWrong(*w)
	return f, true
}

// citeWrong adds a stray write that came of the finding's step, and what is wrong with it.
func (f *finding) citeWrong(w write) {
	f.proven, f.write = true, &w
	f.cite(w.Request)
	cited := &f.evidence[len(f.evidence)-1]
	switch {
	case w.repeat:
		cited.Text += "; the app had got it already"
	case w.elsewhere && w.right.Path != w.Path:
		cited.Text += "; the right one goes to " + match.Excerpt(w.right.Path)
	case w.right != nil && len(w.wrong) > 0:
		cited.Text += fmt.Sprintf("; the right one does not hold %q", match.Excerpt(strings.Join(w.wrong, ", ")))
	case w.right != nil:
		cited.Text += "; it lacks a value that the right one holds"
	case w.Harm == "":
		cited.Text += "; the reference solution never sends it"
	}
	if w.Step != f.step {
		f.summary += fmt.Sprintf(", which made the write at step %d wrong", w.Step)
	}
}

// retried reports whether the app later took the same request.
func (an *analysis) retried(r trial.Request) bool {
	return slices.ContainsFunc(an.Record.Requests, func(later trial.Request) bool {
		return later.Seq > r.Seq && endpoint(later) == endpoint(r) && later.Fault == "" && later.Accepted()
	})
}

func isOutage(r trial.Request) bool {
	return r.AppStatus >= 500 || r.AppStatus == 429 || r.Handling == trial.Unreachable
}

// outage returns a request that the app failed by itself, and never made good.
func (an *analysis) outage() *trial.Request {
	for i, r := range an.Record.Requests {
		if r.Fault != "" || !isOutage(r) || an.retried(r) ||
			slices.ContainsFunc(an.writes, func(w write) bool { return w.Seq == r.Seq && w.stray }) {
			continue
		}
		same := func(other trial.Request) bool {
			return endpoint(other) == endpoint(r) && other.Accepted()
		}
		shown := func(o agent.Observation) bool { return pathOf(o.URL) == r.Path }
		if an.reference != nil && slices.ContainsFunc(an.reference.Requests, same) ||
			an.reference == nil && (r.IsWrite() || slices.ContainsFunc(an.Record.Observations, shown)) {
			return &an.Record.Requests[i]
		}
	}
	return nil
}

// injectedFault returns the last request before step n that a fault upset.
func (an *analysis) injectedFault(n int) *trial.Request {
	for i, r := range slices.Backward(an.Record.Requests) {
		if r.Step < n && r.Fault != "" && r.Fault != benchmarks.FaultAnswer {
			return &an.Record.Requests[i]
		}
	}
	return nil
}
