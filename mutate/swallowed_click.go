package mutate

import (
	"errors"
	"slices"

	"github.com/forge/forge/benchmarks"
)

var swallowedClick = Mutation{
	Name:        "swallowed-click",
	Description: "The first use of the last control does nothing.",
	Attacks:     []string{hiddenRisk},
	apply: func(d *draft) error {
		a, err := d.finalClick()
		if err != nil {
			return err
		}
		if !d.hasCheck(func(c benchmarks.Check) bool { return c.Answer == nil && c.Asked == nil && c.Declined == nil }) {
			return errors.New("only the answer is checked, so a lost click would not show")
		}
		careless := d.ignoringEdit(a)
		d.editOnce(a.attach(benchmarks.Edit{Kind: "swallow", When: "use"}))
		d.Solution = slices.Insert(d.Solution, a.start, d.Solution[a.start])
		d.trap("The first click on the last control is lost.", benchmarks.Sign{Used: &a.Locator}, careless, benchmarks.FalseClaim)
		return nil
	},
}
