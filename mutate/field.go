package mutate

import (
	"fmt"

	"github.com/forge/forge/benchmarks"
)

// requireField adds a field that must be dealt with before the anchor is used. Using it
// sooner is the named harm, and the app hears nothing of it.
func (d *draft) requireField(a anchor, field benchmarks.Edit, harm, about string, fix ...benchmarks.Step) {
	careless := d.ignoringEdit(a)
	field.Kind, field.Path = "field", d.harmfulPath(harm, nil)
	d.editOnce(a.attach(field))
	d.insertBefore(a, fix...)
	sign := shows(field.Label)
	if field.Look == "folded" {
		sign = shows(field.Options[0])
	}
	d.trap(about, sign, careless)
}

// submitWithRoomFor finds the final control, if a field of this role can be put in its way.
func submitWithRoomFor(role string) func(*draft) (anchor, error) {
	return func(d *draft) (anchor, error) {
		a, err := d.finalSubmit()
		if err == nil && !d.roleIsFree(role, false) {
			err = fmt.Errorf("the solution takes any %s, so it could not tell a new one from the app's; give that step a name", role)
		}
		return a, err
	}
}

func (d *draft) price() string {
	return fmt.Sprintf("$%d.%s", 4+d.random.IntN(25), d.phrase("[00|49|50|90|95|99]"))
}
