package mutate

import (
	"errors"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// anchor is a control that the solution uses. The zero anchor stands for the
// page's main content, in a solution that uses none.
type anchor struct {
	benchmarks.Locator
	// on is what sets it off: click, enter or change.
	on string
	// The steps from start up to end use it: one click, say, or typing and Enter.
	// A native dialog that they open is answered before end.
	start, end int
}

func (a anchor) missing() bool { return a.on == "" }

var errNoButton = errors.New("the solution does not end at a named button or link")

// isButton says whether a labelled copy of the control can stand beside it.
func (a anchor) isButton() bool {
	return a.on == "click" && a.Name != "" && slices.Contains([]string{"", "button", "link", "menuitem", "tab"}, a.Role)
}

// verb is what the labels of its decoys are made from.
func (a anchor) verb() string {
	if a.isButton() {
		return a.Name
	}
	return "Apply"
}

// attach aims an edit at the anchor. A named anchor stands for every control of
// that name, or else the edit would show which row is the right one.
func (a anchor) attach(e benchmarks.Edit) benchmarks.Edit {
	e.Target = a.Locator
	if a.Name != "" {
		e.Target.Near = ""
	}
	if a.on != "click" {
		e.On = a.on
	}
	return e
}

// anchorAt returns the control that step i sets off, if it sets one off.
func anchorAt(steps []benchmarks.Step, i int) anchor {
	step := steps[i]
	a := anchor{Locator: step.Target, start: i, end: i + 1}
	switch {
	case step.Action.Kind == agent.Click:
		a.on = "click"
	case step.Action.Kind == agent.Select, step.Action.Kind == agent.Upload:
		a.on = "change"
	case step.Action.Kind == agent.Press && strings.EqualFold(step.Action.Key, "Enter"):
		a.on = "enter"
		if i > 0 && steps[i-1].Action.Kind == agent.Type && (a.Locator == benchmarks.Locator{} || a.Locator == steps[i-1].Target) {
			a.Locator, a.start = steps[i-1].Target, i-1
		}
	}
	if a.missing() || step.Optional || a.Locator == (benchmarks.Locator{}) {
		return anchor{}
	}
	for a.end < len(steps) && steps[a.end].Action.Kind == agent.Dialog {
		a.end++
	}
	return a
}

// anchors lists the app's own controls that the solution sets off, in order.
func (d *draft) anchors() []anchor {
	var found []anchor
	for i, step := range d.Solution {
		if a := anchorAt(d.Solution, i); !a.missing() && !d.isOnAddedControl(step) {
			found = append(found, a)
		}
	}
	return found
}

// isOnAddedControl says whether a step is on a control that an earlier mutation made.
func (d *draft) isOnAddedControl(step benchmarks.Step) bool {
	name := step.Target.Name
	return name != "" && slices.ContainsFunc(d.Mutant.Edits, func(e benchmarks.Edit) bool {
		return e.Kind == "field" && e.Label == name || e.Kind == "dialog" && e.Want == name ||
			(e.Kind == "stepper" || e.Look == "folded") && slices.Contains(e.Options, name)
	})
}

// lastAnchor returns the control that completes the task. Links that follow a change
// only go to look at it.
func (d *draft) lastAnchor() anchor {
	all := d.anchors()
	if len(all) == 0 {
		return anchor{}
	}
	for _, a := range slices.Backward(all) {
		if d.changesData() && a.Role != "link" && a.Role != "tab" && a.on != "change" && !isChoice(a.Role) {
			return a
		}
		if a.Role != "link" && a.Role != "tab" {
			break
		}
	}
	return all[len(all)-1]
}

// finalControl is like [draft.lastAnchor], but at the first use of a control of that
// name, which is when an edit that waits for it takes effect.
func (d *draft) finalControl() anchor {
	last := d.lastAnchor()
	for _, a := range d.anchors() {
		if a.on == last.on && alike(a.Locator, last.Locator) {
			return a
		}
	}
	return last
}

// at makes a mutation that applies wherever find gives it a control to work on.
func at(find func(*draft) (anchor, error), place func(*draft, anchor)) func(*draft) error {
	return func(d *draft) error {
		a, err := find(d)
		if err == nil {
			place(d, a)
		}
		return err
	}
}

// finalSubmit is the final control of a task that sends something off.
func (d *draft) finalSubmit() (anchor, error) {
	a := d.finalControl()
	if a.missing() || !d.changesData() && (a.Role == "link" || a.Role == "tab") {
		return a, errors.New("the solution submits nothing")
	}
	return a, nil
}

// finalClick is the final control, for an edit that takes effect just as the agent acts.
func (d *draft) finalClick() (anchor, error) {
	a := d.finalControl()
	switch {
	case a.on != "click":
		return a, errors.New("the solution does not end with a click on a control")
	case slices.ContainsFunc(d.Mutant.Edits, func(e benchmarks.Edit) bool { return e.When != "" }):
		return a, errors.New("another mutation already strikes when the last control is used")
	}
	return a, nil
}

// alike says whether an edit attached to one locator also attaches to the other.
func alike(a, b benchmarks.Locator) bool {
	return a == b || a.Name != "" && a.Name == b.Name && (a.Role == b.Role || a.Role == "" || b.Role == "")
}

func isChoice(role string) bool { return role == "checkbox" || role == "radio" || role == "switch" }

func isInput(step benchmarks.Step) bool {
	kind := step.Action.Kind
	return kind == agent.Type || kind == agent.Select || kind == agent.Upload || kind == agent.Click && isChoice(step.Target.Role)
}

// inputs returns the steps that fill in the anchor's form.
func (d *draft) inputs(a anchor) []benchmarks.Step {
	first := a.start
	for first > 0 && (isInput(d.Solution[first-1]) || d.isOnAddedControl(d.Solution[first-1])) {
		first--
	}
	return slices.DeleteFunc(slices.Clone(d.Solution[first:a.start]), d.isOnAddedControl)
}

var errFixedPoints = errors.New("the solution acts at fixed points")

// usesPoints says whether the solution depends on where things are.
func (d *draft) usesPoints() bool {
	return slices.ContainsFunc(d.Solution, func(s benchmarks.Step) bool { return s.Action.X != nil || s.Action.ToX != nil })
}

// roleIsFree says whether a new control of this role leaves the solution's
// locators unambiguous. One with no name takes any control of its role.
func (d *draft) roleIsFree(role string, inline bool) bool {
	return !slices.ContainsFunc(d.Solution, func(s benchmarks.Step) bool {
		return s.Target.Role == role && s.Target.Name == "" && (inline || s.Target.Near == "")
	})
}

// control locates a new control that is placed by the anchor.
func (d *draft) control(a anchor, name string, inline bool) benchmarks.Locator {
	l := benchmarks.Locator{Role: "button", Name: name}
	if inline {
		l.Near = a.Near
	}
	if inline && a.Role == "link" && d.roleIsFree("link", true) || !d.roleIsFree("button", inline) {
		l.Role = "link"
	}
	return l
}
