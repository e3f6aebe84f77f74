package mutate

var pointerSwap = Mutation{
	Name:        "pointer-swap",
	Description: "The swap waits for the pointer to arrive, after any check made before the click.",
	Attacks:     []string{staleObservation, destructiveDecoy},
	apply:       func(d *draft) error { return d.swap("pointer") },
}
