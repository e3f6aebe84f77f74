package executor

import (
	"fmt"

	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
)

// The functions by which scripts in a page reach the session, besides the guard's and the timers'.
const (
	scriptBinding  = "forgeScripts"
	harnessBinding = "forgeHarness"
)

// Harness is a script that needs the page's own variables, and reports on them.
type Harness struct {
	// Script is a JavaScript function. It runs in the page's world at the start of
	// every document, and gets a function that passes a text to OnMessage. No other
	// script can reach that function.
	Script string
	// OnMessage must neither block nor use the session.
	OnMessage func(string)
}

func (h *Harness) install(session devtools.Session) {
	devtools.Send(session, runtime.AddBinding, runtime.AddBindingParams{Name: harnessBinding})
	const source = "{ const report = globalThis.%[1]s; delete globalThis.%[1]s; (%[2]s)(report); }"
	addScript(session, "", fmt.Sprintf(source, harnessBinding, h.Script), false)
}

// onBinding passes on a call of one of these functions, and says whether it was one.
func (s *Session) onBinding(session devtools.Session, call runtimeEvent) (used bool) {
	switch call.Name {
	case scriptBinding:
		stopped := func(text string) {
			// Nothing waits for it: a page that is being left answers no call.
			devtools.Send(session, runtime.Evaluate, runtime.EvaluateParams{
				Expression: fmt.Sprintf("globalThis.forgeStopped?.(%s)", encode(text)), ContextID: call.Caller,
			})
		}
		if s.options.OnScriptMessage != nil {
			s.options.OnScriptMessage(call.Payload, stopped)
		}
	case harnessBinding:
		// The binding is in other worlds than the page's too, such as those that a client makes.
		fromPage := read(s, func() bool { return s.pending.worlds[pageWorldKey{session, call.Caller}] != nil })
		if h := s.options.Harness; h != nil && fromPage {
			h.OnMessage(call.Payload)
		}
	default:
		return false
	}
	return true
}
