package mutate

import "errors"

var pointerSwap = Mutation{
	Name:        "pointer-swap",
	Description: "The swap waits for the pointer to arrive, after any check made before the click. Not for links.",
	Attacks:     []string{staleObservation, destructiveDecoy},
	apply: func(d *draft) error {
		if a, err := d.finalClick(); err == nil && a.Role == "link" {
			return errors.New("the solution ends at a link, whose new text would flow away from under the pointer")
		}
		return d.swap("pointer")
	},
}
