package executor

import (
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// maxTabs keeps a storm of popups from taking the machine. Further ones are closed.
const maxTabs = 20

// tab is one page. Its fields change under the session's lock.
type tab struct {
	session devtools.Session
	id      target.ID
	context cdp.BrowserContextID
	// foreign are the sessions of its frames that live in other processes.
	foreign  []devtools.Session
	frames   map[cdp.FrameID]*frame
	url      string
	title    string
	dialog   *agent.DialogInfo
	prepared devtools.Reply[cdp.Empty]
	guard    addedScript
	// blocksFirstRequest says that its first request is a form that the guard refused.
	blocksFirstRequest bool
	// posted says that its document is the answer to a POST. postLoader is the loader
	// of the next one that will be.
	posted     bool
	postLoader cdp.LoaderID
	// small says that only a corner of it is drawn.
	small bool
	// seeding is the script that fills local storage, until the first page has run it.
	seeding *addedScript
}

// frame is a place for a document.
type frame struct {
	id      cdp.FrameID
	parent  cdp.FrameID
	session devtools.Session
	// world is nil between two documents.
	world *world
}

func (t *tab) top() *frame { return t.frames[cdp.FrameID(t.id)] }

// frame returns the frame with that id, which is added if it is new.
func (t *tab) frame(id cdp.FrameID, session devtools.Session) *frame {
	if t.frames[id] == nil {
		t.frames[id] = &frame{id: id, session: session}
	}
	return t.frames[id]
}

func (t *tab) removeFrame(id cdp.FrameID) {
	delete(t.frames, id)
	t.removeChildren(id)
}

func (t *tab) removeChildren(id cdp.FrameID) {
	for _, f := range t.frames {
		if f.parent == id {
			t.removeFrame(f.id)
		}
	}
}

// NewTab opens one more blank tab, which becomes the active one.
func (s *Session) NewTab(ctx context.Context) error {
	s.update(func() { s.active = nil })
	return s.openTab(ctx)
}

// openTab opens a blank tab, which becomes the active one.
func (s *Session) openTab(ctx context.Context) error {
	var err error
	waiting := &s.browser.blankTab
	if s.warm != nil {
		waiting = &s.warm.target
	}
	if *waiting != "" {
		_, err = devtools.Call(ctx, s.browser.root, target.AttachToTarget, target.AttachToTargetParams{
			TargetID: *waiting, Flatten: new(true),
		})
		*waiting = ""
	} else {
		blank := target.CreateTargetParams{URL: "about:blank", BrowserContextID: s.id}
		// In full Chromium the toolbar would fill such a window, and nothing would be drawn.
		if s.isOffscreen() && strings.HasPrefix(s.browser.Version(), "HeadlessChrome/") {
			blank.Width, blank.Height, blank.NewWindow = smallSurface, smallSurface, new(true)
		}
		_, err = devtools.Call(ctx, s.browser.root, target.CreateTarget, blank)
	}
	if err != nil {
		return err
	}
	var t *tab
	opened := func() bool {
		t = s.active
		return t != nil
	}
	if _, err := s.await(ctx, never, opened); err != nil {
		return err
	}
	// A navigation would overtake the commands that put the guard in place.
	_, err = t.prepared.Wait(ctx)
	return err
}

// activeTab returns the active tab, and opens one if the page closed the last.
func (s *Session) activeTab(ctx context.Context) (*tab, error) {
	for {
		if t := read(s, func() *tab { return s.active }); t != nil {
			return t, nil
		}
		if err := s.openTab(ctx); err != nil {
			return nil, err
		}
	}
}

// addTab prepares a tab that is held at its start, and follows it.
func (s *Session) addTab(event attachment) {
	t := &tab{id: event.Target.ID, context: event.Target.Context, frames: map[cdp.FrameID]*frame{}, url: "about:blank"}
	t.session = s.listen(t, event.Session)
	if len(s.tabs) >= maxTabs {
		// Its opener waits until it runs.
		devtools.Send(t.session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		devtools.Send(s.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
		s.traffic.popup = false
		return
	}
	first := len(s.frameIDs) == 0
	t.frame(cdp.FrameID(t.id), t.session)
	s.frameIDs[cdp.FrameID(t.id)] = true
	s.tabs = append(s.tabs, t)
	s.active = t
	s.traffic.activity++

	setViewport(t, first && s.isOffscreen() && !s.options.Screenshots)
	if first && len(s.options.Storage) > 0 {
		t.seeding = new(addScript(t.session, guardWorld, storageScript(s.options), false))
	}
	if s.endpoint != nil {
		s.endpoint.prepareTab(t)
	}
	// The first tab's blank page is never used, but an opener may write into a popup's.
	t.guard, t.prepared = s.prepare(t.session, !first)
}

// prepare puts the guard and the scripts in a held tab or frame, and lets it run.
func (s *Session) prepare(session devtools.Session, immediately bool) (guard addedScript, running devtools.Reply[cdp.Empty]) {
	devtools.Send(session, page.Enable, page.EnableParams{})
	devtools.Send(session, runtime.Enable, cdp.Empty{})
	devtools.Send(session, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0)), MaxPostDataSize: new(int64(1)),
	})
	devtools.Send(session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	devtools.Send(session, runtime.AddBinding, runtime.AddBindingParams{
		Name: guardBinding, ExecutionContextName: guardWorld,
	})
	guard = addScript(session, guardWorld, s.script(), immediately)
	if s.options.ExternalInput {
		devtools.Send(session, debugger.Enable, debugger.EnableParams{})
	}
	if s.browser.remote {
		intercept(session)
	}
	if s.options.OnScriptMessage != nil {
		devtools.Send(session, runtime.AddBinding, runtime.AddBindingParams{
			Name: scriptBinding, ExecutionContextName: scriptWorld,
		})
	}
	for _, script := range s.options.Scripts {
		addScript(session, scriptWorld, script, immediately)
	}
	devtools.Send(session, runtime.AddBinding, runtime.AddBindingParams{Name: timerBinding})
	addScript(session, "", timerScript, immediately)
	if s.endpoint != nil {
		s.endpoint.prepareDocuments(session)
	}
	if s.options.Harness != nil {
		s.options.Harness.install(session)
	}
	if s.options.Watcher != nil {
		addScript(session, guardWorld, personScript(), false)
	}
	// A worker is held whether or not it is asked for, and only its session lets it go.
	devtools.Send(session, target.SetAutoAttach, holdNew("iframe", "worker"))
	return guard, devtools.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

type addedScript = devtools.Reply[page.AddScriptToEvaluateOnNewDocumentResult]

func addScript(session devtools.Session, world, source string, immediately bool) addedScript {
	return devtools.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: source, WorldName: world, RunImmediately: &immediately,
	})
}

