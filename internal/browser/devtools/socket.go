package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"
)

// MaxMessage bounds one message on a websocket. Clients take up to 200 MB.
const MaxMessage = 256 << 20

// Dial connects to a browser by its websocket address, or by the http address of
// its debugging port. The address may be a credential, so no error holds it.
func Dial(ctx context.Context, address string) (*Conn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("its address is malformed")
	}
	if u.Scheme == "http" || u.Scheme == "https" {
		if u, err = socketOf(ctx, u); err != nil {
			return nil, err
		}
	}
	ws, answer, err := websocket.Dial(ctx, u.String(), nil)
	if err != nil && answer != nil {
		return nil, fmt.Errorf("it answered the websocket's handshake with status %d", answer.StatusCode)
	}
	if err != nil {
		return nil, WithoutURL(err)
	}
	ws.SetReadLimit(MaxMessage)
	return Connect(socket{ws}), nil
}

// WithoutURL strips the address that net/http puts in its errors.
func WithoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func socketOf(ctx context.Context, base *url.URL) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("json/version").String(), nil)
	if err != nil {
		return nil, WithoutURL(err)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, WithoutURL(err)
	}
	defer answer.Body.Close()
	var about struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(io.LimitReader(answer.Body, 1<<20)).Decode(&about) // what matters is the field
	named, err := url.Parse(about.WebSocketDebuggerURL)
	if err != nil || named.Host == "" {
		return nil, fmt.Errorf("its /json/version, with status %d, names no websocket", answer.StatusCode)
	}
	// A browser behind a gateway names itself as it knows itself, without the token.
	host := named.Hostname()
	if host == "localhost" || host == "127.0.0.1" || host == "0.0.0.0" || named.Host == base.Host {
		named.Scheme, named.User, named.Host = base.Scheme, base.User, base.Host
		if named.RawQuery == "" {
			named.RawQuery = base.RawQuery
		}
	}
	return named, nil
}

// socket is a transport over a websocket.
type socket struct{ ws *websocket.Conn }

func (s socket) Read(ctx context.Context, message *cdproto.Message) error {
	_, data, err := s.ws.Read(ctx)
	if err != nil {
		return err
	}
	return jsonv2.Unmarshal(data, message, chromedp.DefaultUnmarshalOptions)
}

func (s socket) Write(ctx context.Context, message *cdproto.Message) error {
	return s.ws.Write(ctx, websocket.MessageText, Encode(message))
}

func (s socket) Close() error { return s.ws.CloseNow() }
