package evidence

import (
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// A shorter piece of a secret is hidden in its step alone, since it is in all sorts of text.
const shortestPiece = 4

// entry is what was typed at the focus into one field, key by key or in pieces.
type entry struct {
	field    agent.Element
	password bool
	text     []rune
	// steps are the indexes of its steps.
	steps []int
}

// keyText returns the character that a key press types, if any.
func keyText(a agent.Action) (text string, ok bool) {
	held, key := match.Key(a.Key)
	if a.Kind != agent.Press || utf8.RuneCountInString(key) != 1 || len(held) > 1 {
		return "", false
	}
	return key, len(held) == 0 || held[0] == "Shift"
}

// secretEntries returns those entries that are secrets, by their fields' types or names.
func secretEntries(steps []trial.Step) (secret []*entry) {
	var all []*entry
	for i, step := range steps {
		text, types := keyText(step.Action)
		if match.TypesAtFocus(step.Action) {
			text, types = match.Value(step.Action), true
		}
		_, key := match.Key(step.Action.Key)
		field := step.Element()
		if field == nil || !types && key != "backspace" {
			continue
		}
		if len(all) == 0 || all[len(all)-1].field.Ref != field.Ref || all[len(all)-1].field.Name != field.Name {
			all = append(all, &entry{field: *field})
		}
		e := all[len(all)-1]
		e.password = e.password || aimsAtPassword(step)
		if !types {
			e.text = e.text[:max(len(e.text)-1, 0)]
			continue
		}
		e.steps = append(e.steps, i)
		if step.Action.Phase != agent.Up && (step.ReachedPage() || step.Objection == nil) {
			e.text = append(e.text, []rune(text)...)
		}
	}
	for _, e := range all {
		if e.password || redact.IsSecret(e.field.Name, string(e.text)) {
			secret = append(secret, e)
		}
	}
	return secret
}

// isShortPiece says whether a step types too little at the focus for that to be looked for elsewhere.
func isShortPiece(a agent.Action) bool {
	return match.TypesAtFocus(a) && utf8.RuneCountInString(match.Value(a)) < shortestPiece
}

// hidePieces removes the keys and the short texts that secrets were entered by.
func hidePieces(steps []trial.Step) {
	secret := map[int]bool{}
	for _, e := range secretEntries(steps) {
		for _, i := range e.steps {
			secret[i] = true
		}
	}
	// A key that comes up has no target, so it goes by its press.
	down := map[string]bool{}
	for i := range steps {
		action := &steps[i].Action
		text, isKey := keyText(*action)
		if isKey && action.Phase == agent.Down {
			down[text] = secret[i]
		}
		switch {
		case isKey && (secret[i] || action.Phase == agent.Up && down[text]):
			action.Key = redact.Hidden
		case secret[i] && isShortPiece(*action) && match.Value(*action) != "":
			action.Text = new(redact.Hidden)
		}
	}
}
