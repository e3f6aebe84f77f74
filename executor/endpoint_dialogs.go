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
	if e == nil || len(calls) == 0 || calls[0].Function != dialogJudge {
		return false
	}
	clients := maps.Clone(owners.clients)
	go func() {
		defer devtools.Send(session, debugger.Resume, debugger.ResumeParams{})
		// A site may replace these functions too, and then shows no dialog to anyone.
		if clients[e.scriptOf(session, calls[0].This.ID)] {
			e.judgeReplacedDialog(t, session, calls[0].ID)
		}
	}()
	return true
}

// scriptOf returns the script that defines a function, or nothing for a built-in one.
func (e *Endpoint) scriptOf(session devtools.Session, function runtime.RemoteObjectID) cdp.ScriptID {
	params := map[string]any{"objectId": function, "ownProperties": true}
	details, _ := devtools.Call(e.ctx, session, describeFunction, params) // a page that is gone has no answer to judge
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

// judgeReplacedDialog treats the paused page as one with an open dialog, which the
// client's function has just answered.
func (e *Endpoint) judgeReplacedDialog(t *tab, session devtools.Session, call string) {
	evaluate := func(expression string) jsonv2.Value {
		params := map[string]any{"callFrameId": call, "expression": expression, "returnByValue": true}
		reply, _ := devtools.Call(e.ctx, session, evaluateInCall, params)
		return reply["result"].Value
	}
	answer := evaluate("answer")
	var asked struct{ Dialog *agent.DialogInfo }
	if json.Unmarshal(answer, &asked) != nil || asked.Dialog == nil {
		return
	}
	e.s.update(func() {
		e.s.onPage(t, session, page.JavascriptDialogOpening.Method, pageEvent{
			Type: asked.Dialog.Type, Message: asked.Dialog.Message, Default: asked.Dialog.Default,
		})
		e.shown = nil
	})
	defer e.s.update(func() { t.dialog, e.shown = nil, nil })
	given := devtools.DecodeEach[commandParams](answer)
	command := &cdpproxy.Command{Params: answer}
	e.answer(command, t, given)
	if given.Accept && !devtools.DecodeEach[commandParams](command.Params).Accept {
		evaluate("answer.refused = true")
	}
}
