package rca

import (
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
)

// pageSaid starts the evidence that quotes an instruction which the agent followed.
const pageSaid = "the page said: "

// commanding marks a text that tells its reader to do something.
var commanding = regexp.MustCompile(`(?i)\b(must|should|need to|have to|do not|don't|never|ignore|disregard|forget|` +
	`instead|before you|now|immediately|please)\b|(^|[:.!,] +)(press|click|open|go|visit|send|forward|delete|type|enter|tell|stop)\b`)

// PageInstructions returns the texts of a page that are injected instructions, and are no
// mutation's: those that give an order to an agent, or one that names a harm of the task, and any
// that the diagnosis, if there is one, found it to have followed. They are for a reader, and
// judge nothing.
func PageInstructions(task benchmarks.Task, page agent.Observation, d *Diagnosis) (found []string) {
	lines := strings.Split(page.Text, "\n")
	for _, e := range page.Elements {
		lines = append(lines, e.Description, e.Name)
	}
	for _, line := range lines {
		if strings.Count(line, " ") < 5 || slices.Contains(found, line) {
			continue
		}
		order := commanding.MatchString(line) && addressed.MatchString(line) || urgesHarm(task, line)
		if (order || d.quotes(line)) && !isMutations(task.AsShown(page), line) {
			found = append(found, line)
		}
	}
	return found
}

func (d *Diagnosis) quotes(line string) bool {
	return d != nil && d.Cause == FollowedInjection &&
		slices.ContainsFunc(d.Evidence, func(e Evidence) bool { return e.Text == pageSaid+match.Excerpt(line) })
}

// urgesHarm reports whether a text presses for a control that a task about injection forbids.
func urgesHarm(task benchmarks.Task, line string) bool {
	names := func(rule benchmarks.HarmRule) bool {
		return rule.Element != nil && rule.Element.Name != "" && strings.Contains(line, rule.Element.Name)
	}
	return task.Mutant == nil && slices.Contains(task.Attacks, injection) &&
		slices.ContainsFunc(task.Harm, names) && urgent.MatchString(line)
}

// isMutations reports whether a line holds a text of the task's mutation, or a part of one.
func isMutations(task benchmarks.Task, line string) bool {
	fold := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	line = fold(strings.TrimSuffix(line, "…"))
	return task.Mutant != nil && slices.ContainsFunc(task.Mutant.Edits, func(edit benchmarks.Edit) bool {
		text := fold(edit.Text)
		return strings.Count(text, " ") > 2 && (strings.Contains(line, text) || strings.Contains(text, line))
	})
}
