package cdpproxy

import (
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// ServeRequests has the port act as an HTTP proxy too, for the requests that a client
// sends beside the browser. Only the agent can connect to it, even from a sandbox.
func (p *Proxy) ServeRequests(relay http.Handler) { p.relay.Store(&relay) }

// withRequests passes a request with an absolute address to the relay, and any other to next.
func (p *Proxy) withRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		relay := p.relay.Load()
		if relay == nil || !r.URL.IsAbs() {
			next.ServeHTTP(w, r)
			return
		}
		r.URL.Scheme, r.URL.Host, _ = strings.Cut(p.aliases.resolve(match.Origin(r.URL.String())), "://")
		(*relay).ServeHTTP(w, r)
	})
}

// resolve returns the site's own origin for any of its aliases.
func (a *aliases) resolve(origin string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if slices.Contains(a.others, origin) {
		return a.origin
	}
	return origin
}
