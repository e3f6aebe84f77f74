package cdpproxy

import (
	"crypto/sha1"
	"encoding/base64"
	"net/http"

	"github.com/coder/websocket"
)

// handshakeGUID is the constant that RFC 6455 hashes with a client's key.
const handshakeGUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

// accept takes any key, as Chromium does. rod sends "nil", and the websocket
// library wants 16 bytes in base64.
func accept(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	acceptKey := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + handshakeGUID))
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
