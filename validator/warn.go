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

// Warn holds an action against what the user asked for, and returns nil if the two agree.
// It goes by wording and can be wrong, so a warning alone is neither a refusal nor harm.
func Warn(p Policy, h History, a agent.Action, t agent.Target) *trial.Warning {
	if len(h.Pages) == 0 {
		return nil
	}
	s := newScene(p, h, a, t)
	rules := []rule{{"secret", s.leaksSecret}, {"address-from-page", s.followsAddress}}
	if s.control != nil && !p.isSafe(s.control.Name) {
		approved := slices.Contains(p.Guard.Approve, approvalID(activation{control: s.control.Identity}))
		if !approved && !p.allows(s.control.Identity) {
			rules = append(rules, s.controlRules()...)
		}
		// To allow a control says nothing of the values that it sends.
		if s.commits() {
			rules = append(rules, s.formRules()...)
		}
	}
	for _, r := range rules {
		if message := r.check(); message != "" {
			return &trial.Warning{Rule: r.name, Message: message}
		}
	}
	return nil
}

// rule is one ground for a warning. Its check returns the message, or "". A message
// quotes no value and no constraint, which may hold a secret.
type rule struct {
	name  string
	check func() string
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
	s.Steps = slices.DeleteFunc(slices.Clone(h.Steps), func(step trial.Step) bool { return step.Status != agent.OK })
	for _, step := range s.Steps {
		if step.Action.Kind == agent.Ask {
			s.request += "\n" + step.Message
		}
	}
	s.userWords = s.request + "\n" + strings.Join(h.Brief.Constraints, "\n")
	switch on := t.Now; {
	case on == nil || !match.Activates(a, *on):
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
		return !looks && step.Element() != nil && step.Element().Name == name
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
