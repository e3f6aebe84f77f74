package environments

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"

	"github.com/forge/forge/internal/sandbox/peer"
)

// discardLog drops net/http's notes on connections that the browser closed. What
// matters of them is in the ledger.
var discardLog = log.New(io.Discard, "", 0)

// proxy turns what a browser sends an HTTP proxy into calls of [Env.RoundTrip].
type proxy struct {
	server *http.Server
	relay  *httputil.ReverseProxy
	life   context.Context
}

func (e *Env) listen() error {
	listener, err := peer.Listen()
	if err != nil {
		return fmt.Errorf("start the proxy: %w", err)
	}
	p := &proxy{life: e.life, relay: &httputil.ReverseProxy{
		Transport:     e,
		FlushInterval: -1,
		BufferPool:    buffers{},
		ErrorLog:      discardLog,
		// The relay drops queries that Go cannot parse, but the app may.
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
	}}
	p.server = &http.Server{
		Handler:     p,
		ErrorLog:    discardLog,
		BaseContext: func(net.Listener) context.Context { return e.life },
		ConnContext: withTunnel,
	}
	go func() { _ = p.server.Serve(listener) }()
	e.onClose(func() {
		_ = listener.Close() // Serve may not have begun
		_ = p.server.Close()
	})
	e.relay = p
	e.proxy = "http://" + listener.Addr().String()
	return nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		p.openTunnel(w, r)
		return
	}
	if t, ok := r.Context().Value(tunnelKey{}).(*tunnel); ok {
		r.URL.Scheme, r.URL.Host = t.scheme, t.host
	}
	if r.URL.Host == "" {
		http.Error(w, "This is a proxy; ask it for an absolute URL.", http.StatusBadRequest)
		return
	}
	w.Header()["Content-Type"] = nil // if the app names none, the browser does the guessing
	p.relay.ServeHTTP(w, r)
}

// openTunnel answers a CONNECT, which Chromium sends for https, wss and ws, and
// then serves what comes through it. It dials nothing.
func (p *proxy) openTunnel(w http.ResponseWriter, r *http.Request) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// The server no longer knows of conn, nor of a websocket that takes it over.
	context.AfterFunc(p.life, func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n")
	first, err := buffered.Peek(1)
	if err != nil {
		_ = conn.Close()
		return
	}
	t := &tunnel{Conn: conn, reader: buffered.Reader, scheme: "http", host: r.Host}
	var inner net.Conn = t
	const tlsHandshake = 0x16
	if first[0] == tlsHandshake {
		t.scheme, inner = "https", tls.Server(t, proxyTLS)
	}
	_ = p.server.Serve(&oneConn{conn: inner})
}

// tunnel is a connection after its CONNECT.
type tunnel struct {
	net.Conn
	reader       *bufio.Reader
	scheme, host string
}

func (t *tunnel) Read(p []byte) (int, error) {
	if t.reader.Buffered() > 0 {
		return t.reader.Read(p)
	}
	return t.Conn.Read(p)
}

type tunnelKey struct{}

func withTunnel(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, tunnelKey{}, conn)
}

// oneConn is a listener that yields a single connection.
type oneConn struct {
	conn  net.Conn
	taken bool
}

func (l *oneConn) Accept() (net.Conn, error) {
	if l.taken {
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *oneConn) Close() error   { return nil }
func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }

// buffers saves the relay an allocation for each answer.
type buffers struct{}

const bufferSize = 32 << 10

var bufferPool = sync.Pool{New: func() any { return new([bufferSize]byte) }}

func (buffers) Get() []byte {
	buffer, _ := bufferPool.Get().(*[bufferSize]byte)
	return buffer[:]
}

func (buffers) Put(buffer []byte) { bufferPool.Put((*[bufferSize]byte)(buffer)) }
