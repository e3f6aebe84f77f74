package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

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
	err = s.interruptibly(ctx, look)
	if items != nil || err != nil && !errors.Is(err, errDialog) && !devtools.Refused(err) {
		return items, labError(ctx, err)
	}
	s.update(func() { s.active = nil })
	err = s.interruptibly(ctx, func(ctx context.Context) error {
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
	result, err := evaluate(w.session, w.uniqueID, expression).Wait(ctx)
	if err != nil || result.ExceptionDetails != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(devtools.Decode[string](result.Result.Value)), &items)
	return items, err
}

var sameSites = map[http.SameSite]network.CookieSameSite{
	http.SameSiteLaxMode:    network.CookieSameSiteLax,
	http.SameSiteStrictMode: network.CookieSameSiteStrict,
	http.SameSiteNoneMode:   network.CookieSameSiteNone,
}

func (s *Session) setCookies(ctx context.Context) error {
	if len(s.options.Cookies) == 0 {
		return nil
	}
	params := storage.SetCookiesParams{BrowserContextID: s.id}
	for _, c := range s.options.Cookies {
		params.Cookies = append(params.Cookies, &network.CookieParam{
			Name: c.Name, Value: c.Value, URL: s.options.Origin, Domain: c.Domain, Path: c.Path,
			Secure: c.Secure, HTTPOnly: c.HttpOnly, SameSite: sameSites[c.SameSite],
		})
	}
	_, err := devtools.Call(ctx, s.browser.root, storage.SetCookies, params)
	return err
}

// Cookies returns the session's cookies that belong to an address. It asks the
// browser and not the page, so it works on a page that hangs.
func (s *Session) Cookies(ctx context.Context, address string) ([]*http.Cookie, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, labError(ctx, err)
	}
	all, err := devtools.Call(ctx, s.browser.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: s.id})
	if err != nil {
		return nil, labError(ctx, err)
	}
	var cookies []*http.Cookie
	host := u.Hostname()
	for _, c := range all.Cookies {
		onHost := c.Domain == host || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix("."+host, c.Domain)
		// An origin alone stands for all of its paths.
		onPath := u.Path == "" || strings.HasPrefix(u.Path+"/", strings.TrimSuffix(c.Path, "/")+"/")
		if onHost && onPath {
			cookies = append(cookies, &http.Cookie{
				Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure, HttpOnly: c.HTTPOnly,
			})
		}
	}
	return cookies, nil
}

// storageScript fills the site's local storage.
func storageScript(options Options) string {
	return fmt.Sprintf(`{ const [origin, items] = %s;
if (location.origin === origin) for (const key in items) localStorage.setItem(key, items[key]); }`,
		encode([]any{options.Origin, options.Storage}))
}
