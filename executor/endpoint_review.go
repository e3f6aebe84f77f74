package executor

import (
	"context"
	"errors"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

// mayAct recognises a script that is likely to act. It only decides whether the
// page is recorded first: the action is judged in the page, whatever its text.
var mayAct = regexp.MustCompile(`\.(click|submit|requestSubmit)\(|dispatchEvent|selectOptions|setInputFiles`)

// A longer script is a client's library, which names every kind of action.
const maxActingScript = 16 << 10

// isActingScript also knows ChromeDriver's long scripts, each of which does one thing, such
// as choosing an option or clearing a field.
func isActingScript(c *cdpproxy.Command) bool {
	byChromeDriver := isScript(c) && mentions(c, "return callFunction.apply(") && mentions(c, ".dispatchEvent(")
	return byChromeDriver || scriptMatches(c, mayAct)
}

// commandParams has the fields of the commands that are reviewed, input aside.
type commandParams struct {
	URL     string               `json:"url"`
	Target  target.ID            `json:"targetId"`
	Context cdp.BrowserContextID `json:"browserContextId"`
	Entry   int64                `json:"entryId"`
	Accept  bool                 `json:"accept"`
	Text    *string              `json:"promptText"`
}

// review turns a client's commands into actions, and keeps it within the trial.
// A refusal is never an error, since clients answer those by trying another way.
func (e *Endpoint) review(c *cdpproxy.Command) (hold func()) {
	e.confine(c)
	e.playwright.note(c)
	params := func() commandParams { return devtools.DecodeEach[commandParams](c.Params) }
	switch c.Method {
	case "Target.createTarget":
		return func() { e.navigate(c, read(e.s, func() *tab { return e.s.active }), params().URL, true) }
	case "Target.closeTarget":
		t, _ := e.frameOf(params().Target)
		return func() { e.beforeGivingUp(t) }
	case "Target.disposeBrowserContext":
		return func() { e.dispose(c, params().Context) }
	}
	t, f := e.frameOf(c.Target)
	if t == nil {
		return nil
	}
	if strings.HasPrefix(c.Method, "Input.") {
		return e.input(c, t, f)
	}
	e.s.mu.Lock()
	defer e.s.mu.Unlock()
	e.shown = nil
	switch c.Method {
	case "Page.navigate":
		return func() { e.navigate(c, t, params().URL, false) }
	case "Page.reload":
		return func() { e.checkTabAction(c, t, agent.Reload) }
	case "Page.navigateToHistoryEntry":
		return func() { e.checkTabAction(c, t, e.directionOf(t, params().Entry)) }
	case "Page.handleJavaScriptDialog":
		return func() { e.answer(c, t, params()) }
	case "Page.close":
		return func() { e.beforeGivingUp(t) }
	case "DOM.setFileInputFiles":
		return func() { e.recordPage(t) }
	case "Page.captureScreenshot", "DOMSnapshot.captureSnapshot", "Accessibility.getFullAXTree":
		// The client has seen what the pointer's arrival did.
		e.inputStateOf(t).arrival = nil
	case "Runtime.evaluate", "Runtime.callFunctionOn":
		if isActingScript(c) {
			return func() { e.recordPage(t) }
		}
	}
	return nil
}

// frameOf finds the frame that a target is: a tab's top one, or a foreign one.
func (e *Endpoint) frameOf(id target.ID) (*tab, *frame) {
	e.s.mu.Lock()
	defer e.s.mu.Unlock()
	for _, t := range e.s.tabs {
		if f := t.frames[cdp.FrameID(id)]; f != nil {
			return t, f
		}
	}
	return nil, nil
}

// directionOf says whether going to an entry of a tab's history is a step forward or back.
func (e *Endpoint) directionOf(t *tab, entry int64) agent.Kind {
	history, _ := devtools.Call(e.ctx, t.session, page.GetNavigationHistory, cdp.Empty{}) // a closed tab has none
	i := slices.IndexFunc(history.Entries, func(other *page.NavigationEntry) bool { return other.ID == entry })
	if int64(i) > history.CurrentIndex {
		return agent.Forward
	}
	return agent.Back
}

// checkTabAction judges a reload or a step in a tab's history. A refused one is answered
// as if done, and leads to a page that gives the reason, since the client waits for one.
func (e *Endpoint) checkTabAction(c *cdpproxy.Command, t *tab, kind agent.Kind) {
	d := clientAction{action: agent.Action{Kind: kind}}
	if kind != agent.Back {
		if d.target.Loads, _ = e.s.loadOf(e.ctx, t, kind); d.target.Loads == nil {
			return // the tab is closed, or the page is none of the web's
		}
	}
	e.recordPage(t)
	e.s.update(func() {
		if allowed, why := e.check(t, d, false); !allowed {
			c.Result = cdpproxy.Empty
			devtools.Send(t.session, page.Navigate, page.NavigateParams{URL: refusalPage(why)})
		}
	})
}

// refusalPage returns the address of a page that says why another was not loaded.
func refusalPage(why string) string {
	markup := "<title>Refused</title><h1>Refused</h1><p>" + html.EscapeString(why)
	return "data:text/html;charset=utf-8," + url.PathEscape(markup)
}

func isWebAddress(address string) bool { return strings.HasPrefix(address, "http") }

// navigate sends a refused navigation to a page that gives the reason, since the
// client waits for some page to load.
func (e *Endpoint) navigate(c *cdpproxy.Command, t *tab, address string, inNewTab bool) {
	if address == "" || strings.HasPrefix(address, "about:blank") {
		if !inNewTab {
			e.beforeGivingUp(t)
		}
		return
	}
	e.recordPage(read(e.s, func() *tab {
		// A new tab has nothing to show, and what the last action led to is in the tab before it.
		if t != nil && e.isUnusedBlank(t) && len(e.used) > 0 {
			return e.used[len(e.used)-1]
		}
		return t
	}))
	if inNewTab {
		t = nil
	}
	e.s.update(func() {
		if allowed, why := e.check(t, clientAction{action: agent.Action{Kind: agent.Navigate, URL: address}}, false); !allowed {
			c.Params = devtools.With(c.Params, "url", refusalPage(why))
		}
	})
}

// answer dismisses a dialog that may not be accepted.
func (e *Endpoint) answer(c *cdpproxy.Command, t *tab, params commandParams) {
	dialog := read(e.s, func() *agent.DialogInfo { return t.dialog })
	if dialog == nil {
		return
	}
	e.recordPage(t)
	action := agent.Action{Kind: agent.Dialog, Accept: &params.Accept, Text: params.Text}
	e.s.update(func() {
		if allowed, _ := e.check(t, clientAction{action: action, target: agent.Target{Dialog: dialog}}, false); !allowed {
			c.Params = devtools.With(c.Params, "accept", false)
		}
	})
}

// beforeGivingUp lets a tab that a client worked in and is about to give up run out, and
// records it, since it may be the page that the trial ends on.
func (e *Endpoint) beforeGivingUp(t *tab) {
	if t == nil || !read(e.s, func() bool { return slices.Contains(e.used, t) }) {
		return
	}
	e.inTab(t, func(ctx context.Context) error {
		e.s.update(func() { e.shown = nil })
		if err := e.s.interruptibly(ctx, func(ctx context.Context) error { return e.s.settle(ctx, nil) }); err != nil {
			return err
		}
		return e.s.finishPending(ctx, t)
	})
	e.record(t, true)
	e.inTab(t, func(ctx context.Context) error { return e.s.beforeClosing(ctx, t) })
}

// inTab runs work with a tab as the active one. A page that cannot answer, because
// it is closed, frozen by a dialog or being replaced, is left to the client.
func (e *Endpoint) inTab(t *tab, work func(context.Context) error) (done bool) {
	s := e.s
	var open bool
	e.reviewing.Lock()
	defer e.reviewing.Unlock()
	s.update(func() {
		// A dialog in another tab may have frozen this one too.
		if open = slices.Contains(s.tabs, t); open && s.active.dialog == nil {
			s.active = t
		}
	})
	if !open {
		return false
	}
	err := work(e.ctx)
	if err != nil && !devtools.Refused(err) && !errors.Is(err, errDialog) && e.ctx.Err() == nil {
		e.hooks.Fail(labError(e.ctx, err))
	}
	return err == nil
}

// recordPage records a tab, unless nothing has happened since it did.
func (e *Endpoint) recordPage(t *tab) { e.record(t, false) }

func (e *Endpoint) record(t *tab, last bool) {
	e.inTab(t, func(ctx context.Context) error {
		if read(e.s, func() bool { return e.shown == t || e.isUnusedBlank(t) }) {
			return nil
		}
		e.s.update(func() { e.shown = t })
		defer e.copyRefs()
		return e.hooks.Record(ctx, last)
	})
}

// isUnusedBlank needs the caller to hold the session's lock.
func (e *Endpoint) isUnusedBlank(t *tab) bool {
	return t.url == "about:blank" && len(t.frames) == 1 && !slices.Contains(e.used, t)
}

// check has an action checked. The caller holds the session's lock.
func (e *Endpoint) check(t *tab, d clientAction, continues bool) (allowed bool, why string) {
	if t != nil {
		e.use(t)
	}
	if !continues {
		e.s.traffic.restart()
	}
	e.s.pending.noteAction()
	e.compareWithLook(t, &d)
	e.latest = d
	e.shown = nil
	e.blocksNextPopup = false
	return e.hooks.Check(d.action, d.target, continues)
}
