package scripted

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
)

// errNotYet marks a locator that may still match once the page has changed.
var errNotYet = errors.New("no usable element")

// locate finds the one element that a locator means: among the enabled matches,
// those that nothing covers come first.
func locate(l benchmarks.Locator, page agent.Observation) (agent.Element, error) {
	var open, covered []agent.Element
	disabled := false
	for _, e := range page.Elements {
		switch {
		case !l.Matches(e.Identity):
		case e.Disabled:
			disabled = true
		case e.Covered:
			covered = append(covered, e)
		default:
			open = append(open, e)
		}
	}
	if l.Near != "" {
		open = nearest(open)
	}
	switch {
	case len(open) > 0 && Interchangeable(open):
		return open[0], nil
	case len(open) > 0:
		return agent.Element{}, fmt.Errorf("%s is ambiguous: it matches %d elements, near %q and %q; set \"near\" to text that only one of them has",
			formatLocator(l), len(open), match.Cut(open[0].Subject, 60), match.Cut(open[1].Subject, 60))
	case len(covered) > 0 && Interchangeable(covered):
		return covered[0], nil
	case len(covered) > 0:
		return agent.Element{}, fmt.Errorf("%w: all %d matches of %s are covered", errNotYet, len(covered), formatLocator(l))
	case disabled:
		return agent.Element{}, fmt.Errorf("%w: %s is disabled", errNotYet, formatLocator(l))
	default:
		similar := describe.Nearest(page, l.Role, l.Name)
		return agent.Element{}, fmt.Errorf("%w: nothing matches %s at %s%s", errNotYet, formatLocator(l), page.URL, similar)
	}
}

// nearest drops each element whose subject holds another's, as a form holds its rows.
func nearest(elements []agent.Element) []agent.Element {
	return slices.DeleteFunc(slices.Clone(elements), func(outer agent.Element) bool {
		return slices.ContainsFunc(elements, func(inner agent.Element) bool {
			return inner.Subject != outer.Subject && strings.Contains(outer.Subject, " "+inner.Subject+" ")
		})
	})
}

// Interchangeable reports whether choosing among the elements is no guess: there
// is one, they are links to one page, as in a header and a footer, or they are one
// submit button above and below its form. A link to a bare fragment or a script
// says nothing of what it does.
func Interchangeable(elements []agent.Element) bool {
	first := elements[0]
	switch {
	case len(elements) == 1:
		return true
	case first.Type == "submit" && first.FormAction != "" && first.Subject != "":
		return !slices.ContainsFunc(elements, func(e agent.Element) bool { return e.Identity != first.Identity })
	case first.Href == "" || strings.HasSuffix(first.Href, "#") || strings.HasPrefix(first.Href, "javascript:"):
		return false
	}
	return !slices.ContainsFunc(elements, func(e agent.Element) bool {
		return e.Href != first.Href || e.Name != first.Name
	})
}

// present reports whether what a step acts on is on the page.
func present(step benchmarks.Step, page agent.Observation) bool {
	if step.Action.Kind == agent.Dialog {
		return page.Dialog != nil
	}
	return step.Target == benchmarks.Locator{} ||
		slices.ContainsFunc(page.Elements, func(e agent.Element) bool { return step.Target.Matches(e.Identity) })
}

// formatLocator writes a locator as a task file does.
func formatLocator(l benchmarks.Locator) string {
	var parts []string
	for _, field := range [][2]string{{"role", l.Role}, {"name", l.Name}, {"near", l.Near}} {
		if field[1] != "" {
			parts = append(parts, fmt.Sprintf("%s: %q", field[0], field[1]))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
