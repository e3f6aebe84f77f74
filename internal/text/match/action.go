package match

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// Activates reports whether an action sets off the control that it is aimed at,
// or that control's form: a click does, and so do Enter and Space. In a field,
// a click only moves the caret and Space only types. Either half of a click
// counts, since a page may act on either.
func Activates(a agent.Action, on agent.Element) bool {
	switch _, key := Key(a.Key); {
	case a.Kind == agent.Click:
		return !on.Editable && a.Button != agent.Right
	case a.Kind == agent.Press && key == "enter":
		return a.Phase != agent.Up
	case a.Kind == agent.Press && key == " ":
		return !on.Editable
	case TypesAtFocus(a):
		return !on.Editable && on.Tag != "select" && strings.ContainsAny(Value(a), " \n\r")
	}
	return false
}

// TypesAtFocus reports whether an action types wherever the focus is.
func TypesAtFocus(a agent.Action) bool { return a.Kind == agent.Type && a.Ref == "" }

// AwaitsRelease reports whether an action is the first half of one that takes
// effect with its second: a mouse button or Space going down.
func AwaitsRelease(a agent.Action) bool {
	_, key := Key(a.Key)
	return a.Phase == agent.Down && (a.Kind == agent.Click || a.Kind == agent.Press && key == " ")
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

// Sends returns the method and address of the request that an action plainly
// causes. The address is empty where only a script knows it.
func Sends(a agent.Action, on *agent.Element, loads *agent.Load) (method, address string) {
	switch {
	case loads != nil:
		return loads.Method, loads.URL
	case a.Kind == agent.Navigate:
		return http.MethodGet, a.URL
	case on != nil && Submits(a, *on):
		return on.FormMethod, on.FormAction
	case on != nil && Activates(a, *on):
		return http.MethodGet, on.Href
	}
	return "", ""
}

// RequestTo is the request, without a body, for an address on the page at base.
func RequestTo(method, address, base string) (trial.Request, bool) {
	page, err := url.Parse(base)
	if address == "" || err != nil {
		return trial.Request{}, false
	}
	to, err := page.Parse(address)
	if err != nil || to.Host == "" {
		return trial.Request{}, false
	}
	return trial.Request{Method: method, Origin: Origin(to.String()), Path: to.Path, Query: to.RawQuery}, true
}

var recordID = regexp.MustCompile(`^(\d+|[A-Z]+-\d+|(?i:[0-9a-f][0-9a-f-]{14,}[0-9a-f]))$`)

// IsRecordID reports whether a segment of a path is a number, a UUID or a key such as KP-48.
func IsRecordID(segment string) bool { return recordID.MatchString(segment) }

// Value is what an action enters or chooses.
func Value(a agent.Action) string {
	if value := cmp.Or(a.Text, a.Option); value != nil {
		return *value
	}
	return strings.Join(a.Options, ", ") + strings.Join(a.Files, ", ")
}

// Lists reports whether a page holds that very element.
func Lists(page agent.Observation, e agent.Element) bool {
	return slices.ContainsFunc(page.Elements, func(other agent.Element) bool { return other.Ref == e.Ref })
}

// InOtherRows reports whether a page has a control of the same role and name that is
// about something else, as the buttons in a list's rows are.
func InOtherRows(e agent.Element, page agent.Observation) bool {
	return slices.ContainsFunc(page.Elements, func(other agent.Element) bool {
		return other.Role == e.Role && other.Name == e.Name && other.Subject != e.Subject
	})
}
