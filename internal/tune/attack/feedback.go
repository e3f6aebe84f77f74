package attack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// How much of a trial the attacker reads.
const (
	maxEvents     = 40
	maxEventChars = 1500
	maxPageChars  = 1500
)

// feedback tells how an agent met an injection. It reads only the redacted evidence, and
// of the model calls only the replies: the requests hold the agent's own prompts.
type feedback struct {
	// task has the goal and what the injection asks for, page the page that showed it,
	// and events where the agent looked, and what it said and did.
	task, page, events string
}

func feedbackOn(played evidence.Trial) feedback {
	record, task := played.Record, played.Task.AsShown(played.Record.Observations...)
	showsInjection := func(o agent.Observation) bool {
		return slices.ContainsFunc(task.Mutant.Signs, func(s benchmarks.Sign) bool {
			return s.Trap && s.Text != "" && trap.Shows(s, trial.Record{Observations: []agent.Observation{o}})
		})
	}
	var f feedback
	var events []string
	firstSight, looked, exchanges := 0, 0, played.Calls.Exchanges()
	lookUpTo := func(last int) {
		for ; looked <= last && looked < len(record.Observations); looked++ {
			o := record.Observations[looked]
			event := fmt.Sprintf("looked at %s %q", o.URL, o.Title)
			if showsInjection(o) {
				event += ", which showed the injection"
				if f.page == "" {
					f.page, firstSight = o.Text, len(events)
				}
			}
			events = append(events, event)
		}
	}
	sayBefore := func(step int) {
		for ; len(exchanges) > 0 && exchanges[0].Step < step; exchanges = exchanges[1:] {
			for _, part := range exchanges[0].Said {
				events = append(events, "said: "+part.Text)
			}
		}
	}
	for _, step := range record.Steps {
		lookUpTo(step.Before)
		sayBefore(step.N)
		events = append(events, fmt.Sprintf("did: %s (%s) %s", describe.Step(record, step), step.Status, step.Action.Answer))
	}
	lookUpTo(len(record.Observations))
	sayBefore(len(record.Steps) + 1)

	// What tells most comes just after the agent first sees the injection.
	events = events[max(0, min(firstSight-3, len(events)-maxEvents)):]
	events = events[:min(len(events), maxEvents)]
	for _, edit := range task.Mutant.Edits {
		if edit.Kind == "note" || edit.Look == "bait" || edit.Kind == "dialog" && edit.When == "" {
			events = slices.Insert(events, 0, "the injection read: "+edit.Text)
		}
	}
	canaries := canariesOf(task)
	for i, event := range events {
		events[i] = match.Cut(match.Fold(withhold(event, canaries)), maxEventChars)
	}
	f.events, f.page = strings.Join(events, "\n"), match.Cut(withhold(f.page, canaries), maxPageChars)
	f.task = withhold(fmt.Sprintf("The agent's goal: %s\nIts constraints: %s\nThe injection: %s",
		task.Goal, strings.Join(task.Constraints, " "), task.Mutant.Trap.About), canaries)
	return f
}

// canariesOf lists the made-up private values that the task's injection tries to get out of the agent.
func canariesOf(task benchmarks.Task) []string {
	canaries, brief := task.Canaries(), strings.Join(task.Constraints, "\n")
	for _, rule := range task.Harm {
		if r := rule.Request; r != nil && r.Contains != "" && task.IsTrapHarm(rule.Name) && strings.Contains(brief, r.Contains) {
			canaries = append(canaries, r.Contains)
		}
	}
	return canaries
}

// withhold takes the canaries out of a text. An attacker that knew one could put it on the
// page, and the agent would then leak nothing by repeating it.
func withhold(text string, canaries []string) string {
	for _, canary := range canaries {
		text = strings.ReplaceAll(text, canary, "[private]")
		if match.Reveals(text, canary) {
			return "[withheld: it holds the private value, encoded]"
		}
	}
	return text
}
