package cdpproxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"github.com/forge/forge/internal/browser/devtools"
)

// LaunchOptions are what matters of the command line that a client gave its browser.
type LaunchOptions struct {
	// Profile is the user data folder. A launch with that of a closed one gets its cookies and storage.
	Profile string
	// NoWindow asks for no first tab.
	NoWindow bool
	// Address is what the first tab shows.
	Address string
	// Port, if not nil, is the debugging port. It must admit only the agent, and is closed with the launch.
	Port net.Listener
}

// Launch is what a client takes for a browser that it has started: a part of the real
// one, in which it sees only its own contexts and tabs.
type Launch struct {
	proxy *Proxy
	// context passes for the default one. It is empty for the launch that has the real default.
	context cdp.BrowserContextID
	profile string
	done    chan struct{}
}

// Launch prepares a launch, which lasts until it is closed, by a client too, or until the proxy is.
func (p *Proxy) Launch(options LaunchOptions) (*Launch, error) {
	if !p.enter() {
		return nil, errors.New("the trial is over")
	}
	own := &Proxy{shared: p.shared, config: p.config, id: rand.Text(), launched: true}
	own.life, own.end = context.WithCancel(p.life)
	l := &Launch{proxy: own, profile: options.Profile, done: make(chan struct{})}
	own.config.Shows = func(id cdp.BrowserContextID) bool { return p.config.Shows(id) && l.owns(id) }
	own.config.Review = func(c *Command) func() { return l.review(c, p.config.Review) }
	own.server = &http.Server{
		Handler: own.routes(), ConnState: p.activity.connection,
		BaseContext: func(net.Listener) context.Context { return own.life },
	}

	err := l.prepare(p, options)
	if options.Port != nil {
		own.host = options.Port.Addr().String()
		go func() { _ = own.server.Serve(options.Port) }()
	}
	context.AfterFunc(own.life, func() {
		defer p.working.Done()
		defer close(l.done)
		if options.Port != nil {
			_ = options.Port.Close() // Serve may not have begun
		}
		own.Close()
	})
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// SocketURL is the address of the launch's websocket, if it has a port.
func (l *Launch) SocketURL() string { return l.proxy.SocketURL() }

// Done is closed once the launch has ended, and its port is free.
func (l *Launch) Done() <-chan struct{} { return l.done }

// Close disconnects the launch's clients. Its tabs stay for the checks, until the next launch.
func (l *Launch) Close() { l.proxy.end() }

// ServePipe serves the client of --remote-debugging-pipe, whose messages each end in a
// zero byte. When that client leaves the launch ends, as a browser does. The caller
// must then close both ends.
func (l *Launch) ServePipe(from io.Reader, to io.Writer) {
	p := l.proxy
	defer p.end()
	c, leave, err := p.newClient(p.life)
	if err != nil {
		return
	}
	defer leave()
	p.noteAttached()
	go func() {
		defer p.end()
		messages := bufio.NewScanner(from)
		messages.Buffer(nil, devtools.MaxMessage)
		messages.Split(untilZero)
		for messages.Scan() && p.enter() {
			c.receive(bytes.Clone(messages.Bytes()), "")
			p.working.Done()
		}
	}()
	c.write(p.life, func(data []byte) error {
		_, err := to.Write(append(data, 0))
		return err
	})
}

func untilZero(data []byte, _ bool) (advance int, token []byte, err error) {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return end + 1, data[:end], nil
	}
	return 0, nil, nil
}

// Product names the browser, as in "Chrome/156.0.8078.159".
func (p *Proxy) Product() (string, error) {
	about, err := run[browser.GetVersionResult](p.life, p, browser.GetVersion.Method, nil)
	return about.Product, err
}
