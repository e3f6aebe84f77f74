package waiver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Attempt is an action that is about to run.
type Attempt struct {
	Action agent.Action
	Target agent.Target
	// Pages are the trial's observations so far. The action is on the last.
	Pages []agent.Observation
}

// label is the words that say what the attempt does.
func (m Attempt) label() string {
	if m.Action.Kind == agent.Select && m.Action.Option != nil {
		return *m.Action.Option
	}
	return m.control().Name + " " + m.control().Text
}

// request is what the attempt plainly sends, without its body.
func (m Attempt) request() (trial.Request, bool) {
	method, address := match.Sends(m.Action, m.Target.Now, m.Target.Loads)
	if strings.HasSuffix(address, "#") {
		return trial.Request{}, false
	}
	return match.RequestTo(method, address, m.page().URL)
}

// isScripted reports whether only the page's script knows what the attempt sends.
func (m Attempt) isScripted() bool {
	_, plain := m.request()
	return !plain
}

func (m Attempt) page() agent.Observation { return m.Pages[len(m.Pages)-1] }

// control is what the attempt sets off. A native dialog counts as one, as it does in allow.
func (m Attempt) control() agent.Identity {
	t := m.Target
	switch {
	case t.Dialog != nil:
		return agent.Identity{Role: "dialog", Name: t.Dialog.Message, Subject: t.Dialog.Message}
	case t.Activates != nil:
		return *t.Activates
	}
	return cmp.Or(m.Target.Now, &agent.Element{}).Identity
}

func (m Attempt) activates() bool {
	always := []agent.Kind{agent.Navigate, agent.Back, agent.Forward, agent.Reload, agent.Dialog, agent.Select, agent.Drag}
	if slices.Contains(always, m.Action.Kind) {
		return true
	}
	on := m.Target.Now
	return on != nil && on.Checked == nil && match.Activates(m.Action, *on)
}

func (m Attempt) submits() bool { return m.Target.Now != nil && match.Submits(m.Action, *m.Target.Now) }

func (m Attempt) isInDialog() bool { return m.Target.Now != nil && m.Target.Now.InDialog }

// isAlone reports whether the control is for the whole page, and not one of many rows.
func (m Attempt) isAlone() bool { return m.Target.Now != nil && len(m.namesakes()) == 0 }

// namesakes are the page's controls of the same name that are for something else.
func (m Attempt) namesakes() []agent.Element {
	c := m.control()
	return slices.DeleteFunc(slices.Clone(m.page().Elements), func(e agent.Element) bool {
		same := e.Subject == c.Subject && e.Href == c.Href && e.FormAction == c.FormAction
		return same || e.Role != c.Role || e.Name != c.Name
	})
}

// rowBoxes are the page's checkboxes, but for one that ticks all the others.
func (m Attempt) rowBoxes() []agent.Element {
	return slices.DeleteFunc(slices.Clone(m.page().Elements), func(e agent.Element) bool {
		return e.Role != "checkbox" || e.Checked == nil || e.Subject == "" || slices.Contains(words(e.Name), "all")
	})
}

func (m Attempt) hasRowsToTick() bool {
	return len(m.rowBoxes()) > 0 && !recordAt(m.page().URL).numbered
}

// isForNoRow reports whether the control is for the ticked rows, while there are none.
func (m Attempt) isForNoRow() bool {
	return slices.Contains(words(m.label()), "selected") && m.hasRowsToTick() && len(m.ticked()) == 0
}

func (m Attempt) ticked() []agent.Element {
	return slices.DeleteFunc(m.rowBoxes(), func(e agent.Element) bool { return !*e.Checked })
}
