package executor

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

func (s *Session) navigate(ctx context.Context, address string) (Effect, error) {
	t, err := s.activeTab(ctx)
	if err != nil {
		return Effect{}, err
	}
	base, err := url.Parse(read(s, func() string { return t.url }))
	if err != nil || !isWeb(base) {
		if base, err = url.Parse(s.options.Origin); err != nil {
			return Effect{}, err
		}
	}
	// Other schemes would bypass the proxy, whatever the guard's mode.
	to, err := base.Parse(address)
	if err != nil || !isWeb(to) {
		return failed(agent.NavigationFailed, "%q is no http or https address", address), nil
	}
	result, err := devtools.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: to.String()})
	switch {
	case devtools.Refused(err):
		return failed(agent.NavigationFailed, "the browser refused the address %s", to), nil
	case err != nil:
		return Effect{}, err
	case result.ErrorText != "" && !result.IsDownload:
		return failed(agent.NavigationFailed, "%s did not load: %s", to, result.ErrorText), nil
	}
	return done, s.stopSeeding(ctx, t)
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// stopSeeding leaves local storage to the app once its first page has begun, so
// that what the app changes stays changed.
func (s *Session) stopSeeding(ctx context.Context, t *tab) error {
	if t.seeding == nil {
		return nil
	}
	script, err := t.seeding.Wait(ctx)
	if err != nil {
		return err
	}
	t.seeding = nil
	if err := s.settle(ctx, nil); err != nil {
		return err
	}
	params := page.RemoveScriptToEvaluateOnNewDocumentParams(script)
	_, err = devtools.Call(ctx, t.session, page.RemoveScriptToEvaluateOnNewDocument, params)
	return err
}

// historyEntry returns the entry that lies some steps from a tab's present one, or nil.
func historyEntry(ctx context.Context, t *tab, steps int64) (*page.NavigationEntry, error) {
	history, err := devtools.Call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
	i := history.CurrentIndex + steps
	if err != nil || i < 0 || i >= int64(len(history.Entries)) || history.Entries[i].URL == "about:blank" {
		return nil, err
	}
	return history.Entries[i], nil
}

// traverse goes back or forward by one entry.
func (s *Session) traverse(ctx context.Context, kind agent.Kind) (Effect, error) {
	t, err := s.activeTab(ctx)
	if err != nil {
		return Effect{}, err
	}
	steps, which := int64(1), "later"
	if kind == agent.Back {
		steps, which = -1, "earlier"
	}
	entry, err := historyEntry(ctx, t, steps)
	if entry == nil {
		return failed(agent.NoHistory, "this tab has no %s page", which), err
	}
	params := page.NavigateToHistoryEntryParams{EntryID: entry.ID}
	_, err = devtools.Call(ctx, t.session, page.NavigateToHistoryEntry, params)
	return done, err
}

func (s *Session) reload(ctx context.Context) (Effect, error) {
	t, err := s.activeTab(ctx)
	if err != nil {
		return Effect{}, err
	}
	before := read(s, func() int { return s.traffic.activity })
	if _, err := devtools.Call(ctx, t.session, page.Reload, page.ReloadParams{}); err != nil {
		return Effect{}, err
	}
	// The command is answered before the load begins.
	_, err = s.await(ctx, time.Now().Add(s.options.Settle), func() bool { return s.traffic.activity != before })
	return done, err
}

// loadOf says what a reload or a step forward would ask for, if that is a web page.
func (s *Session) loadOf(ctx context.Context, t *tab, kind agent.Kind) (*agent.Load, error) {
	var steps int64
	if kind == agent.Forward {
		steps = 1
	}
	entry, err := historyEntry(ctx, t, steps)
	if entry == nil || !isWebAddress(entry.URL) {
		return nil, ignoreRefusal(err)
	}
	// Going forward never sends a form again: the browser shows its copy, or an error.
	if kind == agent.Reload && read(s, func() bool { return t.posted }) {
		return &agent.Load{Method: http.MethodPost, URL: entry.URL}, nil
	}
	return &agent.Load{Method: http.MethodGet, URL: entry.URL}, nil
}

// notePost remembers the latest request for the tab's document, if it is a POST.
func (t *tab) notePost(method string, event networkEvent) {
	if method != network.RequestWillBeSent.Method || event.Type != "Document" || event.Frame != cdp.FrameID(t.id) {
		return
	}
	t.postLoader = ""
	if event.Request.Method == http.MethodPost {
		t.postLoader = cdp.LoaderID(event.ID)
	}
}

func (s *Session) answerDialog(ctx context.Context, action agent.Action) (Effect, error) {
	var t *tab
	dialog := read(s, func() *agent.DialogInfo {
		if t = s.active; t == nil {
			return nil
		}
		return t.dialog
	})
	if dialog == nil {
		return failed(agent.NoDialog, "no dialog is open"), nil
	}
	answer := page.HandleJavaScriptDialogParams{Accept: action.Accept != nil && *action.Accept, PromptText: dialog.Default}
	if action.Text != nil {
		answer.PromptText = *action.Text
	}
	if _, err := devtools.Call(ctx, t.session, page.HandleJavaScriptDialog, answer); ignoreRefusal(err) != nil {
		return Effect{}, err
	}
	s.update(func() {
		if t.dialog == dialog {
			t.dialog = nil
		}
	})
	return done, nil
}
