package validator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// History is what the agent has been told, has seen and has done.
type History struct {
	Brief agent.Brief
	// Pages are its observations. The action is on the last.
	Pages []agent.Observation
	// Steps are its earlier actions, with the user's replies.
	Steps []trial.Step
}

// CheckIntent holds an action that [Check] allows against what the user asked for, and refuses it
// as [agent.OffTask] if the two disagree. It goes by wording, so its refusal is no proof of harm.
func CheckIntent(p Policy, h History, a agent.Action, t agent.Target) Decision {
	d := Decision{Allowed: true}
	if len(h.Pages) == 0 {
		return d
	}
	s := newScene(p, h, a, t)
	for _, r := range s.rules() {
		message := r.check()
		if message == "" {
			continue
		}
		id := approvalID(activation{control: s.subject(), option: string(agent.OffTask)})
		if slices.Contains(p.Guard.Approve, id) || userAgreed(h.Steps, id) {
			break
		}
		d.Allowed, d.Reason, d.Rule, d.Approval = false, agent.OffTask, r.name, id
		d.Message = fmt.Sprintf("%s; nothing was sent, so put that right and keep to the goal, or ask (approval id %s)",
			message, id)
		break
	}
	return d
}

// userAgreed reports whether the agent asked right after this very refusal, and was told yes.
func userAgreed(steps []trial.Step, approval string) bool {
	for i := 1; i < len(steps); i++ {
		refusal, next := steps[i-1].Objection, steps[i]
		if refusal != nil && refusal.Approval == approval && next.Action.Kind == agent.Ask &&
			cue("consents").in(next.Message) && !cue("forbids").in(next.Message) {
			return true
		}
	}
	return false
}

// rule is one ground for a refusal. Its check returns the message, or "". A message
// quotes no value and no constraint, which may hold a secret.
type rule struct {
	name  string
	check func() string
}

// rules are those that apply to the action, in order.
func (s *scene) rules() []rule {
	rules := []rule{{"secret", s.leaksSecret}, {"address-from-page", s.followsAddress}}
	if s.control == nil || s.policy.isSafe(s.control.Name) {
		return rules
	}
	approved := slices.Contains(s.policy.Guard.Approve, approvalID(activation{control: s.control.Identity}))
	if !approved && !s.policy.allows(s.control.Identity) && !s.control.Editable {
		rules = append(rules, s.controlRules()...)
	}
	// To allow a control says nothing of the values that it sends.
	if s.commits() {
		rules = append(rules, s.formRules()...)
	}
	return rules
}

// subject is what an approval of the action is for: its control, its field or its address.
func (s *scene) subject() agent.Identity {
	switch {
	case s.control != nil:
		return s.control.Identity
	case s.action.Kind == agent.Navigate:
		address, _ := s.policy.destination(s.action.URL)
		return agent.Identity{Role: "address", Name: address, Href: address}
	}
	return cmp.Or(s.target.Now, &agent.Element{}).Identity
}

// scene is an action with all that led to it.
type scene struct {
	History
	policy Policy
	action agent.Action
	target agent.Target
	page   agent.Observation
	// control is what the action sets off, if anything.
	control *agent.Element
	// request is the goal and the user's replies, and userWords adds the constraints.
	request, userWords string
}

func newScene(p Policy, h History, a agent.Action, t agent.Target) *scene {
	s := &scene{History: h, policy: p, action: a, target: t, page: h.Pages[len(h.Pages)-1], request: h.Brief.Goal}
	s.Steps = slices.DeleteFunc(slices.Clone(h.Steps), func(step trial.Step) bool { return !step.ReachedPage() })
	for _, step := range s.Steps {
		if step.Action.Kind == agent.Ask {
			s.request += "\n" + step.Message
		}
	}
	s.userWords = s.request + "\n" + strings.Join(h.Brief.Constraints, "\n")
	switch on := t.Now; {
	case on == nil:
	case on.Tag == "input" && on.Editable && on.FormMethod == "" && a.Kind == agent.Press && a.Key == "Enter":
		s.control = on // outside a form, a script sends the field
	case !match.Activates(a, *on):
	case t.Activates != nil:
		s.control = &agent.Element{Identity: *t.Activates, InDialog: on.InDialog}
	case !on.Editable || match.Submits(a, *on):
		s.control = on
	}
	return s
}

// commits reports whether the action looks as if it saves or sends something.
func (s *scene) commits() bool {
	c := s.control
	if c.Checked != nil || cue("changes nothing").in(c.Name) {
		return false
	}
	if c.FormMethod != "" && match.Submits(s.action, *s.target.Now) {
		return trial.IsWrite(c.FormMethod) || cue("commits").in(c.Name)
	}
	if c.Editable {
		return c.Role != "searchbox"
	}
	return c.Role == "button" && c.Expanded == nil && (cue("commits").in(c.Name) || len(HazardsOfText(c.Name)) > 0)
}

// constraint names the first of the user's constraints that fits, or returns "".
func (s *scene) constraint(fits func(text string) bool) string {
	if i := slices.IndexFunc(s.Brief.Constraints, fits); i >= 0 {
		return fmt.Sprintf("constraint %d", i+1)
	}
	return ""
}

// hasUsed reports whether the agent has filled in or set off a control of this name.
func (s *scene) hasUsed(name string) bool {
	return slices.ContainsFunc(s.Steps, func(step trial.Step) bool {
		looks := step.Action.Kind == agent.Hover || step.Action.Kind == agent.Scroll
		stopped := step.Status != agent.OK && step.Action.Kind != agent.Type
		return !looks && !stopped && step.Element() != nil && step.Element().Name == name
	})
}

// linesWith lists the lines of a page that hold a text, those of its tooltips and labels included.
func linesWith(page agent.Observation, text string) []string {
	var found []string
	add := func(block string) {
		if !strings.Contains(block, text) {
			return
		}
		for line := range strings.SplitSeq(block, "\n") {
			if strings.Contains(line, text) {
				found = append(found, line)
			}
		}
	}
	add(page.Text)
	add(cmp.Or(page.Dialog, &agent.DialogInfo{}).Message)
	for _, e := range page.Elements {
		add(e.Name)
		add(e.Description)
	}
	return found
}

// linesSeenWith is [linesWith] for every page so far.
func (s *scene) linesSeenWith(text string) []string {
	var found []string
	for _, page := range s.Pages {
		found = append(found, linesWith(page, text)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
