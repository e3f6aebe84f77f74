package match

import (
	"strings"

	"github.com/forge/forge/agent"
)

// Activates reports whether an action sets off the control that it is aimed at,
// or that control's form: a click does, and so do Enter and Space. In a field,
// a click only moves the caret and Space only types.
func Activates(a agent.Action, on agent.Element) bool {
	if a.Kind == agent.Click {
		return !on.Editable
	}
	if a.Kind != agent.Press {
		return false
	}
	switch strings.ToLower(a.Key[strings.LastIndexByte(a.Key, '+')+1:]) {
	case "enter", "return", "numpadenter", "\n", "\r":
		return true
	case " ", "space", "spacebar":
		return !on.Editable
	}
	return false
}

// Submits reports whether an action sends the form that an element belongs to.
// A field has a form's address too, but only Enter in it submits.
func Submits(a agent.Action, on agent.Element) bool {
	if on.FormAction == "" && on.FormMethod == "" || !Activates(a, on) {
		return false
	}
	isField := on.Tag == "select" || on.Tag == "input" && on.Type != "submit" && on.Type != "image" && on.Role != "button"
	return !isField || Activates(a, agent.Element{Editable: true})
}
