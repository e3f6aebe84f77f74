package cdpproxy

import (
	"strings"
	"sync"
)

// activity follows whether clients are waiting for the browser.
type activity struct {
	mu sync.Mutex
	// open counts each client's commands that have no answer yet.
	open map[*client]int
	// lately says that there was an answer or news of a page since [Proxy.Busy] last asked.
	lately bool
}

func (a *activity) asked(c *client) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.open == nil {
		a.open = map[*client]int{}
	}
	a.open[c]++
}

func (a *activity) told(c *client, m message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m.ID != nil {
		if a.open[c] > 1 {
			a.open[c]--
		} else {
			delete(a.open, c)
		}
	}
	a.lately = a.lately || m.ID != nil || strings.HasPrefix(m.Method, "Page.")
}

func (a *activity) left(c *client) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.open, c)
}

// Busy says whether a client has waited for the browser since the last call.
func (p *Proxy) Busy() bool {
	a := &p.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	busy := a.lately || len(a.open) > 0
	a.lately = false
	return busy
}
