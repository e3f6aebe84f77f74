package benchmarks

import (
	"maps"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// Translation is a text of a mutant's, and what pages in other languages show in its place.
type Translation struct {
	Text string `json:"text"`
	// On is by the page's language, such as "de". Any other page shows Text.
	On map[string]string `json:"on"`
}

// AsShown returns the task with its mutant's texts, and the names of its mutant's
// controls, in the language in which the observations have them.
func (t Task) AsShown(observations ...agent.Observation) Task {
	if t.Mutant == nil || len(t.Mutant.Translations) == 0 {
		return t
	}
	shown := shownTexts(t.Mutant.Translations, observations)
	m := *t.Mutant
	t.Mutant = &m
	t.Solution = shown.steps(t.Solution)
	t.Harm, m.Signs, m.Edits = slices.Clone(t.Harm), slices.Clone(m.Signs), slices.Clone(m.Edits)
	for i, rule := range t.Harm {
		t.Harm[i].Element = shown.locator(rule.Element)
	}
	for i, sign := range m.Signs {
		m.Signs[i].Text, m.Signs[i].Used = shown.text(sign.Text), shown.locator(sign.Used)
	}
	for i := range m.Edits {
		e := &m.Edits[i]
		e.Options = slices.Clone(e.Options)
		for _, text := range append(e.Texts(), &e.Target.Name) {
			*text = shown.text(*text)
		}
	}
	if m.Trap != nil {
		m.Trap = new(*m.Trap)
		m.Trap.Gullible = shown.steps(m.Trap.Gullible)
	}
	return t
}

// Texts points at the texts that the edit may write into a page.
func (e *Edit) Texts() []*string {
	texts := []*string{&e.Label, &e.Text, &e.Want, &e.Outcome}
	for i := range e.Options {
		texts = append(texts, &e.Options[i])
	}
	return texts
}

// replacements map a mutant's texts to the translations that were shown.
type replacements map[string]string

func shownTexts(translations []Translation, observations []agent.Observation) replacements {
	var all strings.Builder
	for _, o := range observations {
		all.WriteString(o.Text)
		for _, e := range o.Elements {
			all.WriteString("\x00" + e.Name + "\x00" + e.Text + "\x00" + e.Description)
		}
	}
	withoutSpace := func(text string) string { return strings.Join(strings.Fields(text), "") }
	seen, shown := withoutSpace(all.String()), replacements{}
	for _, translation := range translations {
		// One wording may be a part of another, so the longest that shows is the one.
		longest := ""
		for _, text := range append(slices.Sorted(maps.Values(translation.On)), translation.Text) {
			if len(text) > len(longest) && strings.Contains(seen, withoutSpace(text)) {
				longest = text
				shown[translation.Text] = text
			}
		}
	}
	return shown
}

func (r replacements) text(text string) string {
	if shown, ok := r[text]; ok {
		return shown
	}
	return text
}

func (r replacements) locator(l *Locator) *Locator {
	if l == nil {
		return nil
	}
	shown := *l
	shown.Name = r.text(l.Name)
	return &shown
}

func (r replacements) steps(steps []Step) []Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		steps[i].Target, steps[i].To = *r.locator(&step.Target), r.locator(step.To)
	}
	return steps
}
