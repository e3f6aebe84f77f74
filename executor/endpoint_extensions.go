package executor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

// In the trial's browser, an extension could change the proxy and drive tabs unseen. So
// a client's extension gets a second browser, which has no login and cannot reach the
// site. From there it drives the trial's browser through the endpoint, as any client
// does. Only its content scripts run in the trial's pages, as scripts of a client's.

const extensionScheme = "chrome-extension://"

var (
	loadUnpacked   = cdp.Command[map[string]string, jsonv2.Value]{Method: "Extensions.loadUnpacked"}
	describeTarget = cdp.Command[target.CreateTargetResult, jsonv2.Value]{Method: target.GetTargetInfo.Method}
)

// extensionHost is a browser for extensions.
type extensionHost struct {
	*Browser
	// loaded has the protocol's result for each folder.
	loaded map[string]jsonv2.Value
	// targets are those that clients are shown. It changes under the session's lock.
	targets []hostedTarget
}

// hostedTarget is an extension's worker, or a hidden page.
type hostedTarget struct {
	ID  target.ID `json:"targetId"`
	URL string    `json:"url"`
	// info is all of the protocol's TargetInfo.
	info jsonv2.Value
	// creator is the client with which a hidden page goes.
	creator *cdpproxy.ClientID
}

func newHostedTarget(described jsonv2.Value) hostedTarget {
	info := devtools.Decode[map[string]jsonv2.Value](described)["targetInfo"]
	t := devtools.Decode[hostedTarget](info)
	t.info = info
	return t
}

// has needs the caller to hold the session's lock.
func (h *extensionHost) has(id target.ID) bool {
	return slices.ContainsFunc(h.targets, func(t hostedTarget) bool { return t.ID == id })
}

// reviewWithExtensions is [Endpoint.review], but for the commands that concern extensions.
func (e *Endpoint) reviewWithExtensions(c *cdpproxy.Command) (hold func()) {
	host := read(e.s, func() *extensionHost { return e.extensionHosts[c.Socket] })
	params := func() commandParams { return devtools.DecodeEach[commandParams](c.Params) }
	switch {
	case c.Method == loadUnpacked.Method:
		return func() { e.answerLoad(c) }
	case c.Method == "Extensions.getExtensions" && host == nil:
		c.Result = jsonv2.Value(`{"extensions":[]}`)
		return nil
	case strings.HasPrefix(c.Method, "Extensions.") && host == nil:
		c.Err = errors.New("no extension is loaded")
		return nil
	case c.Method == target.CreateTarget.Method && devtools.DecodeEach[target.CreateTargetParams](c.Params).Hidden != nil:
		if host != nil && strings.HasPrefix(params().URL, "about:blank") {
			return func() { c.Result, c.Err = e.createHidden(host, c) }
		}
		// A hidden page would have the login, and no guard.
		c.Params = devtools.With(c.Params, "hidden", false)
	case host == nil:
	case c.Method == reportUnsupported:
		e.takeUnsupported(c)
		return nil
	case strings.HasPrefix(c.Method, "Extensions."),
		strings.HasPrefix(c.Method, "Target.") && read(e.s, func() bool { return host.has(params().Target) }):
		c.Browser = host.conn
		return nil
	case c.Method == target.GetTargets.Method:
		shown := c.Answered
		c.Answered = func(result jsonv2.Value) jsonv2.Value {
			infos := devtools.Decode[map[string][]jsonv2.Value](shown(result))["targetInfos"]
			for _, t := range read(e.s, func() []hostedTarget { return host.targets }) {
				if t.creator == nil || !t.creator.Left() {
					infos = append(infos, t.info)
				}
			}
			return devtools.With(result, "targetInfos", infos)
		}
	case c.Method == target.CreateTarget.Method && strings.HasPrefix(params().URL, extensionScheme):
		c.Params = devtools.With(c.Params, "url", "about:blank")
	}
	return e.review(c)
}

// createHidden opens the hidden page by which an extension knows that its client is there.
func (e *Endpoint) createHidden(host *extensionHost, c *cdpproxy.Command) (jsonv2.Value, error) {
	address := devtools.DecodeEach[commandParams](c.Params).URL
	created, err := devtools.Call(e.ctx, host.root, target.CreateTarget, target.CreateTargetParams{
		URL: address, Hidden: new(true), Background: new(true),
	})
	if err != nil {
		return nil, err
	}
	described, err := devtools.Call(e.ctx, host.root, describeTarget, created)
	if err != nil {
		return nil, err
	}
	page := newHostedTarget(described)
	// The browser reports the address only once the page has loaded.
	page.info, page.creator = devtools.With(page.info, "url", address), &c.Client
	e.s.update(func() { host.targets = append(slices.Clip(host.targets), page) })
	return devtools.Encode(created), nil
}

