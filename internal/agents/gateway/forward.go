package gateway

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	hiddenKey = "[key]"
	maxError  = 1 << 20
)

// partOfKey matches what providers quote of a key that they turn down.
var partOfKey = regexp.MustCompile(`\b(sk-|AIza)[\w*.-]{6,}|[\w-]*\*{3,}[\w-]*`)

// RoundTrip sends a request that has the real key, and takes that out of the reply.
func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := u.transport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		_ = response.Body.Close() // nothing of it is wanted
		return nil, errors.New("the provider redirects, and a key is not sent on; put its final address in " + u.BaseURLEnv)
	}
	if len(u.key) >= minKey {
		for _, values := range response.Header {
			for i, value := range values {
				values[i] = strings.ReplaceAll(value, u.key, hiddenKey)
			}
		}
		response.Body = &keyFilter{ReadCloser: response.Body, key: []byte(u.key)}
	}
	if response.StatusCode/100 != 2 {
		holdBody(response, func(text []byte) []byte { return hidePieces(text, u.key) })
	}
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		holdBody(response, func(text []byte) []byte { return partOfKey.ReplaceAllLiteral(text, []byte(hiddenKey)) })
	}
	return response, nil
}

// hidePieces replaces each long piece of a key in a text. A server that echoes a request
// in an error may cut it short, wrap it, or escape some of its characters.
func hidePieces(text []byte, key string) (hidden []byte) {
	const shortest = 12
	if len(key) < shortest {
		return text
	}
	pieces := map[string]bool{}
	for at := range len(key) - shortest + 1 {
		pieces[key[at:at+shortest]] = true
	}
	hiddenUntil := 0
	for at, letter := range text {
		if at+shortest <= len(text) && pieces[string(text[at:at+shortest])] {
			if at >= hiddenUntil {
				hidden = append(bytes.TrimRight(hidden, `\`), hiddenKey...) // half an escape would spoil the JSON
			}
			hiddenUntil = at + shortest
		}
		if at >= hiddenUntil {
			hidden = append(hidden, letter)
		}
	}
	return hidden
}

// holdBody reads an error's body to its end, and puts it back as edit returns it.
func holdBody(response *http.Response, edit func([]byte) []byte) {
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxError)) // the status says enough
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(edit(text)))
}

// keyFilter replaces a key in what it reads. It holds bytes back only while they could be
// the key's start, which the end of an event never is.
type keyFilter struct {
	io.ReadCloser
	key         []byte
	ready, held []byte
	err         error
}

func (f *keyFilter) Read(p []byte) (int, error) {
	for len(f.ready) == 0 && f.err == nil && len(p) > 0 {
		var n int
		n, f.err = f.ReadCloser.Read(p)
		text := bytes.ReplaceAll(append(f.held, p[:n]...), f.key, []byte(hiddenKey))
		end := max(0, len(text)-len(f.key))
		for end < len(text) && (f.err != nil || !bytes.HasPrefix(f.key, text[end:])) {
			end++
		}
		f.ready, f.held = text[:end], bytes.Clone(text[end:])
	}
	n := copy(p, f.ready)
	if f.ready = f.ready[n:]; len(f.ready) > 0 {
		return n, nil
	}
	f.ready = nil
	return n, f.err
}

// droppedHeaders are about the connection to the provider, or name another address.
var droppedHeaders = strings.Fields(`Connection Keep-Alive Transfer-Encoding Trailer Upgrade Content-Length
	Set-Cookie Alt-Svc Location Strict-Transport-Security`)

// deliver passes a reply on as it comes, and calls sent after each part. If the reply is
// cut, so is the agent's connection.
func deliver(w http.ResponseWriter, response *http.Response, sent func()) {
	defer response.Body.Close()
	for name, values := range response.Header {
		if !slices.Contains(droppedHeaders, name) {
			w.Header()[name] = values
		}
	}
	w.WriteHeader(response.StatusCode)
	out := http.NewResponseController(w)
	left := out.Flush()
	sent()
	buffer := make([]byte, 8<<10)
	for left == nil {
		n, err := response.Body.Read(buffer)
		_, left = w.Write(buffer[:n])
		if errors.Is(err, io.EOF) {
			return
		}
		left = errors.Join(left, out.Flush())
		sent()
		if err != nil {
			panic(http.ErrAbortHandler)
		}
	}
}

func unreachable(u upstream, err error) *refusal {
	return refuse(http.StatusBadGateway, "the provider did not answer (see %s): %v", u.BaseURLEnv, err)
}
