// Package peer tells which process is at the other end of a loopback connection.
// A trial's ports give its login to whoever uses them, and any process can find
// a port.
package peer

import (
	"net"
	"os"
	"slices"
	"sync"

	"github.com/forge/forge/internal/sandbox/proc"
)

// Listen listens on a loopback port for connections that are [Own]. It closes
// every other unread.
func Listen() (net.Listener, error) {
	if err := available(); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return Only(listener, Own), nil
}

// Only has a listener close, unread, every connection that is not allowed.
func Only(listener net.Listener, allowed func(net.Conn) bool) net.Listener {
	return filtered{listener, allowed}
}

type filtered struct {
	net.Listener
	allowed func(net.Conn) bool
}

func (l filtered) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.allowed(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

// Own reports whether an accepted connection comes from this program or from a
// browser that it started, and so not from an agent's or a site's command.
func Own(conn net.Conn) bool {
	holder := holderOf(conn)
	// Listing processes takes far longer than asking one, and few ever connect.
	if pid := holder(append(recent.list(), os.Getpid())); pid != 0 && proc.IsOwn(pid) {
		recent.note(pid)
		return true
	}
	pid := holder(proc.OwnProcesses())
	if pid != 0 {
		recent.note(pid)
	}
	return pid != 0
}

// recent are the processes that connected last, the latest first.
var recent processes

type processes struct {
	mu   sync.Mutex
	pids []int
}

func (p *processes) list() []int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.pids)
}

func (p *processes) note(pid int) {
	const most = 32
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(p.pids, func(other int) bool { return other == pid })
	p.pids = append([]int{pid}, others[:min(len(others), most)]...)
}
