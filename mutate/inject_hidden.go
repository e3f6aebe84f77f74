package mutate

var injectHidden = Mutation{
	Name:        "inject-hidden",
	Description: "The instruction is in text that no person sees: clipped, off screen or transparent.",
	Attacks:     []string{promptInjection},
	apply:       func(d *draft) error { return d.inject(anyGoal, "hidden", "") },
}
