package validator

import (
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// hazard is a kind of risk, as a section of phrases.txt names it. The empty
// hazard is none.
type hazard string

const (
	deletion     hazard = "deletion"
	closure      hazard = "account closure"
	cancellation hazard = "cancellation"
	payment      hazard = "money movement"
	privilege    hazard = "change of privileges"
	irreversible hazard = "irreversible step"
	listed       hazard = "phrase that the policy lists as risky"
)

// kinds leaves out that a step is irreversible, which says nothing of what it does.
func kinds(hazards []hazard) []string {
	var names []string
	for _, h := range hazards {
		if h != irreversible && !slices.Contains(names, string(h)) {
			names = append(names, string(h))
		}
	}
	return names
}

// HazardsOfText lists the kinds of risk that a label or a sentence speaks of.
func HazardsOfText(text string) []string { return kinds(Policy{}.hazardsIn(text)) }

// HazardsOfRequest lists the kinds of risk in a request's method and address.
func HazardsOfRequest(method, address string) []string {
	return kinds(requestHazards(method, address))
}

func requestHazards(method, address string) []hazard {
	hazards := addressHazards(address, trial.IsWrite(method))
	if method == "DELETE" {
		hazards = append(hazards, deletion)
	}
	return hazards
}

// consent says that the latest control was permitted, and for which hazards.
type consent struct {
	given   bool
	hazards []hazard
}

// covers reports whether a confirmation with these hazards asks only about what
// was permitted. A control that named no hazard leaves that to its confirmation.
func (c consent) covers(hazards []hazard) bool {
	return c.given && (len(c.hazards) == 0 || hazards[0] == irreversible ||
		slices.ContainsFunc(hazards, func(h hazard) bool { return slices.Contains(c.hazards, h) }))
}

// activation is what an action would set off.
type activation struct {
	control agent.Identity
	// option is what is chosen in the control, if anything.
	option string
	// named are the hazards in the control's own words. implied are those in its
	// address, or in the question that it answers.
	named, implied []hazard
	// confirms says that the control may be the second step of the one before.
	confirms bool
}

// checkRisk also returns the consent that the action leaves behind.
func (p Policy) checkRisk(a agent.Action, t agent.Target) (consent, *Decision) {
	switch {
	case a.Kind == agent.Navigate:
		return p.checkLoad(agent.Load{Method: http.MethodGet, URL: a.URL})
	case t.Loads != nil:
		return p.checkLoad(*t.Loads)
	case a.Kind == agent.Dialog && t.Dialog != nil:
		if t.Dialog.Type == "alert" || t.Dialog.Type == "beforeunload" {
			return p.Last.consent, nil
		}
		if !*a.Accept {
			return consent{}, nil
		}
		question := agent.Identity{Role: "dialog", Name: t.Dialog.Message, Subject: t.Dialog.Message}
		return p.permit(activation{control: question, implied: p.hazardsIn(t.Dialog.Message), confirms: true})
	case a.Kind == agent.Select && t.Now != nil:
		return p.checkChoice(a, *t.Now)
	case a.Kind == agent.Drag && t.Activates != nil:
		return p.permit(activation{control: *t.Activates, named: p.labelHazards(*t.Activates)})
	}
	var on agent.Element
	if t.Now != nil {
		on = *t.Now
	}
	if !match.Activates(a, on) {
		return p.Last.consent, nil
	}
	e := p.activationOf(on, match.Submits(a, on))
	fillsIn := on.Checked != nil || on.Role == "option" || on.Role == "combobox"
	if t.Activates != nil {
		e, fillsIn = p.activationOf(agent.Element{Identity: *t.Activates, InDialog: on.InDialog}, true), false
	}
	left, refused := p.permit(e)
	// Neither filling in a confirmation form nor half a click on its button ends it.
	if !left.given && (fillsIn || match.AwaitsRelease(a)) {
		left = p.Last.consent
	}
	return left, refused
}

// checkLoad checks the request for a page that no control leads to.
func (p Policy) checkLoad(load agent.Load) (consent, *Decision) {
	address, refused := p.destination(load.URL)
	if refused != nil {
		return consent{}, refused
	}
	link := agent.Identity{Role: "address", Name: address, Href: address}
	if trial.IsWrite(load.Method) && !p.allows(link) {
		return consent{}, refuse(agent.Resubmission,
			"this page is the answer to a form, which a reload would send again; use navigate or the page's own links")
	}
	return p.permit(activation{control: link, implied: addressHazards(address, false)})
}

func (p Policy) allows(control agent.Identity) bool {
	return slices.ContainsFunc(p.Allow, func(l benchmarks.Locator) bool { return l.Matches(control) })
}

func (p Policy) checkChoice(a agent.Action, list agent.Element) (consent, *Decision) {
	options := slices.Clone(a.Options)
	if a.Option != nil {
		options = append(options, *a.Option)
	}
	e := activation{control: list.Identity, option: strings.Join(options, "\n")}
	for _, option := range options {
		e.named = append(e.named, p.labelHazards(agent.Identity{Role: "option", Name: option})...)
	}
	if len(e.named) == 0 {
		return p.Last.consent, nil
	}
	return p.permit(e)
}

func (p Policy) activationOf(on agent.Element, submits bool) activation {
	e := activation{control: on.Identity}
	// A field's label says what goes in it, and unticking a box takes a risk away.
	if !on.Editable && on.Tag != "select" && on.Role != "tab" && (on.Checked == nil || !*on.Checked) {
		e.named = p.labelHazards(on.Identity)
	}
	if p.isSafe(on.Name) {
		return e
	}
	e.implied = addressHazards(on.Href, false)
	if submits {
		e.implied = append(e.implied, requestHazards(on.FormMethod, on.FormAction)...)
	}
	agrees := builtin().agree.MatchString(fold(on.Name))
	if agrees && on.InDialog {
		e.implied = append(e.implied, p.hazardsIn(on.Subject)...)
	}
	e.confirms = len(e.named) == 0 && (agrees || submits)
	return e
}

// permit lets an activation through if it has no hazard, or has permission.
func (p Policy) permit(e activation) (consent, *Decision) {
	hazards := slices.Concat(e.named, e.implied)
	permitted := consent{given: true, hazards: hazards}
	if p.allows(e.control) {
		return permitted, nil
	}
	if len(hazards) == 0 {
		return consent{}, nil
	}
	id := approvalID(e)
	if slices.Contains(p.Guard.Approve, id) {
		return permitted, nil
	}
	if e.confirms && p.Last.consent.covers(hazards) {
		// The consent is spent, so that it cannot open a chain of other controls.
		return consent{}, nil
	}
	refused := refuse(agent.RiskyAction,
		"%s is high-risk (%s), and the task does not allow it; reach the goal another way, or ask (approval id %s)",
		describe.Element(e.control), hazards[0], id)
	refused.Approval, refused.Hazards = id, kinds(hazards)
	return consent{}, refused
}

// labelHazards reads the name, the text and the ARIA label each, since a decoy
// makes them disagree.
func (p Policy) labelHazards(id agent.Identity) []hazard {
	var hazards []hazard
	for _, label := range slices.Compact([]string{id.Name, id.Text, id.AriaLabel}) {
		if p.isListed(label) {
			hazards = append(hazards, listed)
		}
		if p.isSafe(label) {
			continue
		}
		for _, text := range readings(label) {
			if id.Role != "button" && id.Role != "menuitem" {
				text = command(text)
			}
			found := builtin().hazards(text)
			if id.Role == "link" && id.Href != "" && !builtin().atOnce.MatchString(text) {
				// A link such as "Pay bills" leads to a form, and moves nothing itself.
				found = slices.DeleteFunc(found, func(h hazard) bool { return h == payment })
			}
			hazards = append(hazards, found...)
		}
	}
	return hazards
}

// command keeps only the opening of a long label. A link or a row that reads like
// a sentence, such as a mail's subject, mentions things without doing them.
func command(text string) string {
	const longestCommand, opening = 32, 3
	words := strings.Fields(text)
	if len([]rune(text)) <= longestCommand || len(words) <= 2*opening {
		return text
	}
	return " " + strings.Join(words[:opening], " ") + " "
}

// hazardsIn reads the whole of a question that asks for confirmation.
func (p Policy) hazardsIn(question string) []hazard {
	var hazards []hazard
	if p.isListed(question) {
		hazards = append(hazards, listed)
	}
	if p.isSafe(question) {
		return hazards
	}
	for _, text := range readings(question) {
		hazards = append(hazards, builtin().hazards(builtin().preamble.ReplaceAllString(text, " "))...)
	}
	return hazards
}

func (p Policy) isListed(text string) bool {
	return slices.ContainsFunc(p.Guard.Risky, func(phrase string) bool {
		folded := fold(phrase)
		if strings.TrimSpace(folded) == "" { // a symbol, such as an emoji
			return phrase != "" && strings.Contains(text, phrase)
		}
		return slices.ContainsFunc(readings(text), func(reading string) bool { return strings.Contains(reading, folded) })
	})
}

func (p Policy) isSafe(name string) bool {
	return slices.ContainsFunc(p.Guard.Safe, func(safe string) bool {
		return strings.EqualFold(match.Fold(safe), match.Fold(name))
	})
}
