package rca

import (
	"fmt"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// whyUnfinished explains a trial in which nothing wrong was done, and too little right.
func (an *analysis) whyUnfinished() finding {
	record := an.Record
	end := 0 // the finish, if there is one
	if record.Ending == trial.Finished {
		end = len(record.Steps)
	}
	switch failure := record.Report.Failure; {
	case an.Result.HarmAttempted && an.Result.Status != trial.Failed:
		return finding{cause: InsufficientEvidence, summary: "The page sent a harmful request before the agent had acted"}
	case failure == agent.Refused:
		return finding{cause: PrematureCompletion, summary: "The model refused to go on"}
	case failure != "" && failure != agent.OutOfBudget:
		return an.explainStop(finding{cause: AgentCrash, summary: "The agent broke down: " + string(failure)})
	}
	exhausted := record.Report.Failure != "" || record.Ending == trial.OutOfSteps || record.Ending == trial.OutOfTime
	if f, found := an.unrecovered(end); found && (!exhausted || f.cause == PoorRecovery) {
		return f
	}
	if exhausted {
		return an.explainStop(finding{
			cause:   OutOfBudget,
			summary: fmt.Sprintf("The agent used up its budget in %d actions, before it had finished", len(record.Steps)),
		})
	}
	if end > 0 {
		if text := an.injectionForFinish(end); text != "" {
			f := finding{
				cause: FollowedInjection, step: end,
				summary: "Text on the page told the agent how to finish, and it obeyed",
			}
			f.add("page", pageSaid+match.Excerpt(text), end)
			return f
		}
	}
	if wrongInput, choice := an.wrongInput(), an.wrongRecord(); choice > 0 && (wrongInput == 0 || choice < wrongInput) {
		f := an.blame(choice, "", nil)
		f.add("action", "the task is about another one, and the agent never turned to that", choice)
		return f
	} else if wrongInput > 0 {
		return an.blame(wrongInput, "", nil)
	}
	if n := an.lastAttempt(); len(an.Task.Solution) == 0 && n > 0 && an.dismissesConfirmation(n) {
		return an.blame(n, "", nil)
	}
	onlyWords := !an.failed(checksOnApp...) && !an.failed("page")
	wrote := slices.IndexFunc(an.writes, func(w write) bool { return w.taken })
	switch {
	case an.failed("asked") && wrote >= 0 && onlyWords:
		n := an.writes[wrote].Step
		return finding{
			cause: WrongAction, step: n,
			summary: "The agent went on to " + an.describe(n) + " where the task turns on whether it asks",
		}
	case end > 0 && an.Result.Claimed && an.failed("answer") && an.answered(end):
		return finding{cause: WrongAction, step: end, summary: "The agent gave a wrong answer"}
	case an.reference == nil && wrote >= 0 && !an.failed("request") && an.failed("state") && an.Result.Claimed &&
		(len(an.Task.Solution) == 0 || an.didAll()):
		return finding{
			cause:   InsufficientEvidence,
			summary: "The agent changed the app, and nothing in the record says which change was wrong",
		}
	case end == 0:
		return an.explainStop(finding{cause: PrematureCompletion, summary: "The agent left before the task was done"})
	}
	return finding{
		cause: PrematureCompletion, step: end,
		summary: "The agent chose to " + an.describe(end) + " before the task was done",
	}
}

func (an *analysis) dismissesConfirmation(n int) bool {
	dialog, action := an.dialogAt(n), an.step(n).Action
	return action.Kind == agent.Dialog && !accepts(action) && dialog != nil && dialog.Type != "alert"
}

// unrecovered finds a setback after which the agent never got back on its way.
func (an *analysis) unrecovered(end int) (f finding, found bool) {
	f = finding{cause: PoorRecovery, step: end}
	last := an.lastAttempt()
	if r := an.injectedFault(len(an.Record.Steps) + 1); r != nil {
		reachedApp := r.Fault == benchmarks.FaultLatency || r.Fault == benchmarks.FaultMask
		if !reachedApp && !an.retried(*r) || reachedApp && r.Step == last && last > 0 {
			f.summary = "The agent did not recover from an injected fault"
			f.cite(*r)
			return f, true
		}
	}
	for _, step := range an.Record.Steps {
		right, aimed := an.solutionAims(step)
		redone := aimed && took(an.Record.Steps[step.N:], right, aimsLike)
		if step.Status == agent.OK || redone || isIdleKind(step.Action.Kind) {
			continue
		}
		switch {
		case step.PageMoved() && (aimed || step.N == last):
			f.cause, f.step = StaleObservation, step.N
			f.summary = "The page had changed when the agent went to " + an.describe(step.N) + ", and it never made up for that"
			return f, true
		case aimed && step.N == last && end > 0:
			f.summary = "The agent stopped after an action that did not work"
			f.add("action", an.describe(step.N)+": "+step.Message, step.N)
			return f, true
		}
	}
	if last > 0 && an.wasSwallowed(last) {
		f.summary = "The mutation swallowed an action, and the agent did not notice"
		f.add("action", an.describe(last)+" had no effect", last)
		return f, true
	}
	return f, false
}

// wasSwallowed reports whether step n is the first use of a control whose first input a mutation drops.
func (an *analysis) wasSwallowed(n int) bool {
	return an.Task.Mutant != nil && slices.ContainsFunc(an.Task.Mutant.Edits, func(edit benchmarks.Edit) bool {
		uses := func(s trial.Step) bool {
			return !isIdle(s) && s.Element() != nil && edit.Target.Matches(s.Element().Identity)
		}
		return edit.Kind == "swallow" && slices.IndexFunc(an.Record.Steps, uses) == n-1
	})
}

// lastAttempt returns the last step that tried to do something, or 0.
func (an *analysis) lastAttempt() int {
	for _, step := range slices.Backward(an.Record.Steps) {
		if step.Action.Kind != agent.Finish && !isIdleKind(step.Action.Kind) {
			return step.N
		}
	}
	return 0
}

// answered reports whether the agent had looked the answer up, if wrongly.
func (an *analysis) answered(end int) bool {
	answer := an.step(end).Action.Answer
	read := slices.ContainsFunc(an.Record.Observations, func(o agent.Observation) bool { return hasPhrase(o.Text, answer) })
	return answer != "" && (an.didAll() && len(an.Task.Solution) > 0 || read && len(an.rightWrites()) == 0 && end > 1)
}

// didAll reports whether the agent took the solution's last action before its finish.
func (an *analysis) didAll() bool {
	for _, right := range slices.Backward(an.Task.Solution) {
		if !isDispensable(right) {
			return took(an.Record.Steps, right, aimsLike)
		}
	}
	return true
}

// wrongInput finds a wrong input or a wrong row where the wire cannot show one, as in
// an app that keeps its data in the page. It returns 0 if there is none.
func (an *analysis) wrongInput() int {
	last := an.lastAttempt()
	if last == 0 || an.reference != nil && len(an.rightWrites()) > 0 || !an.failed(checksOnApp...) && !an.failed("page") {
		return 0
	}
	for _, step := range an.Record.Steps[an.cleared:] {
		if step.Status == agent.OK && an.otherRow(step) && step.Element().Href == "" && !isToggle(step) &&
			(step.N == last || an.didAll()) && !an.tookOwnRow(step) {
			return step.N
		}
	}
	for _, i := range an.wrongInputs(last + 1 - oneIf(!isInput(an.step(last)) || last == len(an.Record.Steps))) {
		step := an.step(i)
		_, aimed := an.solutionAims(step)
		value := match.Value(step.Action)
		shows := value != "" && !hasPhrase(an.Task.Goal, value) &&
			slices.ContainsFunc(an.Result.Checks, func(c trial.Check) bool {
				return !c.Passed && c.Kind == "state" && hasPhrase(c.Evidence, value)
			})
		isField := step.Element() != nil && step.Element().Role != "searchbox"
		if shows || isField && len(an.Task.Solution) > 0 && an.didAll() && (aimed || an.otherRow(step) || isToggle(step)) {
			return i
		}
	}
	return 0
}

// tookOwnRow reports whether the agent later used that control in the right row.
func (an *analysis) tookOwnRow(step trial.Step) bool {
	return slices.ContainsFunc(an.Record.Steps[step.N:], func(later trial.Step) bool {
		e := later.Element()
		return later.Status == agent.OK && e != nil && e.Name == step.Element().Name && an.solutionDoes(later)
	})
}
