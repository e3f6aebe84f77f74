package executor

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

const (
	// A page that is left alone is observed this often, which is how its new
	// listeners are found.
	watchEvery = 400 * time.Millisecond
	// Going back this soon after an action is the page's answer to it.
	reactionTime = 300 * time.Millisecond
)

//go:embed js/person/actions.js
var personSource string

func personScript() string { return "(() => {\n'use strict';\n" + personSource + "\n})();" }

// Watcher is told what a person does in a session that has [Options.ExternalInput] set.
// Its functions are called one at a time, and must not use the session.
type Watcher struct {
	// OnAction gets each action as the page does. One that goes on from the latest,
	// as a field's next character does, is given whole, with continues set.
	OnAction func(action agent.Action, target agent.Target, continues bool)
	// OnPage gets the page and the site's local storage between two actions. After
	// an action it is first called once the page has settled.
	OnPage func(page agent.Observation, storage map[string]string)
	// OnRequest gets each request, in order with the actions. The proxy may have it
	// before the report of its action has arrived.
	OnRequest func(method, address string)

	// These change under the session's lock.
	actions int
	acted   time.Time
	// tab is where the person last acted, or the tab that that action opened.
	tab *tab
	// requested is the tab whose page has asked for the coming navigation.
	requested *tab
	// wentBack holds the steps back that Forward can still undo, the latest last.
	wentBack []stepBack
}

type stepBack struct {
	tab      *tab
	from, to string
}

// directionOf says which way a tab is going in its history, which the browser does not.
func (w *Watcher) directionOf(t *tab, to string) agent.Kind {
	if last := len(w.wentBack) - 1; last >= 0 && w.wentBack[last] == (stepBack{t, to, t.url}) {
		w.wentBack = w.wentBack[:last]
		return agent.Forward
	}
	w.wentBack = append(w.wentBack, stepBack{t, t.url, to})
	return agent.Back
}

// Watch follows the person until stop is closed or the last tab is. It calls ready
// once input is being recorded.
func (s *Session) Watch(ctx context.Context, ready func(), stop <-chan struct{}) error {
	w := s.options.Watcher
	if w == nil || !s.options.ExternalInput {
		return errors.New("the session was not opened for watching")
	}
	if err := s.startDetecting(ctx); err != nil {
		return labError(ctx, err)
	}
	e := &Endpoint{s: s, ctx: ctx}
	e.hooks.Amend = func(Effect) {}
	e.hooks.Check = func(action agent.Action, target agent.Target, continues bool) (bool, string) {
		w.note(s, action, target, continues)
		return true, ""
	}
	s.update(func() { s.endpoint, w.tab = e, s.active })
	defer s.update(func() { s.endpoint = nil })

	for settled := -1; ; {
		stopping := isClosed(stop)
		seen := read(s, func() int { return w.actions })
		open, err := w.reportPage(ctx, e, seen, seen != settled || stopping)
		if err != nil || !open || stopping {
			return labError(ctx, err)
		}
		if settled < 0 {
			ready()
		}
		settled = seen
		wentOn := func() bool { return w.actions != seen || len(s.tabs) == 0 }
		if _, err := s.await(ctx, time.Now().Add(watchEvery), wentOn); err != nil {
			return labError(ctx, err)
		}
	}
}

func isClosed(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return false
	}
}

// reportPage reports the page, unless a further action overtakes it.
func (w *Watcher) reportPage(ctx context.Context, e *Endpoint, actions int, settle bool) (open bool, err error) {
	s := e.s
	if read(s, func() int { return len(s.tabs) }) == 0 {
		return false, nil
	}
	var storage map[string]string
	err = s.interruptibly(ctx, func(ctx context.Context) (err error) {
		if settle {
			err = w.settle(ctx, s, actions)
		}
		if err == nil {
			storage, err = s.storage(ctx)
		}
		return ignoreRefusal(err)
	})
	if err != nil && !errors.Is(err, errDialog) {
		return false, err
	}
	observation, err := s.Observe(ctx)
	// Looking at a session that has just lost its last tab opens a blank one.
	if err != nil || observation.URL == "about:blank" && len(observation.Tabs) == 1 {
		return false, err
	}
	e.copyRefs()
	s.update(func() {
		if w.actions == actions {
			w.tab = s.active
			w.OnPage(observation, storage)
		}
	})
	return true, nil
}

// settle gives up as soon as the person goes on.
func (w *Watcher) settle(ctx context.Context, s *Session, actions int) error {
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = s.await(waiting, never, func() bool { return w.actions != actions || len(s.tabs) == 0 })
		cancel()
	}()
	if err := s.settle(waiting, nil); waiting.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

