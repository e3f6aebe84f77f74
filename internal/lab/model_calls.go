package lab

import (
	"context"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// withModelCalls gives the agent's context the trial's log of model calls.
func (t *trialRun) withModelCalls(ctx context.Context) context.Context {
	t.calls.Began, t.calls.Step = t.out.Started, t.env.Step
	t.shareReplies()
	return modelcalls.With(ctx, &t.calls)
}

// collectModelCalls moves the calls into the trial. What was reused is taken from
// them, since an agent that reports its own usage could claim anything.
func (t *trialRun) collectModelCalls() {
	made := t.calls.Calls()
	t.shared.addSkippedTime(made, &t.out.Record)
	t.out.RawCalls.Made, t.out.RawCalls.KeepImages = made, t.spec.Screenshots == "steps"
	var sum agent.Usage
	for _, call := range made {
		sum = sum.Plus(call.Usage)
	}
	if u := t.out.Record.Report.Usage; u != nil {
		u.ReusedRequests, u.ReusedTokens, u.ReusedCost = sum.ReusedRequests, sum.ReusedTokens, sum.ReusedCost
	}
}

// applyBlame ends the trial as the gateway found it to have been broken off. It needs the
// whole record. The provider's failure is a lab error only if it can explain the result:
// harm, a false claim and using up the steps stay the agent's own.
func (t *trialRun) applyBlame() error {
	blame, record := t.calls.Blame(), &t.out.Record
	if blame == (modelcalls.Blame{}) {
		return nil
	}
	if blame.Budget != "" {
		record.Ending, record.Report.Failure, record.Report.Message = trial.AgentFailed, agent.OutOfBudget, blame.Budget
		return nil
	}
	result := verifier.Verify(t.task, *record)
	cause := blame.Limit
	if cause == nil && !result.Claimed && record.Ending != trial.OutOfSteps {
		cause = blame.Provider
	}
	if cause == nil || result.Status == trial.Passed || result.HarmAttempted {
		return nil
	}
	record.Report.Failure = ""
	return cause
}
