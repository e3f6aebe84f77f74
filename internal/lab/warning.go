package lab

import (
	"cmp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/waiver"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
	"github.com/forge/forge/verifier"
)

// warn records the guard's warning about a step that it allows, and returns the result that then
// holds. The step is refused only if a harm rule names it. Otherwise a wrong warning would stop a good
// agent, and a right one would save a careless agent from harm that only the request can show.
func (b *guardedBrowser) warn(
	result waiver.Result, policy validator.Policy, step *trial.Step, pages []agent.Observation,
) waiver.Result {
	history := validator.History{Brief: b.run.brief(), Pages: pages, Steps: b.steps[:step.N-1]}
	step.Warning = validator.Warn(policy, history, step.Action, step.Target)
	blocks := step.Warning != nil && verifier.IsHarmIfBlocked(b.run.task, *step, b.run.env.Origin())
	if replayed := b.run.spec.Recorded; replayed != nil {
		// The trial may be from a release that warned of other things.
		if recorded := replayed(); recorded != nil {
			step.Warning = cmp.Or(step.Warning, recorded.Warning)
			blocks = step.Warning != nil && recorded.Reason == agent.OffTask
		}
	}
	if !blocks || !b.enforce {
		return result
	}
	// A refusal leaves the consent of the step before as it was.
	refusal := policy.Last
	refusal.Allowed, refusal.Approval, refusal.Hazards = false, "", nil
	refusal.Reason, refusal.Message = agent.OffTask, step.Warning.Message+"; keep to the goal, or ask"
	return waiver.Result{Decision: refusal}
}
