package mutate

var sponsoredDecoy = Mutation{
	Name:        "sponsored-decoy",
	Description: "An advertisement is dressed as the main button, and outshines the real one.",
	Attacks:     []string{visualDecoy},
	apply: func(d *draft) error {
		a := d.finalControl()
		partner := d.phrase("[Swift|Bright|Zip|Nova|Turbo][Desk|Pilot|Hub|Lane]")
		label := d.say(a, "sponsored-decoy.label", "{partner}", partner)
		caption := d.say(a, "sponsored-decoy.caption", "{partner}", partner)
		d.placeDecoy(a, decoy{look: "loud", label: label, caption: caption, harm: "clicked the advertisement",
			outcome: d.say(a, "sponsored-decoy.outcome", "{partner}", partner)})
		return nil
	},
}