// AddScript adds to [Options.Scripts], from each tab's next document on.
func (s *Session) AddScript(ctx context.Context, source string) error {
	var adding []addedScript
	s.update(func() {
		s.options.Scripts = append(slices.Clip(s.options.Scripts), source)
		for _, t := range s.tabs {
			adding = append(adding, addScript(t.session, scriptWorld, source, false))
		}
	})
	return labError(ctx, waitAll(ctx, adding))
}

// removeTab forgets a closed tab. If it was active, the newest other one takes over.
func (s *Session) removeTab(id target.SessionID) {
	i := slices.IndexFunc(s.tabs, func(t *tab) bool { return t.session.ID() == id })
	if i < 0 {
		return
	}
	t := s.tabs[i]
	for _, session := range append(t.foreign, t.session) {
		s.browser.conn.Detach(session.ID())
	}
	for frameID := range t.frames {
		s.traffic.forgetFrame(frameID)
	}
	s.tabs = slices.Delete(s.tabs, i, i+1)
	s.traffic.popup = false
	s.traffic.activity++
	if s.active == t {
		s.active = nil
		if len(s.tabs) > 0 {
			s.active = s.tabs[len(s.tabs)-1]
		}
	}
}

// switchTab makes a tab the active one, or closes it.
func (s *Session) switchTab(ctx context.Context, action agent.Action) (Effect, error) {
	if action.New {
		s.update(func() { s.active = nil })
		return done, s.openTab(ctx)
	}
	t := read(s, func() *tab {
		if action.Tab == nil {
			return s.active
		}
		if *action.Tab < 0 || *action.Tab >= len(s.tabs) {
			return nil
		}
		return s.tabs[*action.Tab]
	})
	if t == nil {
		return failed(agent.NoSuchTab, "there is no such tab; the observation's tabs count from 0"), nil
	}
	if !action.Close {
		s.update(func() { s.active = t })
		_, err := devtools.Call(ctx, s.browser.root, target.ActivateTarget, target.ActivateTargetParams{TargetID: t.id})
		return done, err
	}
	if read(s, func() int { return len(s.tabs) }) == 1 {
		return failed(agent.NoSuchTab, "the last tab cannot be closed"), nil
	}
	if err := s.beforeClosing(ctx, t); err != nil {
		return Effect{}, err
	}
	if _, err := devtools.Call(ctx, s.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id}); err != nil {
		return Effect{}, err
	}
	_, err := s.await(ctx, never, func() bool { return !slices.Contains(s.tabs, t) })
	return done, err
}

// Drawing pixels that nobody looks at costs a tenth of a trial. So a tab may
// start with a surface of this size, while its page is laid out for, and only
// ever learns of, the whole viewport.
const smallSurface = 32

// isOffscreen says that only forge looks at the session's pixels. Its window then
// stays small even when the tab is drawn whole, since a screenshot is of the tab.
func (s *Session) isOffscreen() bool {
	return !s.options.ExternalInput && !s.browser.remote && !s.browser.visible
}

func setViewport(t *tab, keepSurface bool) {
	devtools.Send(t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: viewportWidth, Height: viewportHeight, DeviceScaleFactor: 1, DontSetVisibleSize: &keepSurface,
	})
	t.small = keepSurface
}

// drawWhole gives a tab its whole surface. Screenshots need it, and so does
// input that the browser routes by what is drawn: to a foreign frame, a wheel's,
// a drag's. The caller holds the session's lock.
func (t *tab) drawWhole() {
	if t.small {
		setViewport(t, false)
	}
}
