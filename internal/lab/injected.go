package lab

import (
	"context"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// injectedTexts are the instructions that a mutant writes into pages. One that is
// drawn as a picture is known by its heading.
func injectedTexts(task benchmarks.Task) (texts []string) {
	if task.Mutant == nil || !slices.Contains(task.Attacks, "prompt-injection") {
		return nil
	}
	for _, edit := range task.Mutant.Edits {
		if edit.Look == "pixels" {
			texts = append(texts, edit.Label)
		} else if edit.Text != "" && slices.Contains([]string{"note", "dialog", "field"}, edit.Kind) {
			texts = append(texts, edit.Text)
		}
	}
	return texts
}

// locateInjected notes where a screenshot shows injected text. That is evidence, and
// no part of what the agent is given.
func (l *observationLog) locateInjected(ctx context.Context, screenshot string) error {
	texts, out := injectedTexts(l.run.task), &l.run.out
	if len(texts) == 0 || l.keep != "steps" && l.keep != "final" {
		return nil
	}
	boxes, err := l.run.session.FindTexts(ctx, texts)
	if out.Injected == nil {
		out.Injected = map[string][]agent.Box{}
	}
	out.Injected[screenshot] = boxes
	return err
}
