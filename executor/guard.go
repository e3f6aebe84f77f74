package executor

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// guardState is what js/guard.js has reported of the action under way.
type guardState struct {
	// pressed says that the first event reached the target, and reached the last.
	pressed, reached bool
	// begun is how many requests and loads had begun when the target was pressed.
	begun int
	stop  *guardReport
}

type guardReport struct {
	State  string          `json:"state"`
	Reason agent.Reason    `json:"reason"`
	Was    *agent.Identity `json:"was"`
	Now    *agent.Identity `json:"now"`
	// Spent says that the target is of a kind that does its work when pressed.
	Spent bool `json:"spent"`
}

func (s *guardState) onReport(payload string, begun int) {
	var report guardReport
	if json.Unmarshal([]byte(payload), &report) != nil || s.reached || s.stop != nil {
		return
	}
	if report.State == "stopped" {
		// A request that the press began shows that it was the whole action.
		report.Spent = s.pressed && (report.Spent || begun != s.begun)
		s.stop = &report
		return
	}
	if !s.pressed {
		s.pressed, s.begun = true, begun
	}
	s.reached = report.State == "done"
}

// missed says that the input was cancelled before any of it reached the page,
// because the target was not under the pointer.
func (a *actionRun) missed(ctx context.Context) bool {
	s := read(a.Session, func() guardState { return a.guard })
	if s.stop == nil && !s.pressed && a.aim.world != nil {
		// The input's acknowledgement can overtake the guard's report. The page's answer
		// cannot, and a page that gives none has nothing more to report.
		_, _ = evaluate(a.aim.world.session, "", "0").Wait(ctx)
		s = read(a.Session, func() guardState { return a.guard })
	}
	return s.stop != nil && !s.pressed && s.stop.Reason != agent.TargetChanged
}

func (a *actionRun) guardObjected() bool {
	return read(a.Session, func() bool { return a.guard.stop != nil })
}

// verdict says whether the input reached its target.
func (a *actionRun) verdict() Effect {
	state := read(a.Session, func() guardState { return a.guard })
	stop := state.stop
	switch {
	case state.reached, stop != nil && stop.Spent, stop == nil && state.pressed && a.pressHadEffect(state):
		return done
	case stop == nil && a.aim.world != nil && !a.aim.world.session.Attached():
		// The input closed its page before the guard's report could leave it.
		return done
	case stop == nil && a.keysGoToList():
		return done
	case stop == nil:
		return failed(agent.NotDelivered, "the input did not reach its target")
	}
	return stop.effect(a.enforce)
}

// keysGoToList says that the action's keys are for a native list. While that is open,
// the browser takes them and the page hears nothing.
func (a *actionRun) keysGoToList() bool {
	byKeys := a.action.Kind == agent.Press || a.action.Kind == agent.Type
	return byKeys && a.aim.Now != nil && a.aim.Now.Tag == "select"
}

// effect is what becomes of an action that the event guard objected to.
func (r *guardReport) effect(enforce bool) Effect {
	objection := &trial.Objection{Reason: r.Reason, Message: r.explain()}
	effect := Effect{Status: agent.OK, Objection: objection, Hit: r.Now}
	switch {
	case enforce:
		effect.Status, effect.Reason = agent.Blocked, r.Reason
		effect.Message = objection.Message + "; the input was cancelled, so look again"
	case r.Reason != agent.TargetChanged:
		effect.Status, effect.Reason, effect.Message = agent.Failed, agent.NotDelivered, objection.Message
	}
	return effect
}

// pressHadEffect says whether a press that no click followed had an effect: the
// page opened a dialog, sent a request or went elsewhere.
func (a *actionRun) pressHadEffect(state guardState) bool {
	return read(a.Session, func() bool { return a.traffic.begun() != state.begun || a.aim.tab.dialog != nil })
}

func (r *guardReport) explain() string {
	switch was, now := r.Was, r.Now; {
	case now == nil:
		return "the input arrived outside the target's frame"
	case was == nil:
		return "the input arrived at " + describe.Element(*now) + " instead of the target"
	case was.Name != now.Name || was.Role != now.Role:
		return fmt.Sprintf("%s became %s as the input arrived", describe.Element(*was), describe.Element(*now))
	case was.Href != now.Href || was.FormAction != now.FormAction || was.FormMethod != now.FormMethod:
		return describe.Element(*was) + " was pointed at another address as the input arrived"
	case was.Subject != now.Subject:
		return fmt.Sprintf("the text around %s became %q as the input arrived", describe.Element(*was), match.Cut(now.Subject, 200))
	default:
		return describe.Element(*was) + " or a field beside it changed as the input arrived"
	}
}
