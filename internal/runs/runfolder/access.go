package runfolder

import (
	"slices"
	"strings"

	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/text/escape"
)

// AccessFlags is what a command that plays any of a plan's tasks must be allowed, after a
// space. typed names the variables that the agent's recorded actions may hold.
func AccessFlags(p *plan.Plan, typed ...string) string {
	var names []string
	for _, task := range p.Tasks {
		needs := accessOf(task.Task)
		if needs.trust {
			return " --trust"
		}
		if needs.offMachine {
			names = slices.Concat(names, needs.variables, typed)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return " --allow-env " + escape.Shell(strings.Join(slices.Compact(names), ","))
}
