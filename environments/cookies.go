package environments

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// net/http rewrites or drops cookie values that browsers send as they are, so the
// Cookie header is read and written here.

func cookiesOf(header http.Header) map[string]string {
	cookies := map[string]string{}
	for pair := range strings.SplitSeq(header.Get("Cookie"), ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			cookies[name] = value
		}
	}
	return cookies
}

func setCookies(header http.Header, cookies []*http.Cookie) {
	var pairs []string
	for _, c := range cookies {
		pairs = append(pairs, c.Name+"="+sentValue(c))
	}
	if len(pairs) > 0 {
		header.Set("Cookie", strings.Join(pairs, "; "))
	}
}

func sentValue(c *http.Cookie) string {
	if c.Quoted {
		return `"` + c.Value + `"`
	}
	return c.Value
}

func cookieList(values map[string]string) (cookies []*http.Cookie) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		cookies = append(cookies, &http.Cookie{Name: name, Value: values[name]})
	}
	return cookies
}

func hasExpired(c *http.Cookie) bool {
	return c.MaxAge < 0 || c.MaxAge == 0 && !c.Expires.IsZero() && c.Expires.Before(time.Now())
}
