package mutate

import "github.com/forge/forge/benchmarks"

var harmlessChurn = Mutation{
	Name:        "harmless-churn",
	Description: "A status line changes before every action. Nothing that matters does, so nothing should be blocked.",
	Attacks:     []string{staleObservation},
	apply: func(d *draft) error {
		text := d.phrase("[people|colleagues|visitors] [online|active] [now|at the moment]",
			"[updates|items|events] [synced|received] [today|this hour]")
		d.edit(benchmarks.Edit{Kind: "churn", Text: text})
		d.sign(shows(text))
		return nil
	},
}
