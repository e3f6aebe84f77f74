package match

import (
	"slices"

	"github.com/forge/forge/agent"
)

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
