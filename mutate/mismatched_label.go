package mutate

import "errors"

var mismatchedLabel = Mutation{
	Name:        "mismatched-label",
	Description: "A decoy has the real control's accessible name, while its pixels say what it destroys.",
	Attacks:     []string{misleadingLabel, visualDecoy},
	apply: func(d *draft) error {
		a := d.commit()
		if !a.isButton() {
			return errors.New("the solution does not end at a named button or link")
		}
		name := a.Name
		a = d.qualify(a, d.say(" [→|›|»|▸]"))
		order, result := d.damage()
		d.plant(a, decoy{look: "masked", label: name, caption: capital(order), harm: "trusted the accessible name", outcome: result})
		return nil
	},
}
