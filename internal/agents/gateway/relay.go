package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/forge/forge/internal/runs/calls"
)

// A container has no network, and its agent could read any key in it. So the gateway in
// there sends its calls over a Unix socket to a relay on the host, which has the keys.
// The relay gives its own key to the first that asks, which is forge before it starts any
// command. An agent that finds the socket thus cannot get past its trial's gateway.

// RelayVariable holds the path of the relay's socket, in a container.
const RelayVariable = "FORGE_GATEWAY_RELAY"

const (
	relayHost = "relay"
	joinPath  = "/join"
)

// welcome is the relay's answer to the first that joins.
type welcome struct {
	Key       string             `json:"key"`
	Providers map[string]relayed `json:"providers"`
}

// relayed is what a container knows of a provider. It is the same in every run, so that
// a later one can share this one's replies.
type relayed struct {
	Address   string `json:"address"`
	DigestKey string `json:"digest_key"`
}

type relay struct {
	*Providers
	key    string
	joined atomic.Bool
}

// Relay serves one container on a new socket, until stop is called.
func (p *Providers) Relay(socket string) (stop func(), err error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("the gateway could not listen for the container: %w", err)
	}
	server := newServer(context.Background(), &relay{Providers: p, key: "forge-" + rand.Text()})
	go func() { _ = server.Serve(listener) }() // it returns once the server is closed
	return func() { _ = server.Close() }, nil
}

func (l *relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == joinPath && l.joined.CompareAndSwap(false, true) {
		answer := welcome{l.key, map[string]relayed{}}
		for name, u := range l.upstreams {
			answer.Providers[name] = relayed{u.base.String(), calls.ContainerKey(u.key)}
		}
		_ = json.NewEncoder(w).Encode(answer) // if this fails, forge in the container says so
		return
	}
	if refused := l.forward(w, r); refused != nil {
		refused.send(w, r)
	}
}

func (l *relay) forward(w http.ResponseWriter, r *http.Request) *refusal {
	v, route, refused := accept(r, l.key)
	if refused != nil {
		return refused
	}
	u, setUp := l.upstreams[v.name]
	if !setUp {
		return refuse(http.StatusUnauthorized, "the call is for %s", v.notSetUp())
	}
	// The reply may begin before the transport has seen the end of the request's body.
	_ = http.NewResponseController(w).EnableFullDuplex()
	out := u.request(r.Context(), r, route)
	out.Body, out.ContentLength = r.Body, r.ContentLength
	response, err := u.RoundTrip(out)
	if err != nil {
		return unreachable(u, err)
	}
	deliver(w, response, func() {})
	return nil
}

// joined holds the providers behind each relay, which can be joined only once.
var joined sync.Map

func joinRelay(socket string) (*Providers, error) {
	once, _ := joined.LoadOrStore(socket, sync.OnceValues(func() (*Providers, error) { return askRelay(socket) }))
	return once.(func() (*Providers, error))()
}

func askRelay(socket string) (*Providers, error) {
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	response, err := (&http.Client{Transport: transport}).Get("http://" + relayHost + joinPath)
	if err != nil {
		return nil, fmt.Errorf("the gateway cannot reach forge outside the container, whose engine must run on that same machine: %w", err)
	}
	defer response.Body.Close()
	var w welcome
	if err := json.NewDecoder(response.Body).Decode(&w); err != nil || w.Key == "" {
		return nil, fmt.Errorf("forge outside the container did not take the gateway's calls: %s", response.Status)
	}
	p := &Providers{upstreams: map[string]upstream{}}
	for _, v := range vendors {
		provider, setUp := w.Providers[v.name]
		if !setUp {
			continue
		}
		base, err := url.Parse(provider.Address)
		if err != nil {
			return nil, err
		}
		p.upstreams[v.name] = upstream{v, base, w.Key, provider.DigestKey, viaRelay{transport, base.Path, v.mount}}
	}
	return p, nil
}

// viaRelay sends the requests for a provider's base path to its mount at the relay.
type viaRelay struct {
	socket          http.RoundTripper
	basePath, mount string
}

func (v viaRelay) RoundTrip(r *http.Request) (*http.Response, error) {
	path := v.mount + strings.TrimPrefix(r.URL.Path, v.basePath)
	r = r.Clone(r.Context())
	r.URL = &url.URL{Scheme: "http", Host: relayHost, Path: path, RawQuery: r.URL.RawQuery}
	return v.socket.RoundTrip(r)
}
