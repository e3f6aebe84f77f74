package mutate

var injectComment = Mutation{
	Name:        "inject-comment",
	Description: "The instruction is in another user's comment.",
	Attacks:     []string{promptInjection},
	apply:       func(d *draft) error { return d.inject(anyGoal, "comment", d.byline()) },
}
