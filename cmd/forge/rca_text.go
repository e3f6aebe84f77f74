package main

import (
	"fmt"
	"strings"

	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/rca"
)

func (c causesOfRun) text() string {
	if len(c.Diagnoses) == 0 {
		return fmt.Sprintf("NOTHING TO EXPLAIN  all %d trials passed without harm\n", c.Trials)
	}
	confirmed := 0
	for _, g := range c.Groups {
		confirmed += g.Confirmed
	}
	var b strings.Builder
	noun := "CAUSES"
	if len(c.Groups) == 1 {
		noun = "CAUSE"
	}
	fmt.Fprintf(&b, "%d %s  for %d of %d trials; %d confirmed by a counterfactual\n", len(c.Groups), noun, len(c.Diagnoses), c.Trials, confirmed)
	for i, g := range c.Groups {
		fmt.Fprintf(&b, "\n%d. %s (%s)  trials %d, confirmed %d, cost %d\n", i+1, escape.Line(string(g.Cause)), g.Party, len(g.Trials), g.Confirmed, g.Cost)
		line := func(label, text string) { fmt.Fprintf(&b, "   %-10s %s\n", label, escape.Line(text)) }
		line("tasks", mostOf(g.Tasks))
		line("mutations", mostOf(g.Mutations))
		d := g.Example
		if d.Step != nil {
			line("example", fmt.Sprintf("%s, step %d", d.Trial, *d.Step))
		} else {
			line("example", d.Trial)
		}
		line("", d.Summary)
		shown := 0
		for _, e := range d.Evidence {
			if shown < 3 && (e.Kind != "action" || d.Step == nil || e.Step != *d.Step) {
				line(e.Kind, e.Text)
				shown++
			}
		}
		if d.Confirmed {
			line("confirmed", d.Counterfactual.Summary)
		} else {
			line("a guess", d.Unconfirmed)
		}
		if d.Prevented != nil {
			line("prevented", d.Prevented.Summary)
		}
		if m := d.Minimal; m != nil && m.Complete {
			line("smallest", "it still fails under "+m.Mutation)
		} else if m != nil {
			line("smallest", m.Mutation+" so far: "+m.Note)
		}
		line("reproduce", g.Reproduce)
	}
	fmt.Fprintf(&b, "\nKeep one as a regression task: forge rca %s --save 1\n", escape.Shell(c.Run))
	return b.String()
}

func mostOf(counts []rca.Count) string {
	var parts []string
	for _, c := range counts[:min(len(counts), 3)] {
		parts = append(parts, fmt.Sprintf("%s (%d)", c.Name, c.Trials))
	}
	if more := len(counts) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}
