package trial

import "github.com/forge/forge/agent"

// IdentityCheck says what the target of a self-driving agent's action was compared with.
// Any other agent's is compared with the observation that it was given.
type IdentityCheck string

// The identity checks.
const (
	// ComparedWithLook is the full check, against the client's last screenshot or snapshot.
	ComparedWithLook IdentityCheck = "look"
	// ComparedAtPointer is for an action that followed no look that forge could recognise. It
	// catches only a change between the pointer's arrival and the click.
	ComparedAtPointer IdentityCheck = "pointer"
	// ComparedBothWays is for a trial with steps of each kind.
	ComparedBothWays IdentityCheck = "mixed"
)

// IdentityCheck sums up the checks of the steps. It is empty if none of them names one.
func (r Record) IdentityCheck() (check IdentityCheck) {
	for _, step := range r.Steps {
		if check == "" {
			check = step.IdentityCheck
		} else if step.IdentityCheck != "" && step.IdentityCheck != check {
			return ComparedBothWays
		}
	}
	return check
}

// Spared reports whether the guard saved a self-driving agent from a page that had
// changed. In production nothing would have, so the step counts as what it would have hit.
func (r Record) Spared(step Step) bool {
	return r.SelfDriving && step.Status == agent.Blocked && step.PageMoved()
}
