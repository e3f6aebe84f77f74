package executor

import (
	"fmt"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
)

// scriptBinding is the function by which [Options.Scripts] reach [Options.HearScripts].
const scriptBinding = "forgeScripts"

// hearScripts passes on an event that is a call of the scripts, and says whether it was one.
func (s *Session) hearScripts(session devtools.Session, method string, params jsonv2.Value) bool {
	if method != runtime.BindingCalled.Method {
		return false
	}
	called := devtools.Decode[harnessEvent](params)
	if called.Name != scriptBinding {
		return false
	}
	if hear := s.options.HearScripts; hear != nil {
		hear(called.Payload, func(text string) {
			// Nothing waits for it: a page that is being left answers no call.
			devtools.Send(session, runtime.Evaluate, runtime.EvaluateParams{
				Expression: fmt.Sprintf("globalThis.forgeStopped?.(%s)", encode(text)), ContextID: called.Caller,
			})
		})
	}
	return true
}
