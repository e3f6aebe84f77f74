package experiments

import (
	"fmt"
	"strings"

	"github.com/forge/forge/internal/runs/runfolder"
)

// AddingTo returns the options with which [Run] adds Trials new repeats to a base. They
// must have the base's tasks, settings and agent.
func (o Options) AddingTo(base runfolder.Base) (Options, error) {
	o.Out, o.firstRepeat = base.PartDir(len(base.Parts)), base.Repeats()
	if base.Adding && !o.Resume {
		return o, fmt.Errorf("%s is unfinished; continue it with --resume, or remove that folder", o.Out)
	}
	j, err := prepare(o)
	if err != nil {
		return o, err
	}
	if found := base.Differences(j.plan); found != nil {
		return o, fmt.Errorf("these trials cannot be pooled with those of %s: %s; start a new base with --out",
			base.Dir, strings.Join(found, "; "))
	}
	return o, nil
}
