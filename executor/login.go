package executor

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/browser/storagestate"
)

//go:embed js/login/storage.js
var storageSource string

// callStorage is an expression that calls a function of js/login/storage.js.
func callStorage(function string, argument any) string {
	return fmt.Sprintf("%s.%s(%s)", strings.TrimSuffix(strings.TrimSpace(storageSource), ";"), function, encode(argument))
}

// AddCookies is [Options.Cookies] for a session that is open.
func (s *Session) AddCookies(ctx context.Context, cookies []*http.Cookie) error {
	s.options.Cookies = cookies
	return labError(ctx, s.setCookies(ctx))
}

// Restore puts a saved state in the browser, before the first page is opened. blank is
// the path of an empty page at each of the state's origins.
func (s *Session) Restore(ctx context.Context, state storagestate.State, blank string) error {
	if err := s.restoreCookies(ctx, state.Cookies); err != nil || len(state.Origins) == 0 {
		return labError(ctx, err)
	}
	s.update(func() { s.restored = state.Origins })
	// The site comes first, since its first page gets [Options.Storage].
	origins := []string{s.options.Origin}
	for _, o := range state.Origins {
		if !slices.Contains(origins, o.Origin) {
			origins = append(origins, o.Origin)
		}
	}
	return labError(ctx, s.interruptibly(ctx, func(ctx context.Context) error {
		for _, origin := range origins {
			effect, err := s.navigate(ctx, origin+blank)
			if err == nil && effect.Status != agent.OK {
				err = errors.New(effect.Message)
			}
			if err == nil {
				err = s.settle(ctx, nil)
			}
			if err == nil {
				_, err = s.evaluateStorage(ctx, callStorage("write", state.Origins))
			}
			if err != nil {
				return fmt.Errorf("the saved storage of %s cannot be restored: %w", origin, err)
			}
		}
		return nil
	}))
}

func (s *Session) restoreCookies(ctx context.Context, cookies []storagestate.Cookie) error {
	params := jsonCookies{nil, s.id}
	for _, c := range cookies {
		// The protocol reads a domain as Playwright writes it: without a dot, it is one host.
		fields := map[string]any{
			"name": c.Name, "value": c.Value, "domain": c.Domain, "path": cmp.Or(c.Path, "/"),
			"secure": c.Secure, "httpOnly": c.HTTPOnly,
		}
		if c.SameSite == "Lax" || c.SameSite == "Strict" || c.SameSite == "None" && c.Secure {
			fields["sameSite"] = c.SameSite
		}
		if c.PartitionKey != "" {
			crossSite := c.CrossSiteAncestor == nil || *c.CrossSiteAncestor
			fields["partitionKey"] = map[string]any{"topLevelSite": c.PartitionKey, "hasCrossSiteAncestor": crossSite}
		}
		if !c.Expired() {
			params.Cookies = append(params.Cookies, jsonv2.Value(encode(fields)))
		}
	}
	if len(params.Cookies) == 0 {
		return nil
	}
	_, err := devtools.Call(ctx, s.browser.root, importCookies, params)
	return err
}

// Save returns all of the session's cookies, and the storage of the active tab's origin.
func (s *Session) Save(ctx context.Context) (storagestate.State, error) {
	all, err := devtools.Call(ctx, s.browser.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: s.id})
	if err != nil {
		return storagestate.State{}, labError(ctx, err)
	}
	state := storagestate.State{Origins: make([]storagestate.Origin, 1)}
	for _, c := range all.Cookies {
		cookie := storagestate.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite),
		}
		if key := c.PartitionKey; key != nil {
			cookie.PartitionKey, cookie.CrossSiteAncestor = key.TopLevelSite, &key.HasCrossSiteAncestor
		}
		state.Cookies = append(state.Cookies, cookie)
	}
	return state, labError(ctx, s.interruptibly(ctx, func(ctx context.Context) error {
		text, err := s.evaluateStorage(ctx, callStorage("read", nil))
		if err != nil {
			return fmt.Errorf("the page's storage cannot be saved: %w", err)
		}
		return json.Unmarshal([]byte(text), &state.Origins[0])
	}))
}

// evaluateStorage returns the text that an expression's promise gives in the active tab.
func (s *Session) evaluateStorage(ctx context.Context, expression string) (string, error) {
	_, w, err := s.topWorld(ctx)
	if err != nil {
		return "", err
	}
	result, err := devtools.Call(ctx, w.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, UniqueContextID: w.uniqueID, AwaitPromise: new(true),
	})
	if err != nil {
		return "", err
	}
	if thrown := result.ExceptionDetails; thrown != nil {
		return "", errors.New(thrown.Text)
	}
	return devtools.Decode[string](result.Result.Value), nil
}
