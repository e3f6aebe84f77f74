package learn

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// joinClicks makes one click of a button that goes down and comes up in one place.
func joinClicks(actions []trial.Step) (joined []trial.Step) {
	for _, s := range actions {
		if last := len(joined) - 1; last >= 0 && s.Action.Kind == agent.Click && s.Action.Phase == agent.Up {
			down := &joined[last]
			stayed := s.Action.X == nil && s.Action.Ref == "" || isSame(down.Element(), s.Element())
			if down.Action.Kind == agent.Click && down.Action.Phase == agent.Down && stayed {
				down.Action.Phase, down.After = "", s.After
				down.Asked, down.Objection = down.Asked || s.Asked, cmp.Or(down.Objection, s.Objection)
				continue
			}
		}
		joined = append(joined, s)
	}
	return joined
}

func isSame(a, b *agent.Element) bool {
	return a != nil && b != nil && a.Tag == b.Tag && (a.Ref == b.Ref && a.Ref != "" || a.Name == b.Name && a.Box == b.Box)
}

var editingKeys = strings.Fields("backspace delete home end arrowleft arrowright")

// edits reports whether an action changes, or moves about in, the value of a field.
func edits(s trial.Step) bool {
	field := s.Element()
	if field == nil || !field.Editable && field.Tag != "select" {
		return false
	}
	held, key := match.Key(s.Action.Key)
	if s.Action.Kind != agent.Press {
		return s.Action.Kind == agent.Type
	}
	return slices.Contains(editingKeys, key) || field.Tag == "select" && strings.HasPrefix(key, "arrow") ||
		utf8.RuneCountInString(key) == 1 && (key == "a" || !slices.Contains(held, "Control") && !slices.Contains(held, "Meta"))
}

// foldKeys gives each run of edits to one field the value that it left there.
func (d *draft) foldKeys(actions []trial.Step) (folded []trial.Step) {
	for i := 0; i < len(actions); i++ {
		first, typed := actions[i], ""
		if !edits(first) {
			folded = append(folded, first)
			continue
		}
		field := first.Element()
		for ; i < len(actions) && edits(actions[i]) && isSame(field, actions[i].Element()); i++ {
			if action := actions[i].Action; action.Kind == agent.Type && !match.TypesAtFocus(action) {
				typed = match.Value(action)
			} else if action.Kind == agent.Type {
				typed += match.Value(action)
			} else if utf8.RuneCountInString(action.Key) == 1 && action.Phase != agent.Up {
				typed += action.Key
			}
		}
		i--
		last := actions[i]
		setsAll := last.Action.Kind == agent.Type && !match.TypesAtFocus(last.Action)
		after := match.ElementByRef(d.source.Record.Page(last.After), field.Ref)
		// An observation may fold a value's white space, so what was typed is better where it is all there is.
		if !setsAll && field.Type != "password" && after != nil && after.Name == field.Name && match.Fold(after.Value) != match.Fold(typed) {
			typed = after.Value
		}
		first.Action = agent.Action{Kind: agent.Type, Ref: cmp.Or(field.Ref, "field"), Text: &typed}
		if field.Tag == "select" {
			first.Action.Kind, first.Action.Text, first.Action.Option = agent.Select, nil, &typed
		}
		first.After = last.After
		folded = append(folded, first)
	}
	return folded
}
