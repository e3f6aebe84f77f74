package executor

import (
	"context"
	"net/url"

	"github.com/chromedp/cdproto/cdp"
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

func (s *Session) back(ctx context.Context) (Effect, error) {
	t, err := s.activeTab(ctx)
	if err != nil {
		return Effect{}, err
	}
	history, err := devtools.Call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return Effect{}, err
	}
	previous := history.CurrentIndex - 1
	if previous < 0 || history.Entries[previous].URL == "about:blank" {
		return failed(agent.NoHistory, "this tab has no earlier page"), nil
	}
	_, err = devtools.Call(ctx, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{
		EntryID: history.Entries[previous].ID,
	})
	return done, err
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
