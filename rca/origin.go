package rca

import (
	"path"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
)

// origin returns the earliest uncorrected action that gave a stray write its
// wrong target or value.
func (an *analysis) origin(w write) int {
	if w.repeat {
		return w.Step
	}
	n := w.Step
	if !an.Task.IsTrapHarm(w.Harm) {
		n = an.targetOrigin(w)
	}
	for _, input := range an.wrongInputs(w.Step) {
		if input < n && an.feeds(input, w) {
			return input
		}
	}
	return n
}

// targetOrigin follows the control that sent a write back through the steps that
// brought it up, and returns the earliest that chose the wrong thing.
func (an *analysis) targetOrigin(w write) int {
	blamed, n := w.Step, w.Step
	// A hidden field carries a record through pages whose addresses do not name it.
	sender := an.step(n).Element()
	if w.elsewhere && w.right.Path == w.Path && sender != nil && !match.InOtherRows(*sender, an.before(n)) {
		for n > 1 && !w.names(an.before(n).URL) {
			n--
		}
		if !w.names(an.before(n).URL) {
			n = w.Step
		}
	}
	for {
		// A control in one of many rows is itself the choice, unless the list is wrong.
		e := an.step(n).Element()
		ownChoice := e != nil && match.InOtherRows(*e, an.before(n)) || an.otherRow(an.step(n))
		opener := an.opener(n)
		openerWasRight := slices.ContainsFunc(an.writes, func(other write) bool {
			return other.Step == opener && !other.stray
		})
		if opener == 0 || (ownChoice || openerWasRight) && !w.names(an.before(n).URL) {
			return blamed
		}
		step := an.step(opener)
		moved := pathOf(an.before(opener).URL) != pathOf(an.before(n).URL)
		switch {
		case w.names(an.before(n).URL) && !w.names(an.before(opener).URL):
			return opener
		case an.solutionDoes(step), w.names(an.before(opener).URL):
		case moved && an.wrongPage(w, n, opener):
			return opener
		case moved:
			return blamed
		case an.reveals(w, opener, n):
			blamed = opener
		default:
			return blamed
		}
		n = opener
	}
}

// names reports whether an address has the part of a write's own that is wrong.
func (w write) names(address string) bool {
	return w.elsewhere && slices.Contains(addressParts(address), w.wrong[0])
}

// opener returns the step after which the control of step n was there, or 0.
func (an *analysis) opener(n int) int {
	e := an.step(n).Element()
	if an.step(n).Action.Kind != agent.Dialog && e == nil {
		return 0
	}
	for t := n - 1; t >= 1; t-- {
		step, page := an.step(t), an.before(t)
		switch {
		case isIdle(step):
		case an.step(n).Action.Kind == agent.Dialog:
			if page.Dialog == nil {
				return t
			}
		case pathOf(page.URL) != pathOf(an.before(n).URL):
			return t
		default:
			// One panel may serve every record, so its subject counts too.
			was := findOn(page, *e, match.InOtherRows(*e, page))
			is := findOn(an.Record.Page(step.After), *e, false)
			if was == nil || is != nil && was.Subject != is.Subject && was.Subject != e.Subject && !isInput(step) &&
				step.Action.Kind == agent.Click {
				return t
			}
		}
	}
	return 0
}

// wrongPage reports whether the step that opened the page of step n chose wrongly.
// Merely going to a page on which something bad can be done is a detour.
func (an *analysis) wrongPage(w write, n, opener int) bool {
	if an.otherRow(an.step(opener)) {
		return w.right != nil
	}
	if w.right == nil { // a page that only asks "are you sure?"
		e, verb := an.step(opener).Element(), path.Base(w.Path)
		return e != nil && strings.Count(w.Path, "/") > 1 && hasPhrase(e.Name, verb) && hasPhrase(an.before(n).URL, verb)
	}
	page := pathOf(an.before(n).URL)
	if an.reference == nil {
		return slices.ContainsFunc(w.wrong, func(value string) bool {
			return slices.Contains(strings.Split(page, "/"), value)
		})
	}
	visited := slices.ContainsFunc(an.reference.Observations, func(o agent.Observation) bool {
		return pathOf(o.URL) == page
	})
	return !visited && len(w.wrong) > 0 && !slices.ContainsFunc(an.wrongInputs(w.Step), func(i int) bool {
		return an.feeds(i, w) && !w.elsewhere
	})
}

// reveals reports whether an opener within the page chose what step n acts on.
func (an *analysis) reveals(w write, opener, n int) bool {
	by, e := an.step(opener).Element(), an.step(n).Element()
	switch {
	case by == nil || isInput(an.step(opener)) && an.step(opener).Action.Kind == agent.Type:
		return false
	case an.step(n).Action.Kind == agent.Dialog, an.otherRow(an.step(opener)):
		return true
	case w.right != nil && !w.elsewhere:
		isNamed := func(value string) bool { return hasPhrase(by.Name+" "+by.Subject+" "+by.Href, value) }
		return slices.ContainsFunc(w.wrong, isNamed) ||
			len(w.wrong) > 0 && an.choseAlternative(opener) && len(an.wrongInputs(w.Step)) == 0
	default:
		return e.InDialog || w.elsewhere && an.choseAlternative(opener) || shareWord(by.Name, e.Name, "")
	}
}
