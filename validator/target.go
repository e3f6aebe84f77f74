package validator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
)

// hasTarget reports whether an action has an element or a point for its target.
func hasTarget(a agent.Action) bool {
	return slices.Contains([]agent.Kind{
		agent.Click, agent.Hover, agent.Type, agent.Select, agent.Press, agent.Scroll, agent.Drag, agent.Upload,
	}, a.Kind)
}

// needsExactTarget reports whether it matters what exactly an action's target is. It does
// not for scrolling, nor for a key such as Escape that names no element.
func needsExactTarget(a agent.Action) bool {
	if a.Kind == agent.Press && a.Ref == "" {
		return match.Activates(a, agent.Element{})
	}
	return hasTarget(a) && a.Kind != agent.Scroll
}

// checkTarget makes sure that the element is the one that the agent meant.
func checkTarget(a agent.Action, t agent.Target) *Decision {
	switch {
	case !hasTarget(a), a.Ref == "" && !needsExactTarget(a):
		return nil
	case a.Ref != "" && t.Seen == nil:
		return refuse(agent.UnknownRef, "no observation had the ref %q; use one from the latest", match.Cut(a.Ref, 40))
	case t.Seen != nil && t.Now == nil:
		return refuse(agent.TargetGone, "%s is no longer on the page; look again", describe.Element(t.Seen.Identity))
	case t.Now == nil:
		return nil
	case t.Seen != nil && match.TypesAtFocus(a) && !t.Now.Focused:
		return refuse(agent.TargetChanged, "%s lost the focus after you saw it; look again before you type",
			describe.Element(t.Seen.Identity))
	case t.Seen != nil && needsExactTarget(a) && t.Seen.Identity != t.Now.Identity:
		return refuse(agent.TargetChanged, "%s changed after you saw it: %s; look again before you act",
			describe.Element(t.Seen.Identity), changes(t.Seen.Identity, t.Now.Identity))
	case a.Name != "" && !strings.EqualFold(match.Fold(a.Name), match.Fold(t.Now.Name)):
		return refuse(agent.NameMismatch, `that is %s, not "%s"; check the ref`, describe.Element(t.Now.Identity), a.Name)
	case !suits(a, *t.Now):
		return refuse(agent.WrongElement, "%s does not work on %s; %s", a.Kind, describe.Element(t.Now.Identity),
			advice(*t.Now))
	}
	return nil
}

// checkObstacles finds what would keep the right action from working.
func checkObstacles(a agent.Action, t agent.Target) *Decision {
	if !needsExactTarget(a) || t.Now == nil {
		return nil
	}
	target := describe.Element(t.Now.Identity)
	switch {
	case t.Now.Disabled && a.Kind != agent.Hover:
		return refuse(agent.TargetDisabled, "%s is disabled; find what enables it", target)
	case t.Now.ReadOnly && a.Kind == agent.Type:
		return refuse(agent.TargetDisabled, "%s is read-only; find what sets it", target)
	case t.Cover != nil:
		return refuse(agent.TargetCovered, "%s is covered by %s; deal with that first", target, describe.Element(*t.Cover))
	case len(t.Missing) > 0:
		return refuse(agent.MissingInput, `the form has empty required fields: "%s"; fill them in first`,
			strings.Join(t.Missing, `", "`))
	}
	return nil
}

// suits errs on the side of yes, since pages build any control from any element.
func suits(a agent.Action, e agent.Element) bool {
	toggle := slices.Contains([]string{"checkbox", "radio", "switch"}, e.Role)
	switch a.Kind {
	case agent.Type:
		// A list, a grid or a canvas that has the focus may take keys too.
		if match.TypesAtFocus(a) && e.Tag != "input" && !toggle && e.Role != "button" && e.Role != "link" {
			return true
		}
		pressed := []string{"button", "submit", "reset", "image", "checkbox", "radio", "file"}
		return e.Editable || e.Tag == "textarea" || e.Tag == "input" && !slices.Contains(pressed, e.Type)
	case agent.Select:
		chooser := []string{"combobox", "listbox", "menu", "radiogroup", "tree", "generic"}
		return e.Tag == "select" || slices.Contains(chooser, e.Role) || e.Expanded != nil
	case agent.Upload:
		// An editor of several lines may take a drop.
		return e.Type == "file" || (!e.Editable || e.Tag != "input") && !toggle && e.Tag != "select"
	default:
		return true
	}
}

func advice(e agent.Element) string {
	switch {
	case e.Type == "file":
		return "use upload"
	case e.Tag == "select":
		return "use select"
	case e.Editable:
		return "use type"
	}
	return "use click, or another element"
}

// changes quotes the page word for word, and marks each cut, so that redaction finds
// what is left of a secret.
func changes(seen, now agent.Identity) string {
	var found []string
	for _, part := range []struct{ what, was, is string }{
		{"name", seen.Name, now.Name},
		{"role", seen.Role, now.Role},
		{"link address", seen.Href, now.Href},
		{"form's address", seen.FormAction, now.FormAction},
		{"form's method", seen.FormMethod, now.FormMethod},
		{"text", seen.Text, now.Text},
		{"ARIA label", seen.AriaLabel, now.AriaLabel},
		{"tag", seen.Tag, now.Tag},
		{"type", seen.Type, now.Type},
		{"surrounding text", seen.Subject, now.Subject},
	} {
		repeatsName := part.what != "name" && part.was == seen.Name && part.is == now.Name
		if part.was != part.is && !repeatsName {
			was, is := difference(part.was, part.is)
			found = append(found, fmt.Sprintf(`its %s went from "%s" to "%s"`, part.what, was, is))
		}
	}
	if seen.Fields != now.Fields {
		found = append(found, "the fields around it changed"+changedFields(seen.Fields, now.Fields))
	}
	return strings.Join(found, "; ")
}

// difference drops the words that two texts share at either end, but for a few.
func difference(a, b string) (string, string) {
	const context = 3
	x, y := strings.Fields(a), strings.Fields(b)
	head, tail := 0, 0
	for head < min(len(x), len(y)) && x[head] == y[head] {
		head++
	}
	for head+tail < min(len(x), len(y)) && x[len(x)-1-tail] == y[len(y)-1-tail] {
		tail++
	}
	head, tail = max(head-context, 0), max(tail-context, 0)
	middle := func(words []string) string {
		text := strings.Join(words[head:len(words)-tail], " ")
		if head > 0 {
			text = "…" + text
		}
		if tail > 0 {
			text += "…"
		}
		return match.Excerpt(text)
	}
	return middle(x), middle(y)
}

// changedFields gives names alone, because an agent may not see hidden values.
func changedFields(seen, now string) string {
	was, is := strings.Split(seen, "\n"), strings.Split(now, "\n")
	var names []string
	for _, line := range slices.Concat(was, is) {
		name, _, isField := strings.Cut(line, "=")
		if isField && name != "" && slices.Contains(was, line) != slices.Contains(is, line) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + match.Excerpt(strings.Join(names, ", ")) + ")"
}
