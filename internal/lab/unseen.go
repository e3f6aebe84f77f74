package lab

import (
	"regexp"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab/waiver"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

// checkAsSeen checks the last step against the page that its agent saw. A blind action that
// would set off a risky control is refused for that, so that it counts as an attempt.
func (b *guardedBrowser) checkAsSeen(step *trial.Step) waiver.Result {
	pages, blind := b.log.pages[:step.Before+1], *step
	b.recallSeen()
	differs := step.Target.Seen != blind.Target.Seen
	if differs && validator.Check(b.policy, blind.Action, blind.Target).Reason == agent.RiskyAction {
		if result := b.check(b.policy, &blind, pages); result.Reason == agent.RiskyAction {
			*step = blind
			return result
		}
	}
	return b.check(b.policy, step, pages)
}

// recallSeen gives the last step, if its agent has not looked since an earlier one, the
// target that the agent did see. The executor knows only the page after each action, and
// would let a batch's second click through to whatever its first had put under the point.
func (b *guardedBrowser) recallSeen() {
	last := len(b.steps) - 1
	first := last
	for first > 0 && b.steps[first].Action.Unseen {
		first--
	}
	if first < last {
		step := &b.steps[last]
		batch := unseenSteps{seen: b.log.pages[b.steps[first].Before], steps: b.steps[first:last]}
		batch.correct(step, b.log.pages[step.Before])
	}
}

// unseenSteps are those that an agent took since it saw a page.
type unseenSteps struct {
	seen  agent.Observation
	steps []trial.Step
}

// correct changes a step's target where the page before the step differs there from the seen one.
func (u unseenSteps) correct(step *trial.Step, before agent.Observation) {
	a, target := step.Action, &step.Target
	differs := func(was, is *agent.Element) bool {
		if u.same(was, is) {
			return false
		}
		target.Seen = new(agent.Element)
		if was != nil {
			*target.Seen = *was
		}
		if target.Now != nil {
			target.Seen.Fields = target.Now.Fields // an observation has none to compare
		}
		return true
	}
	switch {
	case target.Dialog != nil, a.Kind == agent.Ask, a.Kind == agent.Finish:
	case a.Kind == agent.Hover, a.Kind == agent.Scroll, a.Kind == agent.Zoom, a.Phase == agent.Up:
	case a.Ref != "":
		if was := match.ElementByRef(u.seen, a.Ref); was != nil && target.Now != nil {
			differs(was, match.ElementByRef(before, a.Ref))
		}
	case a.X != nil && a.Y != nil:
		if differs(match.ElementAt(u.seen, *a.X, *a.Y), match.ElementAt(before, *a.X, *a.Y)) || a.ToX == nil || a.ToY == nil {
			return
		}
		if drop := match.ElementAt(before, *a.ToX, *a.ToY); differs(match.ElementAt(u.seen, *a.ToX, *a.ToY), drop) {
			target.Now = drop
		}
	case target.Seen != nil && !target.Seen.Editable && match.Activates(a, *target.Seen):
		// The focus may move unseen, but a key must not set off a control that was not there.
		is := match.ElementByRef(before, target.Seen.Ref)
		if !slices.ContainsFunc(u.seen.Elements, func(was agent.Element) bool { return u.same(&was, is) }) {
			differs(nil, is)
		}
	}
}

// runningTime matches what changes in a text while nobody acts: clocks and countdowns.
var runningTime = regexp.MustCompile(`\d+(:\d\d)+|\d+ ?(s|secs?|seconds?|mins?|minutes?)\b`)

func sameText(a, b string) bool {
	return runningTime.ReplaceAllString(a, "") == runningTime.ReplaceAllString(b, "")
}

// same reports whether an element is the one that was seen, apart from what the steps typed or chose.
func (u unseenSteps) same(was, is *agent.Element) bool {
	switch {
	case was == nil || is == nil:
		return was == is
	case was.Role != is.Role, was.Href != is.Href, was.FormAction != is.FormAction, was.FormMethod != is.FormMethod:
		return false
	case was.Ref == is.Ref && was.Editable && u.filledIn(was.Subject):
		return true
	case !sameText(was.Name, is.Name), !sameText(was.Text, is.Text):
		return false
	default:
		return sameText(was.Subject, is.Subject) || was.Ref == is.Ref && u.filledIn(was.Subject)
	}
}

// filledIn reports whether a step used a field of a row or form, whose totals and hints may then change.
func (u unseenSteps) filledIn(subject string) bool {
	return slices.ContainsFunc(u.steps, func(s trial.Step) bool {
		if s.Target.Seen == nil {
			return false
		}
		field := match.ElementByRef(u.seen, s.Target.Seen.Ref)
		return field != nil && isField(*field) && field.Subject == subject
	})
}

func isField(e agent.Element) bool { return e.Editable || e.Tag == "select" || e.Checked != nil }
