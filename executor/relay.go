package executor

import (
	"io"
	"net"
	"strings"
	"sync"

	"github.com/forge/forge/internal/sandbox/peer"
)

// relay is the fixed proxy address of a warm context. It passes connections on
// to the proxy of whichever trial has the context.
type relay struct {
	listener net.Listener

	mu    sync.Mutex
	to    string
	conns map[net.Conn]bool
	// stray says that the browser called between two trials.
	stray bool
}

func newRelay() (*relay, error) {
	listener, err := peer.Listen()
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener, conns: map[net.Conn]bool{}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(conn)
		}
	}()
	return r, nil
}

func (r *relay) url() string { return "http://" + r.listener.Addr().String() }

// proxyAddress returns the host and port in a proxy's URL.
func proxyAddress(proxy string) string {
	return strings.TrimSuffix(strings.TrimPrefix(proxy, "http://"), "/")
}

// point ends every connection and sends new ones to a proxy, or with none
// refuses them. It says whether all was quiet while it last refused them.
func (r *relay) point(proxy string) (quiet bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.to = proxyAddress(proxy)
	for conn := range r.conns {
		conn.Close()
	}
	return !r.stray
}

func (r *relay) close() {
	r.listener.Close()
	r.point("")
}

func (r *relay) pass(browser net.Conn) {
	defer browser.Close()
	r.mu.Lock()
	to := r.to
	r.conns[browser], r.stray = true, r.stray || to == ""
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.conns, browser)
	}()
	if to == "" {
		return
	}
	proxy, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	// Either side's end closes both, which is all that an error here means.
	go func() {
		_, _ = io.Copy(proxy, browser)
		proxy.Close()
	}()
	_, _ = io.Copy(browser, proxy)
}
