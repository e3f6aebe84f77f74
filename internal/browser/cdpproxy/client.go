package cdpproxy

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"

	"github.com/forge/forge/internal/browser/devtools"
)

// A client that leaves this many bytes unread is disconnected.
const maxUnread = 2 * devtools.MaxMessage

// The protocol's codes for a message that never reaches the browser.
const (
	codeParse     = -32700
	codeRefused   = -32000
	codeNoSession = -32001
)

// message is a command, an answer or an event. An id is echoed as it came.
type message struct {
	ID      jsonv2.Value     `json:"id,omitzero"`
	Method  string           `json:"method,omitzero"`
	Params  jsonv2.Value     `json:"params,omitzero"`
	Result  jsonv2.Value     `json:"result,omitzero"`
	Error   *cdproto.Error   `json:"error,omitzero"`
	Session target.SessionID `json:"sessionId,omitzero"`
}

// client is one websocket or pipe.
type client struct {
	proxy *Proxy
	// root gets the messages that name no session.
	root *session
	wake chan struct{}
	// closedBrowser says that it has asked the browser to exit.
	closedBrowser atomic.Bool

	mu       sync.Mutex
	sessions map[target.SessionID]*session
	// outbox keeps a slow client from holding up the browser's connection. A nil
	// entry ends the socket.
	outbox [][]byte
	unread int
}

// newClient gives a client its session of the browser. The caller must call leave.
func (p *Proxy) newClient(ctx context.Context) (c *client, leave func(), err error) {
	attached, err := devtools.Call(ctx, p.config.Root, target.AttachToBrowserTarget, cdp.Empty{})
	if err != nil {
		return nil, nil, err
	}
	c = &client{proxy: p, wake: make(chan struct{}, 1), sessions: map[target.SessionID]*session{}}
	whole := c.attach(p.config.Conn, attached.SessionID, "", nil)
	c.root = whole
	return c, func() {
		// This also ends the sessions below it, and lets go of whatever they held.
		devtools.Send(p.config.Root, target.DetachFromTarget, target.DetachFromTargetParams(attached))
		p.activity.forget(c)
		c.detach(whole)
		if p.launched && c.closedBrowser.Load() {
			p.end()
		}
	}, nil
}

func (p *Proxy) serveSocket(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(p.life)
	defer cancel()
	c, leave, err := p.newClient(ctx)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer leave()
	if r.PathValue("id") != "" {
		if err := c.bindToTab(ctx, r); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
	}

	ws, err := accept(w, r)
	if err != nil {
		return // accept has answered
	}
	defer func() { _ = ws.CloseNow() }()
	p.noteAttached()
	ws.SetReadLimit(devtools.MaxMessage)
	go func() {
		defer cancel()
		// Like a browser that exits, it sends no closing frame: rod cannot read one.
		c.write(ctx, func(data []byte) error { return ws.Write(ctx, websocket.MessageText, data) })
	}()
	for {
		_, data, err := ws.Read(ctx)
		if err != nil {
			return
		}
		c.receive(data, "")
	}
}

// bindToTab makes this the socket of the one tab that the request names.
func (c *client) bindToTab(ctx context.Context, r *http.Request) error {
	id, err := c.proxy.tabOf(r)
	if err != nil {
		return err
	}
	params := target.AttachToTargetParams{TargetID: id, Flatten: new(true)}
	attached, err := devtools.Call(ctx, c.root.Session, target.AttachToTarget, params)
	c.mu.Lock()
	defer c.mu.Unlock()
	if tab := c.sessions[attached.SessionID]; tab != nil {
		c.root, c.outbox = tab, nil
	} else if err == nil {
		err = devtools.ErrDetached
	}
	return err
}

// receive takes a command. wrappedFor names its session if it came inside another.
func (c *client) receive(data []byte, wrappedFor target.SessionID) {
	var m message
	err := jsonv2.Unmarshal(data, &m, chromedp.DefaultUnmarshalOptions)
	if wrappedFor != "" {
		m.Session = wrappedFor
	}
	if m.ID != nil {
		c.proxy.activity.noteCommand(c)
	}
	c.mu.Lock()
	s, root := c.sessions[m.Session], c.root
	c.mu.Unlock()
	refuse := func(code int64, text string) {
		c.emit(root, message{ID: m.ID, Error: &cdproto.Error{Code: code, Message: text}})
	}
	switch {
	case err != nil || m.ID == nil || m.Method == "":
		refuse(codeParse, "Message must be a JSON object with an id and a method")
	case m.Session == "":
		root.submit(m)
	case s == nil:
		refuse(codeNoSession, "Session with given id not found.")
	default:
		s.submit(m)
	}
}

// emit sends the client a message of one of its sessions.
func (c *client) emit(s *session, m message) {
	c.proxy.activity.noteMessage(c, m)
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; s.wrapped; s = s.parent {
		m = message{Method: target.ReceivedMessageFromTarget.Method, Params: devtools.Encode(map[string]any{
			"sessionId": s.ID(), "targetId": c.proxy.ids.showTarget(s.target, "other"),
			"message": string(devtools.Encode(m)),
		})}
	}
	switch {
	case s == c.root:
	case s.parent == nil:
		return // a tab's socket hears nothing of the browser
	default:
		m.Session = s.ID()
	}
	c.push(devtools.Encode(m))
}

// push needs the caller to hold mu.
func (c *client) push(data []byte) {
	c.unread += len(data)
	if c.unread > maxUnread {
		data = nil
	}
	c.outbox = append(c.outbox, data)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// hangUp ends the socket after what has been emitted.
func (c *client) hangUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.push(nil)
}

func (c *client) write(ctx context.Context, send func([]byte) error) {
	for {
		select {
		case <-c.wake:
		case <-c.proxy.config.Conn.Lost():
			return
		case <-ctx.Done():
			return
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox, c.unread = nil, 0
		c.mu.Unlock()
		for _, data := range batch {
			if data == nil || send(c.proxy.aliases.toClient(data)) != nil {
				return
			}
		}
	}
}

// handshakeGUID is the constant that RFC 6455 hashes with a client's key.
const handshakeGUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

// accept takes any key, as Chromium does. rod sends "nil", and the websocket
// library wants 16 bytes in base64.
func accept(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	acceptKey := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + handshakeGUID))
	// No page can have this origin, and Stagehand connects from its extension.
	if strings.HasPrefix(r.Header.Get("Origin"), "chrome-extension://") {
		r.Header.Del("Origin")
	}
	r.Header.Set("Sec-WebSocket-Key", base64.StdEncoding.EncodeToString(make([]byte, 16)))
	return websocket.Accept(acceptWriter{w, base64.StdEncoding.EncodeToString(acceptKey[:])}, r, nil)
}

// acceptWriter answers a handshake with the accept key for the key that was really sent.
type acceptWriter struct {
	http.ResponseWriter
	acceptKey string
}

func (w acceptWriter) WriteHeader(status int) {
	w.Header().Set("Sec-WebSocket-Accept", w.acceptKey)
	w.ResponseWriter.WriteHeader(status)
}

func (w acceptWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
