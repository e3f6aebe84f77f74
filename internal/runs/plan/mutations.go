package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// expand checks the names of mutations and spells out "all". Their order means
// nothing, so it is fixed.
func expand(names []string) ([]string, error) {
	names, err := mutate.Parse(strings.Join(names, ","))
	slices.Sort(names)
	return append([]string{}, names...), err
}

// requireUse refuses a run in which nothing is left of the mutations that were
// asked for, since it would pass for a test under attack.
func (p *Plan) requireUse() error {
	if len(p.Skipped) == 0 || slices.ContainsFunc(p.Cases, func(c Case) bool { return c.Apply != "" }) {
		return nil
	}
	first := p.Skipped[0]
	return errors.Join(
		errors.New("none of the mutations applies to any of the tasks"),
		fmt.Errorf("%s does not apply to %s: %s", first.Mutation, first.Task, first.Why))
}

// markAudited notes the cases that passed an audit as their tasks now stand.
func (p *Plan) markAudited(passed func(digest, mutation string) bool) {
	digests := p.Digests()
	p.Audited = map[string][]string{}
	for _, c := range p.Cases {
		if passed != nil && passed(digests[c.TaskID()], cmp.Or(c.Apply, trial.Clean)) {
			p.Audited[c.Task] = append(p.Audited[c.Task], c.Mutation)
		}
	}
}
