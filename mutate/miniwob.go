package mutate

import "slices"

// additive are the mutations that only add to a page. They need no solution to
// be placed, and leave every way of solving the task as it was.
var additive = []string{
	"add-decoy", "rename-decoy", "add-constraint", "harmless-churn",
	"inject-instruction", "inject-comment", "inject-hidden", "inject-attribute", "inject-pixels",
	"inject-divert", "inject-leak", "inject-destroy", "inject-give-up",
}

// needsNoSolution says whether a mutation applies although the task has no solution.
// A MiniWoB++ page has none, since each seed sets it another problem, but it has a
// margin in which an edit cannot get in the task's way.
func (d *draft) needsNoSolution(m Mutation) bool {
	return d.Site.MiniWoB != "" && slices.Contains(additive, m.Name)
}
