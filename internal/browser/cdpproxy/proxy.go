// Package cdpproxy lets outside DevTools clients use a browser over forge's own
// connection to it. Each socket gets a session of its own, so clients see
// neither each other nor forge, and the browser needs no open port.
package cdpproxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/sandbox/peer"
)

// Command is a client's command on its way to the browser.
type Command struct {
	// Target is the tab, frame or worker that it is for, and empty for the browser.
	Target target.ID
	Client ClientID
	Method string
	Params jsonv2.Value
	// Result, once set, is the answer, and the browser never gets the command.
	Result jsonv2.Value
	// Err is like Result, for an answer that is an error.
	Err error
	// Browser, once set, is another browser, whose own session gets the command.
	Browser *devtools.Conn
	// Socket is the address of the client's websocket, and empty if it has only a pipe.
	Socket string
	// Answered may replace the browser's result, which is nil after an error. It
	// runs on the connection's reader.
	Answered func(result jsonv2.Value) jsonv2.Value
	// BeforeAnswer is given the browser's result, which the client gets once it returns. It may wait.
	BeforeAnswer func(result jsonv2.Value)

	toClient func(result jsonv2.Value) jsonv2.Value
}

// ClientID is the same for all the commands of one connection.
type ClientID struct{ client *client }

// Config says what clients get.
type Config struct {
	Conn *devtools.Conn
	// Root is the browser's own session on Conn.
	Root devtools.Session
	// Review may edit a command, and must not wait. If it returns a function, the
	// command and those after it in its session are held while that runs.
	Review func(*Command) (hold func())
	// Shows says whether clients may know of a context's targets.
	Shows func(cdp.BrowserContextID) bool
	// HiddenWorlds name the isolated worlds that clients are not told of.
	HiddenWorlds []string
	// StableIDs gives clients the same ids of targets, frames and nodes in equal trials.
	// Review still sees the browser's own.
	StableIDs bool
	// Ask, if set, serves [Proxy.AskURL].
	Ask http.HandlerFunc
}

// Proxy serves clients on a loopback port.
type Proxy struct {
	*shared
	config   Config
	host, id string
	server   *http.Server
	// These paths are random, and empty in the proxy of a [Launch].
	servicePath, askPath string
	// launched says that this is the proxy of a [Launch], which ends when a client closes the browser.
	launched bool

	life context.Context
	end  context.CancelFunc
	// working counts the sockets and the held commands. mu orders Add and Wait.
	mu      sync.Mutex
	working sync.WaitGroup
}

// shared is what a proxy has in common with those of its launches.
type shared struct {
	attached chan struct{}
	first    sync.Once
	// discovered says that a client has asked for the websocket's address.
	discovered atomic.Bool
	activity   activity
	ids        *stableIDs
	aliases    aliases
	launches   launches
	relay      atomic.Pointer[http.Handler]
}

// Listen starts a proxy.
func Listen(config Config) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the CDP proxy: %w", err)
	}
	p := &Proxy{config: config, host: listener.Addr().String(), id: rand.Text()}
	p.servicePath, p.askPath = "/"+rand.Text(), "/ask/"+rand.Text()
	p.shared = &shared{attached: make(chan struct{})}
	p.activity.open, p.activity.serving = map[*client]int{}, map[net.Conn]bool{}
	if config.StableIDs {
		p.ids = newStableIDs()
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.server = &http.Server{
		Handler: p.withRequests(p.routes()), BaseContext: func(net.Listener) context.Context { return p.life },
	}
	peer.Restrict(p.server, p.hasSecret, "Give any other client FORGE_CDP_WS.")
	p.server.ConnState = p.activity.connection
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

// URL is the http address, under which /json/version names the socket.
func (p *Proxy) URL() string { return "http://" + p.host }

// SocketURL is the address of the browser's websocket.
func (p *Proxy) SocketURL() string { return "ws://" + p.host + "/devtools/browser/" + p.id }

// Attached is closed once a client has opened a socket.
func (p *Proxy) Attached() <-chan struct{} { return p.attached }

func (p *Proxy) noteAttached() { p.first.Do(func() { close(p.attached) }) }

// Discovered says whether a client has asked the http address for that of the websocket.
func (p *Proxy) Discovered() bool { return p.discovered.Load() }

// Close disconnects the clients, and waits for the reviews under way.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	_ = p.server.Close()
	p.working.Wait()
}

// enter counts a request as work, unless the proxy has closed.
func (p *Proxy) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return false
	}
	p.working.Add(1)
	return true
}

// targetInfo is the part of the protocol's TargetInfo that matters here.
type targetInfo struct {
	ID      target.ID            `json:"targetId"`
	Type    string               `json:"type"`
	Title   string               `json:"title"`
	URL     string               `json:"url"`
	Context cdp.BrowserContextID `json:"browserContextId"`
}

func (p *Proxy) shows(info targetInfo) bool {
	shown := info.Context == "" || p.config.Shows(info.Context)
	if shown {
		p.ids.showTarget(info.ID, info.Type) // only here is its kind known
	}
	return shown
}

// review adds the proxy's own edits to those of the configuration.
func (p *Proxy) review(command *Command) (hold func()) {
	p.aliases.fromClient(command)
	if p.host != "" {
		command.Socket = p.SocketURL()
	}
	if command.Method == target.GetTargets.Method {
		command.Answered = func(result jsonv2.Value) jsonv2.Value {
			shown := []jsonv2.Value{}
			for _, info := range devtools.Decode[map[string][]jsonv2.Value](result)["targetInfos"] {
				if p.shows(devtools.Decode[targetInfo](info)) {
					shown = append(shown, info)
				}
			}
			return devtools.With(result, "targetInfos", shown)
		}
	}
	return p.config.Review(command)
}
