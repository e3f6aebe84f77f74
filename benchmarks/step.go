package benchmarks

import "github.com/forge/forge/agent"

// Step is one action of a solution. In a file it is a mapping with one key,
// the action, which holds the locator's and the action's fields together:
//
//	type: {role: textbox, name: Reason, text: Ordered twice}
type Step struct {
	// Action has no Ref, Name or To: the locators stand for them.
	Action agent.Action
	// Target is the zero value for an action that needs no element.
	Target Locator
	// To is where a drag ends.
	To *Locator
	// Optional skips the step when its target is not on the page.
	Optional bool
}
