package cdpproxy

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/match"
)

// aliases lets a client call the site by another origin, such as the one that is
// written into a script. The browser only ever meets the site's own origin, which has
// the login, and the client is answered in the spelling that it last navigated by.
type aliases struct {
	mu     sync.Mutex
	origin string
	others []string
	inUse  string
}

// SetAliases names the other origins by which clients may call the site at origin.
func (p *Proxy) SetAliases(origin string, others []string) {
	a := &p.aliases
	a.mu.Lock()
	defer a.mu.Unlock()
	a.origin, a.others = origin, others
}

// fromClient moves a command to the site's own origin. What a client types stays as it is.
func (a *aliases) fromClient(c *Command) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.others) == 0 || strings.HasPrefix(c.Method, "Input.") {
		return
	}
	if c.Method == "Page.navigate" || c.Method == "Target.createTarget" {
		type destination struct {
			URL string `json:"url"`
		}
		switch origin := match.Origin(devtools.DecodeEach[destination](c.Params).URL); {
		case origin == a.origin:
			a.inUse = ""
		case slices.Contains(a.others, origin):
			a.inUse = origin
		}
	}
	// A script may set the cookies of a saved login before it goes anywhere.
	if strings.Contains(c.Method, "Cookie") {
		c.Params = cookieDomain.ReplaceAllFunc(c.Params, a.moveCookie)
	}
	if a.inUse != "" {
		c.Params = replaceOrigin(c.Params, a.inUse, a.origin)
	}
}

var cookieDomain = regexp.MustCompile(`"domain":\s*"\.?([^"]*)"`)

// moveCookie takes a match of cookieDomain. The caller holds the lock.
func (a *aliases) moveCookie(field []byte) []byte {
	domain := string(cookieDomain.FindSubmatch(field)[1])
	hasDomain := func(origin string) bool { return hostOf(origin) == domain }
	if hasDomain(a.origin) || !slices.ContainsFunc(a.others, hasDomain) {
		return field
	}
	return domainField(a.origin)
}

func domainField(origin string) []byte { return []byte(`"domain":` + strconv.Quote(hostOf(origin))) }

func hostOf(origin string) string {
	address, _ := url.Parse(origin) // an origin always parses
	return address.Hostname()
}

func (a *aliases) toClient(message []byte) []byte {
	a.mu.Lock()
	origin, inUse := a.origin, a.inUse
	a.mu.Unlock()
	if inUse == "" {
		return message
	}
	// Playwright picks the cookies of its page.request by their domain.
	message = bytes.ReplaceAll(message, domainField(origin), domainField(inUse))
	return replaceOrigin(message, origin, inUse)
}

// replaceOrigin leaves alone an origin that only begins like from.
func replaceOrigin(text []byte, from, to string) []byte {
	parts := bytes.Split(text, []byte(from))
	if len(parts) <= 1 {
		return text
	}
	replaced := slices.Clone(parts[0])
	for _, rest := range parts[1:] {
		origin := to
		if len(rest) > 0 && strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789.:-@", rest[0]) >= 0 {
			origin = from
		}
		replaced = append(append(replaced, origin...), rest...)
	}
	return replaced
}
