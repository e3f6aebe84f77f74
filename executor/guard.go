package executor

import (
	"encoding/json"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// guardNews is what js/guard.js has reported of the action under way.
type guardNews struct {
	// pressed says that the first event reached the target, and reached the last.
	pressed, reached bool
	// activity is the traffic's count when the target was pressed.
	activity int
	stop     *guardReport
}

type guardReport struct {
	State  string          `json:"state"`
	Reason agent.Reason    `json:"reason"`
	Was    *agent.Identity `json:"was"`
	Now    *agent.Identity `json:"now"`
	// Spent says that the target is of a kind that does its work when pressed.
	Spent bool `json:"spent"`
}

func (n *guardNews) hear(payload string, activity int) {
	var report guardReport
	if json.Unmarshal([]byte(payload), &report) != nil || n.reached || n.stop != nil {
		return
	}
	if report.State == "stopped" {
		// A request that the press began shows that it was the whole action.
		report.Spent = n.pressed && (report.Spent || activity != n.activity)
		n.stop = &report
		return
	}
	if !n.pressed {
		n.pressed, n.activity = true, activity
	}
	n.reached = report.State == "done"
}

// missed says that the input was cancelled before any of it reached the page,
// because the target was not under the pointer.
func (n guardNews) missed() bool {
	return n.stop != nil && !n.pressed && n.stop.Reason != agent.TargetChanged
}

// verdict says whether the input reached its target.
func (g *gesture) verdict() Effect {
	news := read(g.Session, func() guardNews { return g.guard })
	stop := news.stop
	switch {
	case news.reached, stop != nil && stop.Spent, stop == nil && news.pressed && g.tookThePress(news):
		return done
	case stop == nil && g.aim.world != nil && !g.aim.world.session.Attached():
		// The input closed its page before the guard's word could leave it.
		return done
	case stop == nil:
		return failed(agent.NotDelivered, "the input did not reach its target")
	}
	return stop.effect(g.enforce)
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

// tookThePress says whether a press that no click followed had an effect: the
// page opened a dialog, sent a request or went elsewhere.
func (g *gesture) tookThePress(news guardNews) bool {
	return read(g.Session, func() bool { return g.traffic.activity != news.activity || g.aim.tab.dialog != nil })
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
