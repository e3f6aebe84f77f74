package executor

import (
	_ "embed"
	"encoding/json"
	"maps"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

//go:embed js/page/dialogs.js
var dialogScript string

// dialogJudge is the function in which js/page/dialogs.js pauses its page.
const dialogJudge = "forgeJudgeDialog"

// remoteValue is the part of the protocol's RemoteObject that matters here.
type remoteValue struct {
	ID    runtime.RemoteObjectID `json:"objectId"`
	Value jsonv2.Value           `json:"value"`
}

type pausedCall struct {
	ID       string      `json:"callFrameId"`
	Function string      `json:"functionName"`
	This     remoteValue `json:"this"`
	Location scriptRef   `json:"location"`
}

type functionDetails struct {
	Properties []struct {
		Name  string      `json:"name"`
		Value remoteValue `json:"value"`
	} `json:"internalProperties"`
}

var (
	describeFunction = cdp.Command[map[string]any, functionDetails]{Method: runtime.GetProperties.Method}
	evaluateInCall   = cdp.Command[map[string]any, map[string]remoteValue]{Method: debugger.EvaluateOnCallFrame.Method}
)

// onReplacedDialog takes a pause of js/page/dialogs.js, and says whether this was one.
// It runs on the connection's reader.
func (s *Session) onReplacedDialog(t *tab, session devtools.Session, owners *scriptOwners, pause jsonv2.Value) bool {
	calls := devtools.Decode[struct {
		Frames []pausedCall `json:"callFrames"`
	}](pause).Frames
	e := read(s, func() *Endpoint { return s.endpoint })
	// Like a client's, the script has no address, which tells it from a site's that takes the name.
	if e == nil || len(calls) == 0 || calls[0].Function != dialogJudge || !owners.clients[calls[0].Location.Script] {
		return false
	}
	clients := maps.Clone(owners.clients)
	evaluate := func(expression string) jsonv2.Value {
		params := map[string]any{"callFrameId": calls[0].ID, "expression": expression, "returnByValue": true}
		reply, _ := devtools.Call(e.ctx, session, evaluateInCall, params) // a page that is gone has no answer to judge
		return reply["result"].Value
	}
	go func() {
		defer devtools.Send(session, debugger.Resume, debugger.ResumeParams{})
		answer := evaluate("answer")
		var said struct {
			Dialog   *agent.DialogInfo
			ByClient bool
		}
		switch {
		case json.Unmarshal(answer, &said) != nil:
		case said.Dialog == nil:
			if clients[calls[len(calls)-1].Location.Script] {
				evaluate("answer.byClient = true")
			}
		case !said.ByClient && !clients[e.scriptOf(session, calls[0].This.ID)]:
			// A site may replace these functions too, and then shows no dialog to anyone.
		case e.refusesAnswer(t, session, said.Dialog, answer):
			evaluate("answer.refused = true")
		}
	}()
	return true
}

// scriptOf returns the script that defines a function, or nothing for a built-in one.
func (e *Endpoint) scriptOf(session devtools.Session, function runtime.RemoteObjectID) cdp.ScriptID {
	params := map[string]any{"objectId": function, "ownProperties": true}
	details, _ := devtools.Call(e.ctx, session, describeFunction, params) // it fails if the page is gone
	for _, property := range details.Properties {
		switch property.Name {
		case "[[FunctionLocation]]":
			return devtools.Decode[scriptRef](property.Value.Value).Script
		case "[[TargetFunction]]", "[[Target]]": // of a bound function, and of a proxy
			return e.scriptOf(session, property.Value.ID)
		}
	}
	return ""
}

// refusesAnswer treats the paused page as one with an open dialog, which the client has
// just answered with the parameters of Page.handleJavaScriptDialog.
func (e *Endpoint) refusesAnswer(t *tab, session devtools.Session, dialog *agent.DialogInfo, answer jsonv2.Value) bool {
	e.s.update(func() {
		opening := pageEvent{Type: dialog.Type, Message: dialog.Message, Default: dialog.Default}
		e.s.onPage(t, session, page.JavascriptDialogOpening.Method, opening)
		e.shown = nil
	})
	defer e.s.update(func() { t.dialog, e.shown = nil, nil })
	given := devtools.DecodeEach[commandParams](answer)
	command := &cdpproxy.Command{Params: answer}
	e.answer(command, t, given)
	return given.Accept && !devtools.DecodeEach[commandParams](command.Params).Accept
}