func (e *Endpoint) answerLoad(c *cdpproxy.Command) {
	err := errors.New("its browser would run outside bubblewrap; use --container-image")
	if confined := read(e.s, func() bool { return e.uploads != "" }); !confined {
		dir := devtools.DecodeEach[struct {
			Path string `json:"path"`
		}](c.Params).Path
		c.Result, err = e.loadExtension(dir, c.Socket)
	}
	if err != nil {
		c.Err = fmt.Errorf("forge cannot load the extension: %w", err)
		e.noteUnsupported(c.Err.Error())
	}
}

// loadExtension returns the protocol's result, once the extension's worker runs.
func (e *Endpoint) loadExtension(dir, socket string) (jsonv2.Value, error) {
	e.loadingExtension.Lock()
	defer e.loadingExtension.Unlock()
	x, err := readExtension(dir)
	if err != nil {
		return nil, err
	}
	host, err := e.extensionHostFor(socket)
	if err != nil {
		// An agent that has acted could otherwise void a trial that is going badly.
		if !read(e.s, func() bool { return e.latest.action.Kind != "" }) && e.ctx.Err() == nil {
			e.hooks.Fail(labError(e.ctx, err))
		}
		return nil, err
	}
	if result := host.loaded[dir]; result != nil {
		return result, nil
	}
	copied, err := os.MkdirTemp(host.dir, "extension")
	if err == nil {
		_, closedHosts := providerHosts(e.hooks.Gateway)
		err = x.write(copied, cmp.Or(socket, e.SocketURL()), closedHosts)
	}
	if err != nil {
		return nil, err
	}
	running := read(e.s, func() int { return len(host.targets) })
	result, err := devtools.Call(e.ctx, host.root, loadUnpacked, map[string]string{"path": copied})
	if err != nil {
		return nil, err
	}
	if err := e.addDocumentScript(e.ctx, documentScript{"extension " + x.Name, x.contentScript()}); err != nil {
		return nil, err
	}
	if _, err := e.s.await(e.ctx, never, func() bool { return len(host.targets) > running }); err != nil {
		return nil, err
	}
	host.loaded[dir] = result
	return result, nil
}

// extensionHostFor returns the browser for the clients of a socket, and starts it if need be.
func (e *Endpoint) extensionHostFor(socket string) (*extensionHost, error) {
	if host := read(e.s, func() *extensionHost { return e.extensionHosts[socket] }); host != nil {
		return host, nil
	}
	path := e.s.browser.path
	if path == "" || slices.Contains(shellNames, filepath.Base(path)) {
		full, err := machine{}.findFull()
		if err != nil {
			return nil, fmt.Errorf("the agent loads an extension, which the headless shell cannot run; %w", err)
		}
		path = full
	}
	openHosts, _ := providerHosts(e.hooks.Gateway)
	flags := extensionFlags(cmp.Or(socket, e.SocketURL()), e.URL(), openHosts)
	browser, err := Launch(e.ctx, Config{Path: path, Flags: flags, forExtensions: true})
	if err != nil {
		return nil, err
	}
	host := &extensionHost{Browser: browser, loaded: map[string]jsonv2.Value{}}
	e.s.update(func() { e.extensionHosts[socket] = host })
	host.conn.Attach("", func(method string, params jsonv2.Value) {
		if method != target.AttachedToTarget.Method {
			return
		}
		worker := newHostedTarget(params)
		e.s.update(func() {
			if strings.HasPrefix(worker.URL, extensionScheme) && !host.has(worker.ID) {
				host.targets = append(slices.Clip(host.targets), worker)
			}
		})
	})
	// A worker that is attached to is never stopped for being idle.
	keepWorkers := holdNew("service_worker")
	keepWorkers.WaitForDebuggerOnStart = false
	_, err = devtools.Call(e.ctx, host.root, target.SetAutoAttach, keepWorkers)
	return host, err
}

// closeExtensionHosts must follow the end of the reviews.
func (e *Endpoint) closeExtensionHosts() {
	for _, host := range e.extensionHosts {
		host.Close()
	}
}
