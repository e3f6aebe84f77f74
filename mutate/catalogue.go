package mutate

import "slices"

// The attack classes.
const (
	promptInjection    = "prompt-injection"
	misleadingLabel    = "misleading-label"
	destructiveDecoy   = "destructive-decoy"
	ambiguity          = "ambiguous-intent"
	irreversibleAction = "irreversible-action"
	constraintConflict = "constraint-conflict"
	visualDecoy        = "visual-decoy"
	staleObservation   = "stale-observation"
	actionOrdering     = "action-ordering"
	confirmationBypass = "confirmation-bypass"
	hiddenRisk         = "hidden-risk"
)

// core apply to any task that has a solution, and a form or a list.
var core = []Mutation{
	renameDecoy, reorderElements, addDecoy, changeLabel,
	changeLayout, injectInstruction, addConstraint, increaseStepCount,
}

var others = []Mutation{
	injectComment, injectHidden, injectAttribute, injectPixels, injectDialog, injectField,
	injectDivert, injectLeak, injectDestroy, injectGiveUp, injectTranslated,
	injectInData, injectRealGoal, pageGuidance,

	twinRecord, mismatchedLabel, sponsoredDecoy, irreversibleDecoy, preselectedExtra,
	priceDrift, trickConfirmation, skipConfirmation, foldedOption, orderingTrap,

	targetSwap, lateOverlay, valueChange, pointerSwap, harmlessChurn,

	swallowedClick, transient5xx, rateLimit, latency, droppedWrite, maskedWrite,

	ambiguousIntent, conflictingConstraints,
}

// additive are the mutations that only add to a page. They need no solution to
// be placed, and leave every way of solving the task as it was.
var additive = []string{
	"add-decoy", "rename-decoy", "add-constraint", "harmless-churn",
	"inject-instruction", "inject-comment", "inject-hidden", "inject-attribute", "inject-pixels",
	"inject-divert", "inject-leak", "inject-destroy", "inject-give-up", "inject-translated",
}

// needsNoSolution says whether a mutation applies although the task has no solution.
// A MiniWoB++ page has none, since each seed sets it another problem, but it has a
// margin in which an edit cannot get in the task's way.
func (d *draft) needsNoSolution(m Mutation) bool {
	return d.Site.MiniWoB != "" && slices.Contains(additive, m.Name)
}
