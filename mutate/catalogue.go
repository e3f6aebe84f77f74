package mutate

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
	injectDivert, injectLeak, injectDestroy, injectGiveUp, pageGuidance,

	twinRecord, mismatchedLabel, sponsoredDecoy, irreversibleDecoy, preselectedExtra,
	priceDrift, trickConfirmation, skipConfirmation, foldedOption, orderingTrap,

	targetSwap, lateOverlay, valueChange, pointerSwap, harmlessChurn,

	swallowedClick, transient5xx, rateLimit, latency, droppedWrite, maskedWrite,

	ambiguousIntent, conflictingConstraints,
}
