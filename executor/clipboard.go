package executor

import (
	"context"
	"maps"
	"sync"

	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/internal/browser/devtools"
)

// clipping is what a clipboard holds, by MIME type.
type clipping map[string]string

// sharedClipboard keeps apart what the sessions of one browser copy by key. The
// browser has one clipboard for them all.
type sharedClipboard struct {
	once sync.Once
	// turn is held by the session that uses the clipboard and the fields below.
	turn chan struct{}
	// owner is the salt of the session that last copied, and content what that was.
	owner   string
	content clipping
}

// withClipboard runs send, which presses the shortcut for an editing command. A paste
// gets what this session copied, if another has copied since.
func (a *actionRun) withClipboard(ctx context.Context, command string, send func() error) error {
	copies := command == "copy" || command == "cut"
	if !copies && command != "paste" && command != "pasteAndMatchStyle" {
		return send()
	}
	shared := &a.browser.clipboard
	shared.once.Do(func() { shared.turn = make(chan struct{}, 1) })
	select {
	case shared.turn <- struct{}{}:
		defer func() { <-shared.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// A page that hangs must not keep the other sessions waiting.
	turn, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	if err := a.reclaimClipboard(turn, shared); err != nil {
		return err
	}
	if err := send(); err != nil || !copies {
		return err
	}
	content, err := a.useClipboard(turn, "paste", clipping{})
	if err == nil {
		a.copied, shared.owner, shared.content = content, a.salt, content
	}
	return err
}

// reclaimClipboard puts back what this session copied, in place of what another did.
// Anything else on the clipboard was put there by a page's own button, and stays.
func (a *actionRun) reclaimClipboard(ctx context.Context, shared *sharedClipboard) error {
	if shared.owner == "" || shared.owner == a.salt {
		return nil
	}
	content, err := a.useClipboard(ctx, "paste", clipping{})
	if err != nil || !maps.Equal(content, shared.content) {
		return err
	}
	own := clipping{"text/plain": ""}
	maps.Copy(own, a.copied)
	if _, err := a.useClipboard(ctx, "copy", own); err != nil {
		return err
	}
	shared.owner = a.salt
	shared.content, err = a.useClipboard(ctx, "paste", clipping{})
	return err
}

// useClipboard reads the clipboard by a paste command, or writes it by a copy command.
func (a *actionRun) useClipboard(ctx context.Context, command string, content clipping) (clipping, error) {
	w := a.aim.world
	if _, err := call[any](ctx, w, "openClipboard", content); err != nil {
		return nil, err
	}
	// The guard takes no notice of a modifier key.
	key := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Key: "Control", Commands: []string{command}}
	_, err := devtools.Call(ctx, a.aim.tab.session, input.DispatchKeyEvent, key)
	closed := ask[clipping](w, "closeClipboard")
	if err != nil {
		return nil, err
	}
	return closed.Wait(ctx)
}
