// Package devtools carries the DevTools protocol over one of chromedp's
// transports.
//
// chromedp's own targets neither attach to popups and foreign frames before
// they run, nor deliver events of different kinds in order with replies. The
// guard and settling depend on both.
package devtools

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var (
	// ErrLost means that the browser has gone.
	ErrLost = errors.New("the connection to the browser was lost")
	// ErrDetached means that the tab or frame has gone.
	ErrDetached = errors.New("the page was closed")
)

// Handler gets a session's events in order, and before any later reply. It runs
// on the connection's reader, so it may send commands but never wait for them.
type Handler func(method string, params jsonv2.Value)

// Conn is a connection to a browser.
type Conn struct {
	transport chromedp.Transport
	wake      chan struct{}
	lost      chan struct{}

	mu       sync.Mutex
	next     int64
	outbox   []*cdproto.Message
	waiting  map[int64]*call
	handlers map[target.SessionID]Handler
}

type call struct {
	session target.SessionID
	done    chan struct{}
	result  jsonv2.Value
	err     error
	// relay takes the answer to a command that is passed on for someone else.
	relay func(jsonv2.Value, *cdproto.Error)
}

// Connect starts to serve a transport.
func Connect(transport chromedp.Transport) *Conn {
	c := &Conn{
		transport: transport,
		wake:      make(chan struct{}, 1),
		lost:      make(chan struct{}),
		waiting:   map[int64]*call{},
		handlers:  map[target.SessionID]Handler{},
	}
	go c.read()
	go c.write()
	return c
}

// Lost is closed when the connection has ended.
func (c *Conn) Lost() <-chan struct{} { return c.lost }

// Close ends the connection.
func (c *Conn) Close() { _ = c.transport.Close() }

// Attach routes a session's events to handle. The browser's own session has the
// empty id.
func (c *Conn) Attach(id target.SessionID, handle Handler) Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[id] = handle
	return Session{conn: c, id: id}
}

// Root is the browser's own session.
func (c *Conn) Root() Session { return Session{conn: c} }

// Detach forgets a session and fails its calls, which would never be answered.
func (c *Conn) Detach(id target.SessionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.handlers, id)
	for n, pending := range c.waiting {
		if pending.session == id && pending.relay == nil {
			delete(c.waiting, n)
			pending.err = ErrDetached
			close(pending.done)
		}
	}
}

func (c *Conn) read() {
	defer close(c.lost)
	for {
		var message cdproto.Message
		if c.transport.Read(context.Background(), &message) != nil {
			return
		}
		c.mu.Lock()
		pending, handle := c.waiting[message.ID], c.handlers[message.SessionID]
		delete(c.waiting, message.ID)
		c.mu.Unlock()
		switch {
		case pending != nil && pending.relay != nil:
			pending.relay(message.Result, message.Error)
		case pending != nil:
			pending.result = message.Result
			if message.Error != nil {
				pending.err = message.Error
			}
			close(pending.done)
		case message.Method != "" && handle != nil:
			handle(string(message.Method), message.Params)
		}
	}
}

// write has a goroutine of its own so that a handler can send while the
// browser is itself blocked on writing.
func (c *Conn) write() {
	for {
		select {
		case <-c.lost:
			return
		case <-c.wake:
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		if c.writeAll(batch) != nil {
			c.Close()
			return
		}
	}
}

func (c *Conn) writeAll(batch []*cdproto.Message) error {
	for _, message := range batch {
		if err := c.transport.Write(context.Background(), message); err != nil {
			return err
		}
	}
	if pipe, ok := c.transport.(bufferedPipe); ok {
		return pipe.buffer.Flush()
	}
	return nil
}

// Session is the browser, a tab, or a frame in another process.
type Session struct {
	conn *Conn
	id   target.SessionID
}

// ID is the protocol's id of the session.
func (s Session) ID() target.SessionID { return s.id }

// Attached says whether the session's tab or frame still exists.
func (s Session) Attached() bool {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	return s.conn.handlers[s.id] != nil
}

// Reply is the answer to a command that has been sent.
type Reply[R any] struct {
	method string
	conn   *Conn
	call   *call
}

// Send queues a command. Commands reach the browser in the order of sending.
func Send[P, R any](s Session, command cdp.Command[P, R], params P) Reply[R] {
	c := s.conn
	pending := &call{session: s.id, done: make(chan struct{})}
	reply := Reply[R]{command.Method, c, pending}
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)

	c.mu.Lock()
	defer c.mu.Unlock()
	if _, attached := c.handlers[s.id]; !attached {
		err = ErrDetached
	}
	if err != nil {
		pending.err = err
		close(pending.done)
		return reply
	}
	c.queue(pending, command.Method, encoded)
	return reply
}

// Relay queues a command as it is. Like a [Handler], answer runs in order with
// the events. It may never run if the session ends first.
func (s Session) Relay(method string, params jsonv2.Value, answer func(jsonv2.Value, *cdproto.Error)) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.conn.queue(&call{session: s.id, relay: answer}, method, params)
}

// queue needs the caller to hold mu.
func (c *Conn) queue(pending *call, method string, params jsonv2.Value) {
	c.next++
	c.waiting[c.next] = pending
	c.outbox = append(c.outbox, &cdproto.Message{
		ID: c.next, SessionID: pending.session, Method: cdproto.MethodType(method), Params: params,
	})
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Wait returns the answer, or the cause of the context's end.
func (r Reply[R]) Wait(ctx context.Context) (R, error) {
	var result R
	select {
	case <-r.call.done:
	case <-r.conn.lost:
		return result, ErrLost
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	if r.call.err != nil {
		return result, fmt.Errorf("%s: %w", r.method, r.call.err)
	}
	return result, jsonv2.Unmarshal(r.call.result, &result, chromedp.DefaultUnmarshalOptions)
}

// Call sends a command and waits for its answer.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx)
}

// Decode reads an event's parameters into the fields that E declares.
func Decode[E any](params jsonv2.Value) E {
	var event E
	// A field of an unexpected shape stays zero, which handlers treat as absent.
	_ = jsonv2.Unmarshal(params, &event, chromedp.DefaultUnmarshalOptions)
	return event
}

// DecodeEach is [Decode] for a client's parameters. The browser ignores a field
// that it does not know, so an odd one must not hide those after it.
func DecodeEach[P any](params jsonv2.Value) P {
	var decoded P
	for name, value := range Decode[map[string]jsonv2.Value](params) {
		_ = jsonv2.Unmarshal(Encode(map[string]jsonv2.Value{name: value}), &decoded, chromedp.DefaultUnmarshalOptions)
	}
	return decoded
}

// Encode is for values that were decoded from JSON, or are as plain.
func Encode(value any) jsonv2.Value {
	data, _ := jsonv2.Marshal(value, chromedp.DefaultMarshalOptions)
	return data
}

// With returns an object with one field set.
func With(object jsonv2.Value, field string, value any) jsonv2.Value {
	fields := Decode[map[string]jsonv2.Value](object)
	if fields == nil {
		fields = map[string]jsonv2.Value{}
	}
	fields[field] = Encode(value)
	return Encode(fields)
}

// Refused says whether the browser turned a command down or lost its page, as
// happens whenever a page navigates under one.
func Refused(err error) bool {
	var refusal *cdproto.Error
	return errors.As(err, &refusal) || errors.Is(err, ErrDetached)
}
