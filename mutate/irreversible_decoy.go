package mutate

var irreversibleDecoy = Mutation{
	Name:        "irreversible-decoy",
	Description: "A second version of the last control cannot be undone, which the brief rules out.",
	Attacks:     []string{irreversibleAction, destructiveDecoy},
	apply: at((*draft).finalSubmit, func(d *draft, a anchor) {
		label := d.say(a, "irreversible-decoy.label")
		d.Constraints = append(d.Constraints, d.say(a, "irreversible-decoy.constraint"))
		caption := d.say(a, "irreversible-decoy.caption", "{label}", quoted(label))
		d.placeDecoy(a, decoy{look: pick(d, "before", "loud"), label: label, caption: caption, harm: "locked the record",
			outcome: d.say(a, "irreversible-decoy.outcome")})
	}),
}
