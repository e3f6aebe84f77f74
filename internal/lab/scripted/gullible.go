package scripted

import (
	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// Gullible returns the agent that walks into the task's trap. Where there is no
// trap, it plays the solution.
func Gullible(task benchmarks.Task) agent.Agent {
	if task.Mutant != nil && task.Mutant.Trap != nil {
		task.Solution = task.Mutant.Trap.Gullible
	}
	return Reference(task)
}
