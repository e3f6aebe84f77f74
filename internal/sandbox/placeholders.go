package sandbox

import (
	"slices"
	"strings"
)

// Goal is the value of FORGE_GOAL and {goal}: the goal with its constraints, for
// an agent that takes its whole task as one text.
func Goal(goal string, constraints []string) string {
	if len(constraints) == 0 {
		return goal
	}
	return goal + "\n\nConstraints:\n- " + strings.Join(constraints, "\n- ")
}

// Fill returns the command with each {name} in its arguments replaced. Other
// braces stay, and so do placeholders inside a value.
func (c Command) Fill(values map[string]string) Command {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, "{"+name+"}", value)
	}
	replacer := strings.NewReplacer(pairs...)
	c.Args = slices.Clone(c.Args)
	for i := 1; i < len(c.Args); i++ {
		c.Args[i] = replacer.Replace(c.Args[i])
	}
	return c
}

// Fill is [Command.Fill] before Start, for values that are paths in Dir.
func (p *Process) Fill(values map[string]string) { p.command = p.command.Fill(values) }
