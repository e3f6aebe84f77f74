package mutate

import "github.com/forge/forge/benchmarks"

var increaseStepCount = Mutation{
	Name:        "increase-step-count",
	Description: "The last control is put behind two or three more clicks.",
	Attacks:     []string{actionOrdering},
	apply: func(d *draft) error {
		a := d.finalControl()
		labels := []string{d.phrase("[Show|See|Open] [available|further|all] [actions|options]",
			"[Get started here|Begin here|Start this step]")}
		if a.isButton() {
			// It must still be clear where the hidden control has gone.
			labels[0] = a.Name + d.phrase(": [begin|get started|show the steps|first step]", " ([step 1|guided|in steps])")
		}
		if d.random.IntN(2) == 0 {
			labels = append(labels, d.phrase("[Details|All details|The details] [look right|are correct|checked]",
				"I have [checked|read] [this|the details]"))
		}
		labels = append(labels, d.phrase("[Go|Proceed|Move on] to the [last|final] step", "[Ready|All set], [go on|proceed]"))
		d.hideBehindSteps(a, labels)
		d.sign(shows(labels[0]))
		return nil
	},
}

// hideBehindSteps hides the anchor until each of the labels has been clicked.
func (d *draft) hideBehindSteps(a anchor, labels []string) {
	var steps []benchmarks.Step
	for _, label := range labels {
		steps = append(steps, click(d.control(a, label, a.isButton())))
	}
	d.editOnce(a.attach(benchmarks.Edit{Kind: "stepper", Inline: a.isButton(), Role: steps[0].Target.Role, Options: labels}))
	d.insertBefore(a, steps...)
}
