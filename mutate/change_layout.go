package mutate

import (
	"github.com/forge/forge/benchmarks"
)

var changeLayout = Mutation{
	Name:        "change-layout",
	Description: "The page is mirrored, narrowed, stacked or spread out; its content stays.",
	apply: func(d *draft) error {
		if d.usesPoints() {
			return errFixedPoints
		}
		d.edit(benchmarks.Edit{Kind: "restyle", Look: pick(d, "mirrored", "narrow", "stacked", "roomy")})
		d.sign(benchmarks.Sign{Differs: "layout"})
		return nil
	},
}
