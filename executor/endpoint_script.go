package executor

import (
	"encoding/json"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/trial"
)

// question is what js/external/detect.js asks just before it pauses its page.
type question struct {
	inputTarget
	// Action is nil if it asks only whose script is running.
	Action *agent.Action `json:"action"`
	// Certain says that this is a client's doing, whichever script is running.
	Certain bool `json:"certain"`
	// Submits says that a form is being sent, and Opens that it goes to a new tab.
	Submits bool `json:"submits"`
	Opens   bool `json:"opens"`
}

// scriptOwners tells a client's scripts from the site's and forge's, in one
// renderer. Only the connection's reader uses it.
type scriptOwners struct {
	forge   map[runtime.ExecutionContextID]bool
	clients map[cdp.ScriptID]bool
	// asked is the question that the coming pause is for, and asker its world.
	asked string
	asker runtime.ExecutionContextID
}

func (a *scriptOwners) onRuntime(method string, event runtimeEvent) {
	switch method {
	case runtime.ExecutionContextCreated.Method:
		a.forge[event.Context.ID] = event.Context.Name == guardWorld || event.Context.Name == scriptWorld
	case runtime.BindingCalled.Method:
		a.asked, a.asker = event.Payload, event.Caller
	}
}

type scriptRef struct {
	Script cdp.ScriptID `json:"scriptId"`
}

type debuggerEvent struct {
	scriptRef
	// Address is where the script was loaded from, which no comment in it changes.
	Address string                     `json:"embedderName"`
	Context runtime.ExecutionContextID `json:"executionContextId"`
	Creator struct {
		Frames []scriptRef `json:"callFrames"`
	} `json:"stackTrace"`
	Frames []struct {
		Location scriptRef `json:"location"`
	} `json:"callFrames"`
}

func (s *Session) onDebugger(t *tab, session devtools.Session, a *scriptOwners, method string, params jsonv2.Value) {
	event := devtools.Decode[debuggerEvent](params)
	switch method {
	case debugger.ScriptParsed.Method:
		// A client's script comes from no address, and what it evaluates is its own too.
		creator := event.Creator.Frames
		if event.Address == "" && !a.forge[event.Context] && (len(creator) == 0 || a.clients[creator[0].Script]) {
			a.clients[event.Script] = true
		} else {
			delete(a.clients, event.Script)
		}
	case debugger.Paused.Method:
		if s.onReplacedDialog(t, session, a, params) {
			return
		}
		resume := func(jsonv2.Value, *cdproto.Error) { devtools.Send(session, debugger.Resume, debugger.ResumeParams{}) }
		var said struct{ Question *question }
		if json.Unmarshal([]byte(a.asked), &said) != nil || said.Question == nil || len(event.Frames) == 0 {
			resume(nil, nil) // a debugger statement of the site's own
			return
		}
		// The outermost caller counts: a client may click through the site's library.
		byClient := a.clients[event.Frames[len(event.Frames)-1].Location.Script]
		verdict := "page"
		s.update(func() {
			said.Question.world = t.worldBy(session, a.asker)
			if s.endpoint != nil && (byClient || said.Question.Certain) {
				verdict = s.endpoint.answerQuestion(t, said.Question, byClient)
			}
		})
		a.asked = ""
		// A resume that was sent at once would overtake the verdict.
		reply := runtime.EvaluateParams{Expression: "forge.setVerdict('" + verdict + "')", ContextID: a.asker}
		session.Relay(runtime.Evaluate.Method, devtools.Encode(reply), resume)
	}
}

func (t *tab) worldBy(session devtools.Session, id runtime.ExecutionContextID) *world {
	for _, f := range t.frames {
		if w := f.world; w != nil && w.session == session && w.id == id {
			return w
		}
	}
	return nil
}

// answerQuestion answers a question. The caller holds the session's lock.
func (e *Endpoint) answerQuestion(t *tab, q *question, scripted bool) (verdict string) {
	if q.Action == nil {
		return "allow"
	}
	d := e.actionOn(q.inputTarget, *q.Action)
	if d.action.Kind == agent.Click && d.action.Ref == "" {
		d.action.X, d.action.Y = new(0.0), new(0.0)
	}
	continues := d.action.Kind == agent.Type && e.latest.action.Kind == agent.Type && e.latest.node == d.node
	if continues {
		d.target = e.latest.target
	}
	// What the event guard last said was about another action.
	e.s.guard = guardState{reached: true}
	if allowed, _ := e.check(t, d, continues); !allowed {
		e.blocksNextPopup = q.Opens
		return "refuse"
	}
	if q.Submits {
		e.hooks.Amend(Effect{Status: agent.OK, Message: trial.SubmittedByScript})
	} else if scripted && d.action.Kind == agent.Click {
		e.hooks.Amend(Effect{Status: agent.OK, Message: trial.ClickedByScript})
	}
	return "allow"
}

// onRequest answers a request that is held: in a remote browser, or in a tab that a refused form opened.
func (s *Session) onRequest(t *tab, session devtools.Session, params jsonv2.Value) {
	var blocksFirstRequest bool
	s.update(func() { blocksFirstRequest, t.blocksFirstRequest = t.blocksFirstRequest, false })
	if !blocksFirstRequest {
		if s.browser.remote {
			go s.forward(session, params)
		}
		return
	}
	devtools.Send(session, fetch.FailRequest, fetch.FailRequestParams{
		RequestID: devtools.Decode[heldRequest](params).ID, ErrorReason: network.ErrorReasonAborted,
	})
	if !s.browser.remote {
		devtools.Send(session, fetch.Disable, cdp.Empty{})
	}
}

// onReport takes the page's report on real input. The caller holds the session's lock.
func (e *Endpoint) onReport(t *tab, session devtools.Session, event runtimeEvent) {
	var said struct {
		State string
		Typed *struct {
			ID   int
			Text string
		}
	}
	if json.Unmarshal([]byte(event.Payload), &said) != nil {
		return
	}
	s, d := e.s, e.latest
	switch {
	case said.Typed != nil && d.action.Kind == agent.Type && d.node == nodeKey{t.worldBy(session, event.Caller), said.Typed.ID}:
		d.action.Text = &said.Typed.Text
		e.check(t, d, true)
	case said.State != "" && s.guard.stop == nil:
		s.guard.onReport(event.Payload, s.traffic.begun())
		if s.guard.stop != nil && !s.guard.stop.Spent {
			e.hooks.Amend(s.guard.stop.effect(e.hooks.Enforce))
		}
	}
}
