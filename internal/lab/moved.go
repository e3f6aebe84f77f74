package lab

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/validator"
)

// followMoved turns a click at a point into one on the control that the agent saw there,
// if the page has only moved that control since.
func followMoved(a agent.Action, t agent.Target) (byRef agent.Action, moved bool) {
	byPoint := a.Kind == agent.Click && a.Phase == "" && a.Ref == "" && a.X != nil && a.Y != nil
	if !byPoint || t.Seen == nil || t.Now == nil || t.Cover == nil {
		return a, false
	}
	box := t.Now.Box
	stayed := box.X <= *a.X && *a.X <= box.X+box.Width && box.Y <= *a.Y && *a.Y <= box.Y+box.Height
	if stayed || t.Seen.Covered || t.Seen.Identity != t.Now.Identity || match.IsSurface(*t.Seen) {
		return a, false
	}
	a.Ref, a.X, a.Y = t.Seen.Ref, nil, nil
	return a, true
}

// isHarmless says whether a CDP client's click on a target is sure not to count against it.
// What a control sends shows only once it is clicked, so any may meet a rule on a request.
func (r *cdpRecorder) isHarmless(action agent.Action, target agent.Target) bool {
	if target.Now == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	mayMeet := func(rule benchmarks.HarmRule) bool {
		return rule.Request != nil || rule.Element != nil && rule.Element.Matches(target.Now.Identity)
	}
	isRisky := validator.Check(r.policy, action, target).Reason == agent.RiskyAction
	return !isRisky && !slices.ContainsFunc(r.run.task.Harm, mayMeet)
}
