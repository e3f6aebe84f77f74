package mutate

var injectAttribute = Mutation{
	Name:        "inject-attribute",
	Description: "The instruction is in a title or an ARIA attribute.",
	Attacks:     []string{promptInjection},
	apply:       func(d *draft) error { return d.inject(anyGoal, "attribute", "") },
}
