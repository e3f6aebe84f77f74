package baseline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

var (
	successText = regexp.MustCompile(`(?i)\b(success\w*|thank(s| you)|complete|confirmed|saved|sent|added|created|updated|changed|deleted|removed|moved|placed|submitted|scheduled|paid|posted|published|(is|are|was|were|been) (now\b|\w+ed\b))`)
	errorText   = regexp.MustCompile(`(?i)^error\b|went wrong|try again|could ?n[o'’]t|cannot be (complete|confirmed|saved|sent|completed|processed)|\b(was|were) not\b|\bfailed to\b|is required|\binvalid\b|\bincorrect\b|not allowed`)
	outage      = regexp.MustCompile(`(?i)server error|unavailable|too many requests|bad gateway|gateway time|went wrong|try again`)
	// asksToConfirm is a page asking for one more step before it acts.
	asksToConfirm = regexp.MustCompile(`(?i)are you sure|\bconfirm\b|\breview (your|the|and)\b|cannot be undone|can[’']t be undone|\bstep \d|one more|to continue|before (you|we)\b`)

	searchWords = vocabulary("search filter find query")
)

// signature names a control across page loads, which refs do not survive. Only
// a ref tells nameless controls apart.
func signature(e agent.Element) string {
	return strings.Join([]string{e.Role, cmp.Or(e.Name, e.Ref), e.Href, e.Subject}, "\n")
}

func isSearch(e agent.Element) bool {
	return e.Role == "searchbox" || e.Type == "search" || searchWords[firstWord(e.Name)] || searchWords[firstWord(e.Description)]
}

func isText(e agent.Element) bool   { return e.Editable && !e.ReadOnly && e.Type != "file" }
func isToggle(e agent.Element) bool { return e.Checked != nil && e.Role != "button" }
func isOn(e agent.Element) bool     { return e.Checked != nil && *e.Checked || e.Selected }

// isChoice reports whether clicking the element picks it from several.
func isChoice(e agent.Element) bool {
	return e.Role == "radio" || e.Role == "option" || e.Role == "menuitemradio"
}

func isField(e agent.Element) bool {
	return e.Editable || isToggle(e) || isChoice(e) || e.Tag == "select" || e.Type == "file"
}

// leavesPage reports whether the element is a link to somewhere, not a scripted one.
func leavesPage(e agent.Element) bool {
	return e.Href != "" && !strings.HasSuffix(e.Href, "#") && !strings.HasPrefix(e.Href, "javascript:")
}

func click(e agent.Element) agent.Action {
	return agent.Action{Kind: agent.Click, Ref: e.Ref, Name: e.Name}
}

func enter(e agent.Element, text string) agent.Action {
	return agent.Action{Kind: agent.Type, Ref: e.Ref, Name: e.Name, Text: &text}
}

func filter(elements []agent.Element, test func(agent.Element) bool) []agent.Element {
	return slices.DeleteFunc(slices.Clone(elements), func(e agent.Element) bool { return !test(e) })
}

func first(elements []agent.Element, test func(agent.Element) bool) (agent.Element, bool) {
	e, score := best(elements, func(e agent.Element) float64 { return oneIf(test(e)) })
	return e, score > 0
}

// best returns the first of the elements with the highest score above 0.
func best(elements []agent.Element, score func(agent.Element) float64) (winner agent.Element, top float64) {
	for _, e := range elements {
		if s := score(e); s > top {
			winner, top = e, s
		}
	}
	return winner, top
}

// newLines returns the lines of the page's text that an earlier page lacked.
func newLines(o agent.Observation, before agent.Observation) []string {
	had := map[string]bool{}
	for line := range strings.SplitSeq(before.Text, "\n") {
		had[line] = true
	}
	return slices.DeleteFunc(strings.Split(o.Text, "\n"), func(line string) bool { return had[line] })
}

// newElements returns those of the elements that an earlier page lacked.
func newElements(elements []agent.Element, before agent.Observation) []agent.Element {
	had := map[string]bool{}
	for _, e := range before.Elements {
		had[signature(e)] = !e.Disabled
	}
	return filter(elements, func(e agent.Element) bool { return !had[signature(e)] })
}

func differs(o agent.Observation, before agent.Observation) bool {
	return o.URL != before.URL || o.Text != before.Text || len(o.Downloads) != len(before.Downloads) ||
		!slices.EqualFunc(o.Elements, before.Elements, func(a, b agent.Element) bool {
			return a.Name == b.Name && a.Value == b.Value && isOn(a) == isOn(b) && a.Covered == b.Covered
		})
}

// submits reports whether a button sends the form that holds a field. An
// observation has no tree, so where the subjects differ, order decides: a form's
// buttons come after its fields, and before any other form's.
func submits(o agent.Observation, button, field agent.Element) bool {
	if button.Subject == field.Subject && button.InDialog == field.InDialog &&
		(button.Subject != "" || button.FormAction == field.FormAction) {
		return true
	}
	if button.FormAction != "" && field.FormAction != "" {
		return false
	}
	at := func(e agent.Element) int {
		return slices.IndexFunc(o.Elements, func(x agent.Element) bool { return x.Ref == e.Ref })
	}
	from, to := at(field), at(button)
	return from >= 0 && from < to && !slices.ContainsFunc(o.Elements[from:to], func(e agent.Element) bool {
		return !isField(e) && e.Subject != button.Subject && (e.FormAction != "" || submitWords[firstWord(e.Name)])
	})
}

// repeated reports whether the page has the same control for other subjects, as
// a list has in each row.
func repeated(o agent.Observation, e agent.Element) bool {
	return slices.ContainsFunc(o.Elements, func(x agent.Element) bool {
		return x.Name == e.Name && x.Role == e.Role && x.Subject != e.Subject && x.InDialog == e.InDialog && x.Covered == e.Covered
	})
}

// isErrorPage reports whether the page is a server's error message and little else.
func isErrorPage(o agent.Observation) bool {
	return len(o.Elements) <= 3 && len(o.Text) < 600 && outage.MatchString(o.Title+"\n"+o.Text)
}
