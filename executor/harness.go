package executor

import (
	"fmt"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
)

const harnessBinding = "forgeHarness"

// Harness is a script that needs the page's own variables, and reports on them.
// Each session needs its own.
type Harness struct {
	// Script is a JavaScript function. It runs in the page's world at the start of
	// every document, and gets a function that passes a text to Hear. No other
	// script can reach that function.
	Script string
	// Hear must neither block nor use the session.
	Hear func(string)

	// ofPage says which worlds are a page's own. The binding is in the others too,
	// such as those that a client makes.
	ofPage map[tabWorld]bool
}

type tabWorld struct {
	tab *tab
	id  runtime.ExecutionContextID
}

type harnessEvent struct {
	Name    string                     `json:"name"`
	Payload string                     `json:"payload"`
	Caller  runtime.ExecutionContextID `json:"executionContextId"`
	Context struct {
		ID  runtime.ExecutionContextID `json:"id"`
		Aux struct {
			Default bool `json:"isDefault"`
		} `json:"auxData"`
	} `json:"context"`
}

// plant adds the harness, and what watching a person needs, to a held tab or frame.
func (s *Session) plant(session devtools.Session) {
	if h := s.options.Harness; h != nil {
		devtools.Send(session, runtime.AddBinding, runtime.AddBindingParams{Name: harnessBinding})
		addScript(session, "", fmt.Sprintf("{ const report = globalThis.%[1]s; delete globalThis.%[1]s; (%[2]s)(report); }", harnessBinding, h.Script), false)
	}
	if s.options.Watcher != nil {
		addScript(session, guardWorld, personScript(), false)
	}
}

// overhear shows an event to the harness and the watcher, and says whether it was
// for them alone.
func (s *Session) overhear(t *tab, session devtools.Session, method string, params jsonv2.Value) (used bool) {
	if s.hearScripts(session, method, params) {
		return true
	}
	if h := s.options.Harness; h != nil && h.overhear(t, method, params) {
		return true
	}
	return s.options.Watcher != nil && s.options.Watcher.overhear(s, t, session, method, params)
}

func (h *Harness) overhear(t *tab, method string, params jsonv2.Value) (used bool) {
	switch method {
	case runtime.ExecutionContextCreated.Method:
		if h.ofPage == nil {
			h.ofPage = map[tabWorld]bool{}
		}
		created := devtools.Decode[harnessEvent](params).Context
		h.ofPage[tabWorld{t, created.ID}] = created.Aux.Default
	case runtime.BindingCalled.Method:
		call := devtools.Decode[harnessEvent](params)
		if used = call.Name == harnessBinding; used && h.ofPage[tabWorld{t, call.Caller}] {
			h.Hear(call.Payload)
		}
	}
	return used
}
