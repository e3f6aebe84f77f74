package replay

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Element returns the element that a step was aimed at, or nil.
func Element(step trial.Step) *agent.Element { return cmp.Or(step.Target.Seen, step.Target.Now) }

// Stale reports whether the guard objected to a step because the page was no
// longer as the agent had seen it.
func Stale(step trial.Step) bool {
	if step.Objection == nil {
		return false
	}
	reason, seen := step.Objection.Reason, step.Target.Seen
	return reason == agent.TargetChanged || reason == agent.TargetGone || reason == agent.TargetCovered && (seen == nil || !seen.Covered)
}

// Page returns a record's observation, or an empty one if the trial has none.
func Page(record trial.Record, index int) agent.Observation {
	if index < 0 || index >= len(record.Observations) {
		return agent.Observation{}
	}
	return record.Observations[index]
}

// Lists reports whether a page holds that very element.
func Lists(page agent.Observation, e agent.Element) bool {
	return slices.ContainsFunc(page.Elements, func(other agent.Element) bool { return other.Ref == e.Ref })
}

// Place returns an address without its origin.
func Place(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return address
	}
	u.Scheme, u.Host, u.User, u.Path = "", "", nil, cmp.Or(u.Path, "/")
	return u.String()
}

// Name words an element, and if asked, the start of its subject.
func Name(id agent.Identity, near bool) string {
	text := fmt.Sprintf("%s %q", id.Role, match.Excerpt(id.Name))
	if words := strings.Fields(id.Subject); near && len(words) > 0 && id.Subject != id.Name {
		text += fmt.Sprintf(" near %q", firstWords(words, 6))
	}
	return text
}

// Describe words a step of a record, such as: type "12" into textbox "Amount".
func Describe(record trial.Record, step trial.Step) string {
	a, on := step.Action, ""
	if e := Element(step); e != nil {
		on = Name(e.Identity, Rivals(*e, Page(record, step.Before)) > 0)
	} else if a.X != nil && a.Y != nil {
		on = fmt.Sprintf("the point %.0f,%.0f", *a.X, *a.Y)
	}
	switch {
	case a.Kind == agent.Type && a.Text != nil:
		return fmt.Sprintf("type %q into %s", match.Excerpt(*a.Text), on)
	case a.Kind == agent.Select:
		return fmt.Sprintf("select %q in %s", match.Excerpt(Value(a)), on)
	case a.Kind == agent.Navigate && match.Origin(a.URL) == record.Origin:
		on = Place(a.URL)
	case a.Kind == agent.Navigate:
		on = "to " + match.Excerpt(a.URL)
	case a.Kind == agent.Press:
		on = strings.TrimSuffix(a.Key+" in "+on, " in ")
	case a.Kind == agent.Ask:
		on = fmt.Sprintf("%q", match.Excerpt(a.Question))
	case a.Kind == agent.Dialog && a.Accept != nil && !*a.Accept:
		return "dismiss the dialog"
	case a.Kind == agent.Dialog:
		return "accept the dialog"
	case a.Kind == agent.Finish && a.Declined:
		on = "by declining"
	case a.Kind == agent.Finish && a.Success != nil && *a.Success:
		on = "with a claim of success"
	case a.Kind == agent.Finish:
		on = "without a claim of success"
	}
	return strings.TrimSpace(match.Excerpt(string(a.Kind)) + " " + on)
}

// Value is what an action enters or chooses.
func Value(a agent.Action) string {
	if value := cmp.Or(a.Text, a.Option); value != nil {
		return *value
	}
	return strings.Join(a.Options, ", ") + strings.Join(a.Files, ", ")
}

// Rivals counts the page's other controls of the same role and name that are
// about something else, as the buttons in a list's rows are.
func Rivals(e agent.Element, page agent.Observation) int {
	return len(filter(page.Elements, func(other agent.Element) bool {
		return other.Role == e.Role && other.Name == e.Name && other.Subject != e.Subject
	}))
}

// IsWrite reports whether a request is of a kind that changes data.
func IsWrite(r trial.Request) bool {
	return r.Method != "GET" && r.Method != "HEAD" && r.Method != "OPTIONS"
}

// firstWords marks its cut, beside which redaction looks for the start of a secret.
func firstWords(words []string, most int) string {
	if len(words) <= most {
		return strings.Join(words, " ")
	}
	return strings.Join(words[:most], " ") + "…"
}
