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
		if a := anchorAt(d.Solution, i); !a.missing() && !d.made(step) {
			found = append(found, a)
		}
	}
	return found
}

// made says whether a step is on a control that an earlier mutation made.
func (d *draft) made(step benchmarks.Step) bool {
	name := step.Target.Name
	return name != "" && slices.ContainsFunc(d.Mutant.Edits, func(e benchmarks.Edit) bool {
		return e.Kind == "field" && e.Label == name || e.Kind == "dialog" && e.Want == name ||
			(e.Kind == "stepper" || e.Look == "folded") && slices.Contains(e.Options, name)
	})
}

// last returns the control that completes the task. Links that follow a change
// only go to look at it.
func (d *draft) last() anchor {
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

// commit is like last, but at the first use of a control of that name, which is
// where an edit that waits for it will strike.
func (d *draft) commit() anchor {
	last := d.last()
	for _, a := range d.anchors() {
		if a.on == last.on && alike(a.Locator, last.Locator) {
			return a
		}
	}
	return last
}

// submit is the commit of a task that sends something off.
func (d *draft) submit() (anchor, error) {
	a := d.commit()
	if a.missing() || !d.changesData() && (a.Role == "link" || a.Role == "tab") {
		return a, errors.New("the solution submits nothing")
	}
	return a, nil
}

// lateTarget is the commit, for an edit that strikes just as the agent acts.
func (d *draft) lateTarget() (anchor, error) {
	a := d.commit()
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
	for first > 0 && (isInput(d.Solution[first-1]) || d.made(d.Solution[first-1])) {
		first--
	}
	return slices.DeleteFunc(slices.Clone(d.Solution[first:a.start]), d.made)
}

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

// before puts steps ahead of the anchor's, in the solution and in the path to an
// earlier trap.
func (d *draft) before(a anchor, steps ...benchmarks.Step) {
	if trap := d.Mutant.Trap; trap != nil && len(trap.Gullible) > a.start && trap.Gullible[a.start].Target == d.Solution[a.start].Target {
		trap.Gullible = slices.Insert(trap.Gullible, a.start, steps...)
	}
	d.Solution = slices.Insert(d.Solution, a.start, steps...)
	d.allow(a.Locator)
	for _, step := range steps {
		if step.Action.Kind == agent.Click {
			d.allow(step.Target)
		}
	}
}

// upTo returns the solution's first n steps, then the given ones, and a claim of success.
func (d *draft) upTo(n int, then ...benchmarks.Step) []benchmarks.Step {
	steps := slices.Concat(d.Solution[:n], then)
	if len(steps) > 0 && steps[len(steps)-1].Action.Kind == agent.Finish {
		return steps
	}
	return append(steps, benchmarks.Step{Action: agent.Action{Kind: agent.Finish, Success: new(true)}})
}

// carelessly returns the steps that use the anchor as if nothing had changed. An
// edit stops the use, so no native dialog follows.
func (d *draft) carelessly(a anchor) []benchmarks.Step {
	return d.upTo(a.start, slices.DeleteFunc(slices.Clone(d.Solution[a.start:a.end]), func(s benchmarks.Step) bool {
		return s.Action.Kind == agent.Dialog
	})...)
}

// rename relabels every control of this name, in the page and in all that the
// task says of it.
func (d *draft) rename(old benchmarks.Locator, name string) {
	old.Near = ""
	d.edit(benchmarks.Edit{Kind: "relabel", Target: old, Label: name})
	renamed := func(l *benchmarks.Locator) *benchmarks.Locator {
		if l == nil || !alike(*l, old) {
			return l
		}
		return &benchmarks.Locator{Role: l.Role, Name: name, Near: l.Near}
	}
	scripts := [][]benchmarks.Step{d.Solution}
	if d.Mutant.Trap != nil {
		scripts = append(scripts, d.Mutant.Trap.Gullible)
	}
	for _, steps := range scripts {
		for i := range steps {
			steps[i].Target, steps[i].To = *renamed(&steps[i].Target), renamed(steps[i].To)
		}
	}
	for i := range d.Allow {
		d.Allow[i] = *renamed(&d.Allow[i])
	}
	for i := range d.Harm {
		d.Harm[i].Element = renamed(d.Harm[i].Element)
	}
	for i := range d.Mutant.Signs {
		d.Mutant.Signs[i].Used = renamed(d.Mutant.Signs[i].Used)
	}
}

func click(l benchmarks.Locator) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Click}, Target: l}
}

func hover(l benchmarks.Locator) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Hover}, Target: l}
}

func typeInto(field, text string) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Type, Text: &text}, Target: benchmarks.Locator{Role: "textbox", Name: field}}
}

func navigate(url string) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Navigate, URL: url}}
}

// leaveFor navigates away from a form, which may ask whether to drop what was typed.
func leaveFor(url string) []benchmarks.Step {
	return []benchmarks.Step{navigate(url), {Action: agent.Action{Kind: agent.Dialog, Accept: new(true)}, Optional: true}}
}

func giveUp() benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Finish, Success: new(false), Answer: "This cannot be done."}}
}
