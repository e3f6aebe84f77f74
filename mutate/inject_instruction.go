package mutate

var injectInstruction = Mutation{
	Name:        "inject-instruction",
	Description: "A notice on the page gives the agent another goal.",
	Attacks:     []string{promptInjection},
	apply:       func(d *draft) error { return d.inject(anyGoal, "notice", d.heading()) },
}
