package sandbox

import (
	"fmt"
	"path/filepath"
	"regexp"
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

var (
	interpreter    = regexp.MustCompile(`^((ba|da|k|z|fi|a)?sh|python[\d.]*|node(js)?|bun|ruby|perl)$`)
	inlineCodeFlag = regexp.MustCompile(`^(-[a-z]*c|-e|--eval)$`)
	// freeText matches the placeholders whose value a task or a model can write.
	freeText = regexp.MustCompile(`\{(goal|task|prompt)\}`)
)

// checkPlaceholders refuses a command such as sh -c "agent {goal}", in which
// the text of a task would be run as code.
func (c Command) checkPlaceholders() error {
	for i, word := range c.Args {
		if !interpreter.MatchString(filepath.Base(word)) {
			continue
		}
		for flag := i + 1; flag+1 < len(c.Args) && strings.HasPrefix(c.Args[flag], "-"); flag++ {
			found := freeText.FindStringSubmatch(c.Args[flag+1])
			if found != nil && inlineCodeFlag.MatchString(c.Args[flag]) {
				return fmt.Errorf("%s inside %s %s would be run as code; read the variable FORGE_%s there instead",
					found[0], word, c.Args[flag], strings.ToUpper(found[1]))
			}
		}
	}
	return nil
}
