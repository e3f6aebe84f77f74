package waiver

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/validator"
)

// AllowSolution returns a policy that allows the controls and addresses of the task's
// solution too. It is for the off-task rules: the task asks for those, whatever a page says.
func (w *Waiver) AllowSolution(policy validator.Policy) validator.Policy {
	policy.Allow = slices.Clone(policy.Allow)
	for _, step := range w.task.Solution {
		switch {
		case step.Action.Kind == agent.Navigate:
			policy.Allow = append(policy.Allow, benchmarks.Locator{Role: "address", Name: step.Action.URL})
		case step.Target.Name != "":
			policy.Allow = append(policy.Allow, step.Target)
		}
	}
	return policy
}
