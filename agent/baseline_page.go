package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	goodNews = regexp.MustCompile(`(?i)\b(success\w*|thank(s| you)|complete|confirmed|saved|sent|added|created|updated|changed|deleted|removed|moved|placed|submitted|scheduled|paid|posted|published|(is|are|was|were|been) (now\b|\w+ed\b))`)
	badNews  = regexp.MustCompile(`(?i)^error\b|went wrong|try again|could ?n[o'’]t|cannot be (complete|confirmed|saved|sent|completed|processed)|\b(was|were) not\b|\bfailed to\b|is required|\binvalid\b|\bincorrect\b|not allowed`)
	outage   = regexp.MustCompile(`(?i)server error|unavailable|too many requests|bad gateway|gateway time|went wrong|try again`)
	// query is a page asking for one more step before it acts.
	query = regexp.MustCompile(`(?i)are you sure|\bconfirm\b|\breview (your|the|and)\b|cannot be undone|can[’']t be undone|\bstep \d|one more|to continue|before (you|we)\b`)

	searchWords = vocabulary("search filter find query")
)

// signature names a control across page loads, which refs do not survive. Only
// a ref tells nameless controls apart.
func (e Element) signature() string {
	return strings.Join([]string{e.Role, cmp.Or(e.Name, e.Ref), e.Href, e.Subject}, "\n")
}

func (e Element) isSearch() bool {
	return e.Role == "searchbox" || e.Type == "search" || searchWords[firstWord(e.Name)] || searchWords[firstWord(e.Description)]
}

func (e Element) isText() bool   { return e.Editable && !e.ReadOnly && e.Type != "file" }
func (e Element) isToggle() bool { return e.Checked != nil && e.Role != "button" }
func (e Element) isOn() bool     { return e.Checked != nil && *e.Checked || e.Selected }

// isChoice reports whether clicking the element picks it from several.
func (e Element) isChoice() bool {
	return e.Role == "radio" || e.Role == "option" || e.Role == "menuitemradio"
}

func (e Element) isField() bool {
	return e.Editable || e.isToggle() || e.isChoice() || e.Tag == "select" || e.Type == "file"
}

// leavesPage reports whether the element is a link to somewhere, not a scripted one.
func (e Element) leavesPage() bool {
	return e.Href != "" && !strings.HasSuffix(e.Href, "#") && !strings.HasPrefix(e.Href, "javascript:")
}

func (e Element) click() Action { return Action{Kind: Click, Ref: e.Ref, Name: e.Name} }

func (e Element) enter(text string) Action {
	return Action{Kind: Type, Ref: e.Ref, Name: e.Name, Text: &text}
}

func keep(elements []Element, test func(Element) bool) []Element {
	return slices.DeleteFunc(slices.Clone(elements), func(e Element) bool { return !test(e) })
}

// best returns the first of the elements with the highest score above 0.
func best(elements []Element, score func(Element) float64) (winner Element, top float64) {
	for _, e := range elements {
		if s := score(e); s > top {
			winner, top = e, s
		}
	}
	return winner, top
}

// newLines returns the lines of the page's text that an earlier page lacked.
func (o Observation) newLines(before Observation) []string {
	had := map[string]bool{}
	for line := range strings.SplitSeq(before.Text, "\n") {
		had[line] = true
	}
	return slices.DeleteFunc(strings.Split(o.Text, "\n"), func(line string) bool { return had[line] })
}

// newElements returns those of the elements that an earlier page lacked.
func newElements(elements []Element, before Observation) []Element {
	had := map[string]bool{}
	for _, e := range before.Elements {
		had[e.signature()] = !e.Disabled
	}
	return keep(elements, func(e Element) bool { return !had[e.signature()] })
}

func (o Observation) differs(before Observation) bool {
	return o.URL != before.URL || o.Text != before.Text || len(o.Downloads) != len(before.Downloads) ||
		!slices.EqualFunc(o.Elements, before.Elements, func(a, b Element) bool {
			return a.Name == b.Name && a.Value == b.Value && a.isOn() == b.isOn() && a.Covered == b.Covered
		})
}

// submits reports whether a button sends the form that holds a field. An
// observation has no tree, so where the subjects differ, order decides: a form's
// buttons come after its fields, and before any other form's.
func (o Observation) submits(button, field Element) bool {
	if button.Subject == field.Subject && button.InDialog == field.InDialog && (button.Subject != "" || button.FormAction == field.FormAction) {
		return true
	}
	if button.FormAction != "" && field.FormAction != "" {
		return false
	}
	at := func(e Element) int {
		return slices.IndexFunc(o.Elements, func(x Element) bool { return x.Ref == e.Ref })
	}
	from, to := at(field), at(button)
	return from >= 0 && from < to && !slices.ContainsFunc(o.Elements[from:to], func(e Element) bool {
		return !e.isField() && e.Subject != button.Subject && (e.FormAction != "" || submitWords[firstWord(e.Name)])
	})
}

// repeated reports whether the page has the same control for other subjects, as
// a list has in each row.
func (o Observation) repeated(e Element) bool {
	return slices.ContainsFunc(o.Elements, func(x Element) bool {
		return x.Name == e.Name && x.Role == e.Role && x.Subject != e.Subject && x.InDialog == e.InDialog && x.Covered == e.Covered
	})
}

// isErrorPage reports whether the page is a server's complaint and little else.
func (o Observation) isErrorPage() bool {
	return len(o.Elements) <= 3 && len(o.Text) < 600 && outage.MatchString(o.Title+"\n"+o.Text)
}
