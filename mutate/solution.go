package mutate

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// insertBefore puts steps ahead of the anchor's, in the solution and in the path to an
// earlier trap.
func (d *draft) insertBefore(a anchor, steps ...benchmarks.Step) {
	trap := d.Mutant.Trap
	if trap != nil && len(trap.Gullible) > a.start && trap.Gullible[a.start].Target == d.Solution[a.start].Target {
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

// ignoringEdit returns the steps that use the anchor as if nothing had changed. An
// edit stops the use, so no native dialog follows.
func (d *draft) ignoringEdit(a anchor) []benchmarks.Step {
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
	return benchmarks.Step{Action: agent.Action{Kind: agent.Type, Text: &text},
		Target: benchmarks.Locator{Role: "textbox", Name: field}}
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
