package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/runtime"

	"github.com/forge/forge/internal/browser/devtools"
)

// Storage returns the site's local storage. If the active tab cannot tell, because
// it is elsewhere or shows a dialog, a new tab opens blank, which is the address
// of an empty page at the site's origin.
func (s *Session) Storage(ctx context.Context, blank string) (items map[string]string, err error) {
	look := func(ctx context.Context) (err error) {
		items, err = s.storage(ctx)
		return err
	}
	if err = s.attend(ctx, look); items != nil || err != nil && !errors.Is(err, errDialog) && !devtools.Refused(err) {
		return items, labError(ctx, err)
	}
	s.update(func() { s.active = nil })
	err = s.attend(ctx, func(ctx context.Context) error {
		if _, err := s.navigate(ctx, blank); err != nil {
			return err
		}
		if err := s.settle(ctx, nil); err != nil {
			return err
		}
		return look(ctx)
	})
	if err == nil && items == nil {
		err = fmt.Errorf("the local storage of %s cannot be read", s.options.Origin)
	}
	return items, labError(ctx, err)
}

// storage is nil unless the active tab is on the site.
func (s *Session) storage(ctx context.Context) (items map[string]string, err error) {
	_, w, err := s.topWorld(ctx)
	if err != nil {
		return nil, err
	}
	// A sandboxed document has an origin of its own, whatever its address.
	expression := fmt.Sprintf(`JSON.stringify(origin === %s ? Object.fromEntries(Array.from(
	{length: localStorage.length}, (_, i) => [localStorage.key(i), localStorage.getItem(localStorage.key(i))])) : null)`, encode(s.options.Origin))
	result, err := devtools.Call(ctx, w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, UniqueContextID: w.uniqueID})
	if err != nil || result.ExceptionDetails != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(devtools.Decode[string](result.Result.Value)), &items)
	return items, err
}
