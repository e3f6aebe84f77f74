package peer

import (
	"net"
	"sync"
	"sync/atomic"
)

// Caller is a process that connects to one listener after another, as a browser does to
// the proxies of its trials. [Own] asks it first, and so need not ask every browser.
// That only saves time: it allows nothing. The zero value is a process not yet known.
type Caller struct{ pid atomic.Int64 }

// expected maps the address of a listener to its *Caller.
var expected sync.Map

// Expect says that the caller will connect to an address, until forget is called.
func (c *Caller) Expect(address string) (forget func()) {
	expected.Store(address, c)
	return func() { expected.CompareAndDelete(address, c) }
}

func callerOf(conn net.Conn) *Caller {
	if c, ok := expected.Load(conn.LocalAddr().String()); ok {
		return c.(*Caller)
	}
	return &Caller{}
}
