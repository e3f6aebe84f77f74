package executor

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// pageEvent has the fields of all the Page events that a session follows.
type pageEvent struct {
	FrameID     cdp.FrameID       `json:"frameId"`
	Parent      cdp.FrameID       `json:"parentFrameId"`
	Reason      string            `json:"reason"`
	Navigation  string            `json:"navigationType"`
	Disposition string            `json:"disposition"`
	URL         string            `json:"url"`
	Type        string            `json:"type"`
	Message     string            `json:"message"`
	Default     string            `json:"defaultPrompt"`
	Node        cdp.BackendNodeID `json:"backendNodeId"`
	Frame       struct {
		ID     cdp.FrameID  `json:"id"`
		Parent cdp.FrameID  `json:"parentId"`
		URL    string       `json:"url"`
		Loader cdp.LoaderID `json:"loaderId"`
	} `json:"frame"`
}

// runtimeEvent has the fields of all the Runtime events that a session follows.
type runtimeEvent struct {
	Destroyed string                     `json:"executionContextUniqueId"`
	Name      string                     `json:"name"`
	Payload   string                     `json:"payload"`
	Caller    runtime.ExecutionContextID `json:"executionContextId"`
	Context   struct {
		ID       runtime.ExecutionContextID `json:"id"`
		UniqueID string                     `json:"uniqueId"`
		Name     string                     `json:"name"`
		Aux      struct {
			Frame   cdp.FrameID `json:"frameId"`
			Default bool        `json:"isDefault"`
		} `json:"auxData"`
	} `json:"context"`
}

// listen keeps the session's picture of a tab up to date with the events of the
// tab itself, or of one of its foreign frames.
func (s *Session) listen(t *tab, id target.SessionID) devtools.Session {
	var session devtools.Session
	owners := &scriptOwners{forge: map[runtime.ExecutionContextID]bool{}, clients: map[cdp.ScriptID]bool{}}
	session = s.browser.conn.Attach(id, func(method string, params jsonv2.Value) {
		if w := s.options.Watcher; w != nil && w.onEvent(s, t, session, method, params) {
			return
		}
		switch domain, _, _ := strings.Cut(method, "."); domain {
		case "Page":
			event := devtools.Decode[pageEvent](params)
			s.update(func() { s.onPage(t, session, method, event) })
		case "Network":
			if s.browser.remote && method == network.WebSocketCreated.Method {
				s.update(func() { s.fail(errCannotForward("a websocket")) })
			}
			if followsRequests(method) || followsSockets(method) {
				event := devtools.Decode[networkEvent](params)
				s.update(func() {
					s.pending.onNetwork(t, method, event, s.traffic.loading[event.Frame])
					if followsRequests(method) {
						t.notePost(method, event)
						s.traffic.onNetwork(method, event)
						s.reuse.noteRequest(method, event)
					}
				})
			}
		case "Runtime":
			if method != runtime.ConsoleAPICalled.Method && method != runtime.ExceptionThrown.Method {
				s.routeRuntime(t, session, owners, method, devtools.Decode[runtimeEvent](params))
			}
		case "Debugger":
			s.onDebugger(t, session, owners, method, params)
		case "Fetch":
			s.onRequest(t, session, params)
		case "Target":
			event := devtools.Decode[attachment](params)
			s.update(func() { s.onTarget(t, method, event) })
		case "Inspector":
			if method == inspector.TargetCrashed.Method {
				s.update(func() { s.fail(errCrashed) })
			}
		}
	})
	return session
}

