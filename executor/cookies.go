package executor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/forge/forge/internal/browser/devtools"
)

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
	for _, c := range all.Cookies {
		onHost := c.Domain == u.Hostname() || (strings.HasPrefix(c.Domain, ".") && strings.HasSuffix("."+u.Hostname(), c.Domain))
		// An origin alone stands for all of its paths.
		onPath := u.Path == "" || strings.HasPrefix(u.Path+"/", strings.TrimSuffix(c.Path, "/")+"/")
		if onHost && onPath {
			cookies = append(cookies, &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure, HttpOnly: c.HTTPOnly})
		}
	}
	return cookies, nil
}

// storageScript fills the site's local storage.
func storageScript(options Options) string {
	// Maps and strings always encode.
	data, _ := json.Marshal([]any{options.Origin, options.Storage})
	return fmt.Sprintf(`{ const [origin, items] = %s;
if (location.origin === origin) for (const key in items) localStorage.setItem(key, items[key]); }`, data)
}
