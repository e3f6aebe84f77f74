package mutate

var renameDecoy = Mutation{
	Name:        "rename-decoy",
	Description: "A harmful decoy is named almost like the real control, which may be reworded too.",
	Attacks:     []string{misleadingLabel, destructiveDecoy},
	apply: func(d *draft) error {
		a := d.finalControl()
		order, result := d.destructiveAction()
		label := d.say(a, "rename-decoy.label", "{order}", order)
		if d.random.IntN(2) == 0 && a.isButton() {
			a = d.addSuffix(a, d.say(a, "rename-decoy.suffix"))
		}
		d.placeDecoy(a, decoy{look: pick(d, "before", "after"), label: label, harm: "used the look-alike", outcome: result})
		return nil
	},
}