// note passes an action on, after the change of tab that it implies. The caller
// holds the session's lock.
func (w *Watcher) note(s *Session, action agent.Action, target agent.Target, continues bool) {
	if used := s.endpoint.used; len(used) > 0 && slices.Contains(s.tabs, used[len(used)-1]) {
		t := used[len(used)-1]
		// The session follows a new tab by itself, and leaves one that is closed.
		if t != w.tab && t != s.active {
			w.OnAction(agent.Action{Kind: agent.Tab, Tab: new(slices.Index(s.tabs, t))}, agent.Target{}, false)
		}
		s.active, w.tab = t, t
	}
	w.acted = time.Now()
	if !continues {
		w.actions++
	}
	w.OnAction(action, target, continues)
}

// personEvent has the fields of the events that tell of a person's actions.
type personEvent struct {
	Frame      cdp.FrameID                `json:"frameId"`
	URL        string                     `json:"url"`
	Navigation string                     `json:"navigationType"`
	Accepted   bool                       `json:"result"`
	Input      string                     `json:"userInput"`
	Payload    string                     `json:"payload"`
	Caller     runtime.ExecutionContextID `json:"executionContextId"`
}

// onEvent finds the actions that happen outside the page: in the address bar, on
// Back and Forward, and in native dialogs. It also takes those that the page
// tells of, which does not pause for a verdict as it does for a client.
func (w *Watcher) onEvent(s *Session, t *tab, session devtools.Session, method string, params jsonv2.Value) (used bool) {
	if method == network.RequestWillBeSent.Method && w.OnRequest != nil {
		request := devtools.Decode[networkEvent](params).Request
		s.update(func() { w.OnRequest(request.Method, request.URL) })
	}
	if !strings.HasPrefix(method, "Page.") && method != runtime.BindingCalled.Method {
		return false
	}
	event := devtools.Decode[personEvent](params)
	var said struct{ Question *question }
	asked := json.Unmarshal([]byte(event.Payload), &said) == nil && said.Question != nil
	s.update(func() {
		switch d, ok := w.actionIn(t, method, event); {
		case s.endpoint == nil:
		case ok:
			s.endpoint.check(t, d, false)
		case asked && said.Question.Certain:
			said.Question.world = t.worldBy(session, event.Caller)
			s.endpoint.answerQuestion(t, said.Question, false)
		}
	})
	return asked || strings.HasPrefix(event.Payload, `{"person":`)
}

func (w *Watcher) actionIn(t *tab, method string, event personEvent) (d clientAction, ok bool) {
	top := event.Frame == cdp.FrameID(t.id)
	switch method {
	case page.FrameRequestedNavigation.Method:
		if top {
			w.requested = t
		}
	case page.FrameStartedNavigating.Method:
		// A popup's first page is asked for by its opener.
		byPage := w.requested == t || t.url == "about:blank" || time.Since(w.acted) < reactionTime
		if !top {
			break
		}
		w.requested = nil
		if strings.HasPrefix(event.Navigation, "history") {
			return clientAction{action: agent.Action{Kind: w.directionOf(t, event.URL)}}, !byPage
		}
		if !strings.HasPrefix(event.Navigation, "reload") {
			w.wentBack = slices.DeleteFunc(w.wentBack, func(b stepBack) bool { return b.tab == t })
		}
		return clientAction{action: agent.Action{Kind: agent.Navigate, URL: event.URL}}, !byPage && isWebAddress(event.URL)
	case page.JavascriptDialogClosed.Method:
		d = clientAction{
			action: agent.Action{Kind: agent.Dialog, Accept: &event.Accepted}, target: agent.Target{Dialog: t.dialog},
		}
		if t.dialog != nil && t.dialog.Type == "prompt" && event.Accepted {
			d.action.Text = &event.Input
		}
		return d, t.dialog != nil
	case runtime.BindingCalled.Method:
		var said struct {
			Person *struct {
				Action   agent.Action
				On, Onto inputTarget
			}
		}
		if json.Unmarshal([]byte(event.Payload), &said) != nil || said.Person == nil {
			break
		}
		p := said.Person
		d = clientAction{action: p.Action, target: agent.Target{Now: p.On.Now}}
		if p.Onto.Now != nil && p.Onto.ID != p.On.ID {
			d.target.Activates = &p.Onto.Now.Identity
		}
		return d, true
	}
	return d, false
}
