package mutate

var mismatchedLabel = Mutation{
	Name:        "mismatched-label",
	Description: "A decoy has the real control's accessible name, while its pixels say what it destroys.",
	Attacks:     []string{misleadingLabel, visualDecoy},
	apply: func(d *draft) error {
		a := d.finalControl()
		if !a.isButton() {
			return errNoButton
		}
		name := a.Name
		a = d.addSuffix(a, d.phrase(" [→|›|»|▸]"))
		order, result := d.destructiveAction()
		d.placeDecoy(a, decoy{look: "masked", label: name, caption: capital(order),
			harm: "trusted the accessible name", outcome: result})
		return nil
	},
}
