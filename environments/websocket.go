package environments

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/gobwas/ws"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// socket is the app's end of a websocket. What either side sends is held until it makes up
// a whole message.
type socket struct {
	*io.PipeReader
	*io.PipeWriter
}

func (s socket) Close() error {
	return errors.Join(s.PipeReader.Close(), s.PipeWriter.Close())
}

// watchSocket treats each message that the page sends as a request to the
// address of the handshake.
func (e *Env) watchSocket(app io.ReadWriteCloser, handshake trial.Request, subprotocol string) io.ReadWriteCloser {
	fromPage, toApp := io.Pipe()
	fromApp, toPage := io.Pipe()
	s := &replies{env: e, page: toPage, ended: make(chan struct{}), isGraphQL: strings.Contains(subprotocol, "graphql")}
	// An app that has stopped reading would hold the relay for good.
	context.AfterFunc(e.life, func() {
		_ = app.Close()
		_ = toPage.Close()
	})
	go s.relay(app)
	go func() {
		fromPage.CloseWithError(e.relayMessages(app, bufio.NewReader(fromPage), handshake, s))
		s.linger()
		_ = app.Close()
	}()
	return socket{fromApp, toApp}
}

func (e *Env) relayMessages(app io.Writer, page io.Reader, r trial.Request, s *replies) error {
	r.Method, r.ContentType = "WS", ""
	var frames, message bytes.Buffer // as sent, and unmasked
	for {
		head, err := ws.ReadHeader(page)
		if err != nil {
			return err
		}
		if head.Length > int64(maxBody-frames.Len()) {
			return errTooLarge
		}
		frame := ws.Frame{Header: head, Payload: make([]byte, head.Length)}
		if _, err := io.ReadFull(page, frame.Payload); err != nil {
			return err
		}
		if head.OpCode == ws.OpClose {
			s.linger()
		}
		if head.OpCode.IsControl() {
			if err := ws.WriteFrame(app, frame); err != nil {
				return err
			}
			continue
		}
		_ = ws.WriteFrame(&frames, frame) // a buffer takes everything
		message.Write(ws.UnmaskFrameInPlace(frame).Payload)
		if !head.Fin {
			continue
		}
		r.Body = message.String()
		if err := e.relayMessage(app, frames.Bytes(), r, s); err != nil {
			return err
		}
		frames, message = bytes.Buffer{}, bytes.Buffer{}
	}
}

// relayMessage drops a message that is not to be forwarded. It can answer in the app's
// place only where it knows the protocol.
func (e *Env) relayMessage(app io.Writer, frames []byte, r trial.Request, s *replies) error {
	if e.loggingIn.Load() {
		_, err := app.Write(frames)
		return err
	}
	record := e.ledger.arrive(r)
	defer record.done()
	batch, err := e.readOperations(&r)
	if err != nil && e.readsBody(r) {
		return err
	}
	if batch == nil && s.isGraphQL && keepsSocketUp(r.Body) {
		r.Operations = []trial.Operation{{Protocol: trial.GraphQL, Read: true}}
	}
	d := e.decideBatch(r, batch, nil)
	if !record.enter(r, d) {
		return errTooLarge
	}
	if err := sleep(e.life, d.delay); err != nil {
		return err
	}
	if d.handling != trial.Forwarded {
		if d.pretends() {
			go s.send(batch.Answer())
		}
		return nil
	}
	if d.split != nil {
		frames = ws.MustCompileFrame(ws.MaskFrameInPlace(ws.NewTextFrame([]byte(d.split.rest.Body))))
	}
	s.expect(r, d, record)
	_, err = app.Write(frames)
	record.update(func(r *trial.Request) {
		if err != nil {
			r.Handling, r.Error = trial.Unreachable, err.Error()
		} else {
			r.Status, r.AppStatus = http.StatusSwitchingProtocols, http.StatusSwitchingProtocols
		}
	})
	return err
}

// keepsSocketUp reports whether a graphql-ws message is the protocol's own, which runs nothing.
func keepsSocketUp(text string) bool {
	message, _ := match.ParseJSON(text)
	kind, _ := match.Pointer(message, "/type")
	return slices.Contains([]string{"connection_init", "connection_terminate", "ping", "pong", "complete", "stop"},
		match.Text(kind))
}
