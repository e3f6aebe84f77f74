package cdpproxy

import (
	"net"
	"net/http"
	"strings"
	"sync"
)

// activity follows whether clients are waiting for the browser.
type activity struct {
	mu sync.Mutex
	// open counts each client's commands that have no answer yet.
	open map[*client]int
	// serving has the connections with an HTTP request under way, such as a handshake.
	serving map[net.Conn]bool
	// recent says that there was an answer or an event of a page since [Proxy.Busy] last asked.
	recent bool
}

func (a *activity) noteCommand(c *client) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open[c]++
}

func (a *activity) noteMessage(c *client, m message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m.ID != nil {
		if a.open[c] > 1 {
			a.open[c]--
		} else {
			delete(a.open, c)
		}
	}
	a.recent = a.recent || m.ID != nil || isAwaited(m.Method)
}

// isAwaited reports whether an event is of the kind that clients wait for, rather than
// one that an idle page keeps sending.
func isAwaited(event string) bool {
	return strings.HasPrefix(event, "Page.") || strings.HasPrefix(event, "Target.") ||
		strings.HasPrefix(event, "Runtime.executionContext")
}

func (a *activity) connection(conn net.Conn, state http.ConnState) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if state == http.StateNew || state == http.StateActive {
		a.serving[conn] = true
	} else {
		delete(a.serving, conn)
	}
	a.recent = true
}

func (a *activity) forget(c *client) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.open, c)
}

// Busy says whether a client has waited for the browser since the last call.
func (p *Proxy) Busy() bool {
	a := &p.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	busy := a.recent || len(a.open)+len(a.serving) > 0
	a.recent = false
	return busy
}
