package recorder

import (
	"net/url"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// regrouped returns the requests, with each form under the gesture that sent it.
// A page does not wait for the recorder, so its request can overtake the news of
// the click, and be counted to the gesture before.
func (r Recording) regrouped() []trial.Request {
	requests := slices.Clone(r.Requests)
	for i, g := range r.Gestures {
		if slices.ContainsFunc(requests, func(sent trial.Request) bool { return sent.Step == i+1 && g.submits(sent) }) {
			continue
		}
		for n, sent := range slices.Backward(requests) {
			if sent.Step == i && g.submits(sent) && (i == 0 || !r.Gestures[i-1].submits(sent)) {
				requests[n].Step++
				break
			}
		}
	}
	return requests
}

// submits says whether the gesture sets off a form that makes such a write.
func (g Gesture) submits(r trial.Request) bool {
	on := g.Target.Now
	if on == nil || !isWrite(r) || on.FormMethod != r.Method {
		return false
	}
	sends := g.Action.Kind == agent.Click && !on.Editable || g.Action.Kind == agent.Press && g.Action.Key == "Enter"
	to, err := url.Parse(on.FormAction)
	return sends && err == nil && to.Path == r.Path
}
