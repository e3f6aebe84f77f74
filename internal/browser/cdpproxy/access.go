package cdpproxy

import (
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/internal/sandbox/peer"
)

// ServiceURL is [Proxy.URL] with a random path. It may be shown in a command's arguments,
// so it admits no more than a server that this user runs, and only if that keeps the path.
func (p *Proxy) ServiceURL() string { return p.URL() + p.servicePath }

// AskURL is the address of [Config.Ask], for whoever knows it.
func (p *Proxy) AskURL() string { return p.URL() + p.askPath }

// hasSecret reports whether a request is served although it is not the agent's own.
func (p *Proxy) hasSecret(r *http.Request) bool {
	path := strings.TrimSuffix(r.URL.Path, "/")
	return path == "/devtools/browser/"+p.id || path == p.askPath || p.prefixOf(r) != "" && peer.FromUsersServer(r)
}

// prefixOf returns the path of [Proxy.ServiceURL], if a request came under it.
func (p *Proxy) prefixOf(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, p.servicePath) {
		return p.servicePath
	}
	return ""
}

// serveNamedSocket serves the browser's socket, or that of the [Launch] with the id in
// the path. A launch's own port admits only the agent's processes, which the browser of
// its extensions is not among.
func (p *Proxy) serveNamedSocket(w http.ResponseWriter, r *http.Request) {
	if id := r.PathValue("any"); !p.launched && id != p.id {
		p.launches.preparing.Lock()
		launches := slices.Clone(p.launches.latest)
		p.launches.preparing.Unlock()
		if i := slices.IndexFunc(launches, func(l *Launch) bool { return l.proxy.id == id }); i >= 0 {
			launches[i].proxy.server.Handler.ServeHTTP(w, r)
			return
		}
	}
	p.serveSocket(w, r)
}

// Left reports whether a client has disconnected.
func (id ClientID) Left() bool {
	c := id.client
	if c == nil {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.sessions) == 0
}
