package environments

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/gobwas/ws"

	"github.com/forge/forge/trial"
)

// socket is the app's end of a websocket. Reads come from the app untouched, and
// what the browser writes is held until it makes up a whole message.
type socket struct {
	io.Reader
	*io.PipeWriter
}

// watchSocket treats each message that the page sends as a request to the
// address of the handshake.
func (e *Env) watchSocket(app io.ReadWriteCloser, handshake trial.Request) io.ReadWriteCloser {
	fromPage, toApp := io.Pipe()
	// An app that has stopped reading would hold the relay for good.
	context.AfterFunc(e.life, func() { _ = app.Close() })
	go func() {
		fromPage.CloseWithError(e.relayMessages(app, bufio.NewReader(fromPage), handshake))
		_ = app.Close()
	}()
	return socket{app, toApp}
}

func (e *Env) relayMessages(app io.Writer, page io.Reader, r trial.Request) error {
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
		if err := e.relayMessage(app, frames.Bytes(), r); err != nil {
			return err
		}
		frames, message = bytes.Buffer{}, bytes.Buffer{}
	}
}

// relayMessage has no way to answer in the app's place, so it drops a message
// that is not to be forwarded.
func (e *Env) relayMessage(app io.Writer, frames []byte, r trial.Request) error {
	if e.loggingIn.Load() {
		_, err := app.Write(frames)
		return err
	}
	record := e.ledger.arrive(r)
	defer record.done()
	d := e.decide(r, nil)
	if !record.enter(r, d) {
		return errTooLarge
	}
	if err := sleep(e.life, d.delay); err != nil || d.handling != trial.Forwarded {
		return err
	}
	_, err := app.Write(frames)
	record.update(func(r *trial.Request) {
		if err != nil {
			r.Handling, r.Error = trial.Unreachable, err.Error()
		} else {
			r.Status, r.AppStatus = http.StatusSwitchingProtocols, http.StatusSwitchingProtocols
		}
	})
	return err
}
