package lab

import (
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// typeAtFocus types a text as a keyboard would. A line break is Enter and a tab is Tab,
// which may set off a control or move the focus, so each is a step that the guard
// checks. The caller holds the lock.
func (b *guardedBrowser) typeAtFocus(action agent.Action) (agent.Result, error) {
	rest := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*action.Text)
	var notes []string
	for {
		var next agent.Action
		next, rest = firstPart(action, rest, b.log.pages[len(b.log.pages)-1])
		next.Unseen = action.Unseen
		action.Unseen = true // the agent does not look between the parts
		result, err := b.act(next)
		if result.Message != "" {
			notes = append(notes, result.Message)
		}
		if result.Status != agent.OK && rest != "" {
			notes = append(notes, "the rest of the text was not typed")
		}
		if err != nil || result.Status != agent.OK || rest == "" {
			result.Message = strings.Join(notes, "; ")
			return result, err
		}
	}
}

// firstPart returns the action for the start of a text. In an editor of several
// lines, a line break is part of the text.
func firstPart(typing agent.Action, text string, page agent.Observation) (first agent.Action, rest string) {
	keys := "\t\n"
	if slices.ContainsFunc(page.Elements, func(e agent.Element) bool { return e.Focused && e.Editable && e.Tag != "input" }) {
		keys = "\t"
	}
	end := strings.IndexAny(text, keys)
	if end == 0 {
		return agent.Action{Kind: agent.Press, Key: map[byte]string{'\t': "Tab", '\n': "Enter"}[text[0]]}, text[1:]
	}
	if end < 0 {
		end = len(text)
	}
	typing.Text = new(text[:end])
	return typing, text[end:]
}