func (s *Session) onPage(t *tab, session devtools.Session, method string, event pageEvent) {
	switch method {
	case page.FrameAttached.Method:
		t.frame(event.FrameID, session).parent = event.Parent
		s.frameIDs[event.FrameID] = true
	case page.FrameDetached.Method:
		// A frame that is swapped lives on in another process.
		if event.Reason != "swap" {
			t.removeFrame(event.FrameID)
			s.traffic.forgetFrame(event.FrameID)
			s.pending.forgetFrame(event.FrameID)
		}
	case page.FrameNavigated.Method:
		f := t.frame(event.Frame.ID, session)
		t.removeChildren(f.id)
		s.traffic.committed(f.id, f == t.top())
		s.pending.forgetFrame(f.id)
		if f != t.top() {
			f.parent = event.Frame.Parent
			return
		}
		t.url, t.title = event.Frame.URL, ""
		t.posted = t.postLoader != "" && t.postLoader == event.Frame.Loader
		s.reuse.noteDocument(t.url, s.options.Origin)
		if event.Frame.URL != "about:blank" {
			s.traffic.popup = false
			if s.endpoint != nil {
				s.endpoint.use(t)
			}
		}
	case page.NavigatedWithinDocument.Method:
		if event.FrameID == cdp.FrameID(t.id) {
			t.url = event.URL
			// An entry that the page writes itself is loaded by GET.
			t.posted = t.posted && event.Navigation != "historyApi"
		}
	case page.FrameRequestedNavigation.Method:
		// A middle click on a link, or one with Control or Shift.
		s.traffic.popup = s.traffic.popup || strings.HasPrefix(event.Disposition, "new") && isWebAddress(event.URL)
		s.traffic.activity++
	case page.FrameStartedLoading.Method:
		s.traffic.loading[event.FrameID] = true
		s.traffic.activity++
	case page.FrameStoppedLoading.Method:
		delete(s.traffic.loading, event.FrameID)
	case page.WindowOpen.Method:
		s.traffic.popup = event.URL != "" && event.URL != "about:blank"
		s.traffic.activity++
	case page.JavascriptDialogOpening.Method:
		t.dialog = &agent.DialogInfo{Type: event.Type, Message: event.Message, Default: event.Default}
		// Tabs can share a process, which a dialog in any of them freezes.
		if s.active == nil || s.active.dialog == nil {
			s.active = t
		}
	case page.JavascriptDialogClosed.Method:
		t.dialog = nil
	case page.FileChooserOpened.Method:
		s.chooser = &node{session, event.Node}
	}
}

// routeRuntime gives a Runtime event to whatever it is for.
func (s *Session) routeRuntime(t *tab, session devtools.Session, owners *scriptOwners, method string, event runtimeEvent) {
	if s.onBinding(session, event) || s.followTimers(t, session, method, event) {
		return
	}
	if s.options.ExternalInput {
		owners.onRuntime(method, event)
	}
	s.update(func() { s.onRuntime(t, session, method, event) })
}

func (s *Session) onRuntime(t *tab, session devtools.Session, method string, event runtimeEvent) {
	switch method {
	case runtime.ExecutionContextCreated.Method:
		if created := event.Context; created.Name == guardWorld {
			f := t.frame(created.Aux.Frame, session)
			f.session = session
			if f.world == nil || f.world.uniqueID != created.UniqueID {
				f.world = &world{
					session: session, frame: f.id, id: created.ID, uniqueID: created.UniqueID, top: f == t.top(),
					registered: map[cdp.BackendNodeID]bool{}, knownFrames: map[cdp.FrameID]bool{},
				}
			}
		}
	case runtime.ExecutionContextDestroyed.Method, runtime.ExecutionContextsCleared.Method:
		all := method == runtime.ExecutionContextsCleared.Method
		for _, f := range t.frames {
			if w := f.world; w != nil && w.session == session && (all || w.uniqueID == event.Destroyed) {
				f.world = nil
			}
		}
	case runtime.BindingCalled.Method:
		if s.endpoint != nil {
			s.endpoint.onReport(t, session, event)
		} else {
			s.guard.onReport(event.Payload, s.traffic.begun())
		}
	}
}

func (s *Session) onTarget(t *tab, method string, event attachment) {
	switch method {
	case target.AttachedToTarget.Method:
		s.reuse.ruledOut = true
		if event.Target.Type == "worker" {
			s.addWorker(t, event.Session)
			return
		}
		t.drawWhole()
		session := s.listen(t, event.Session)
		t.foreign = append(t.foreign, session)
		f := t.frame(cdp.FrameID(event.Target.ID), session)
		f.session, f.world = session, nil
		if event.Target.Parent != "" {
			f.parent = event.Target.Parent
		}
		s.prepare(session, true)
	case target.DetachedFromTarget.Method:
		s.browser.conn.Detach(event.Session)
		t.foreign = slices.DeleteFunc(t.foreign, func(f devtools.Session) bool { return f.ID() == event.Session })
		for _, f := range t.frames {
			if f.session.ID() == event.Session {
				f.world = nil
				s.traffic.forgetFrame(f.id)
			}
		}
	}
}
