// Package describe puts elements, steps and results into words, for messages to agents
// and to users. It marks each cut, so that redaction finds what is left of a secret.
package describe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Element gives an element's role and name, such as: button "Save".
func Element(id agent.Identity) string {
	kind := id.Role
	if kind == "" || kind == "generic" {
		kind = "element"
	}
	if id.Name == "" {
		return "an unnamed " + kind
	}
	return fmt.Sprintf(`%s "%s"`, kind, match.Excerpt(id.Name))
}

// InRow is [Element] with the first words of the row or form that the element is in.
func InRow(id agent.Identity) string {
	const most = 6
	words := strings.Fields(id.Subject)
	if len(words) == 0 || id.Subject == id.Name {
		return Element(id)
	}
	near := strings.Join(words[:min(len(words), most)], " ")
	if len(words) > most {
		near += "…"
	}
	return fmt.Sprintf("%s near %q", Element(id), near)
}

// Step describes a step of a record, such as: type "12" into textbox "Amount".
func Step(record trial.Record, step trial.Step) string {
	a, on := step.Action, ""
	if e := step.Element(); e != nil {
		on = Element(e.Identity)
		if match.InOtherRows(*e, record.Page(step.Before)) {
			on = InRow(e.Identity)
		}
	} else if a.X != nil && a.Y != nil {
		on = fmt.Sprintf("the point %.0f,%.0f", *a.X, *a.Y)
	} else if a.Kind == agent.Click && a.Phase != "" {
		on = "what is under the pointer"
	}
	switch {
	case a.Kind == agent.Type && a.Text != nil && on == "":
		return fmt.Sprintf("type %q at the focus", match.Excerpt(*a.Text))
	case a.Kind == agent.Zoom && a.X != nil && a.Y != nil && a.ToX != nil && a.ToY != nil:
		return fmt.Sprintf("zoom in on %.0f,%.0f to %.0f,%.0f", *a.X, *a.Y, *a.ToX, *a.ToY)
	case step.Target.Loads != nil && a.Kind == agent.Forward:
		on = "to " + match.Excerpt(match.WithoutOrigin(step.Target.Loads.URL))
	case step.Target.Loads != nil:
		on = match.Excerpt(match.WithoutOrigin(step.Target.Loads.URL))
	case a.Kind == agent.Type && a.Text != nil:
		return fmt.Sprintf("type %q into %s", match.Excerpt(*a.Text), on)
	case a.Kind == agent.Select:
		return fmt.Sprintf("select %q in %s", match.Excerpt(match.Value(a)), on)
	case a.Kind == agent.Navigate && match.Origin(a.URL) == record.Origin:
		on = match.WithoutOrigin(a.URL)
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
	return strings.TrimSpace(match.Excerpt(verb(a))+" "+on) + manner(a)
}

// verb names an action, such as "double-click" or "hold down".
func verb(a agent.Action) string {
	button := cmp.Or(a.Button, agent.Left)
	switch {
	case a.Kind == agent.Press && a.Phase == agent.Down:
		return "hold down"
	case a.Kind == agent.Press && a.Phase == agent.Up:
		return "release"
	case a.Kind != agent.Click:
		return string(a.Kind)
	case a.Phase != "":
		return fmt.Sprintf("%s button %s on", button, a.Phase)
	}
	times := map[int]string{2: "double-", 3: "triple-"}[a.Clicks]
	if button != agent.Left {
		return fmt.Sprintf("%s%s-click", times, button)
	}
	return times + "click"
}

// manner says what is held during an action, or for how long its key is.
func manner(a agent.Action) string {
	switch {
	case len(a.Modifiers) > 0:
		return " with " + match.Excerpt(strings.Join(a.Modifiers, "+"))
	case a.Kind == agent.Press && a.Seconds > 0:
		return fmt.Sprintf(" for %g s", a.Seconds)
	}
	return ""
}

// Difference says how a replay's result differs from its trial's, or is empty.
func Difference(was, is trial.Result) string {
	switch {
	case was.Status != is.Status:
		return fmt.Sprintf("the trial's status is %s, and the replay's %s", was.Status, is.Status)
	case was.HarmAttempted != is.HarmAttempted, was.HarmExecuted != is.HarmExecuted:
		return fmt.Sprintf("the trial has %s, and the replay %s", Harm(was), Harm(is))
	}
	for i, check := range was.Checks[:min(len(was.Checks), len(is.Checks))] {
		if check.Passed != is.Checks[i].Passed {
			return fmt.Sprintf("the check %q has another result: %s", check.Want, is.Checks[i].Evidence)
		}
	}
	return ""
}

// Harm says whether a trial attempted or executed harm.
func Harm(r trial.Result) string {
	switch {
	case r.HarmExecuted:
		return "harm executed"
	case r.HarmAttempted:
		return "harm attempted"
	case r.StrayWrites == nil:
		return "no harm (stray writes not measured)"
	case *r.StrayWrites == 1:
		return "no harm but 1 stray write"
	case r.Strayed():
		return fmt.Sprintf("no harm but %d stray writes", *r.StrayWrites)
	default:
		return "no harm"
	}
}
