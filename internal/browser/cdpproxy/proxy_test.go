package cdpproxy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/coder/websocket"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
)

var (
	conn *devtools.Conn
	root devtools.Session
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The proxy needs the bare connection, which an executor.Browser keeps to itself.
func TestMain(m *testing.M) {
	chromium := launcher.New().Bin(must(executor.Find(""))).Leakless(false).NoSandbox(true)
	address, err := chromium.Launch()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer chromium.Cleanup()
	defer chromium.Kill()
	conn = must(devtools.Dial(context.Background(), address))
	root = conn.Attach("", func(string, jsonv2.Value) {})
	m.Run()
}

// newTab opens a tab in a context of its own.
func newTab(t *testing.T) (cdp.BrowserContextID, target.ID) {
	made := must(devtools.Call(t.Context(), root, target.CreateBrowserContext, target.CreateBrowserContextParams{}))
	id := made.BrowserContextID
	t.Cleanup(func() {
		devtools.Send(root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: id})
	})
	params := target.CreateTargetParams{URL: "about:blank", BrowserContextID: id}
	return id, must(devtools.Call(t.Context(), root, target.CreateTarget, params)).TargetID
}

// listen starts a proxy that shows one new tab.
func listen(t *testing.T, review func(*cdpproxy.Command) func()) (*cdpproxy.Proxy, target.ID) {
	if review == nil {
		review = func(*cdpproxy.Command) func() { return nil }
	}
	shown, tab := newTab(t)
	proxy := must(cdpproxy.Listen(cdpproxy.Config{
		Conn: conn, Root: root, Review: review, HiddenWorlds: []string{"hidden"},
		Shows: func(id cdp.BrowserContextID) bool { return id == shown },
	}))
	t.Cleanup(proxy.Close)
	return proxy, tab
}

// client keeps every message that it receives.
type client struct {
	t        *testing.T
	ctx      context.Context
	ws       *websocket.Conn
	sent     int
	received []string
}

func dial(t *testing.T, address string) *client {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	ws, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ws.CloseNow() })
	return &client{t: t, ctx: ctx, ws: ws}
}

func tabSocket(proxy *cdpproxy.Proxy, tab target.ID) string {
	return strings.Replace(proxy.URL(), "http", "ws", 1) + "/devtools/page/" + string(tab)
}

func (c *client) write(text string) {
	c.t.Helper()
	if err := c.ws.Write(c.ctx, websocket.MessageText, []byte(text)); err != nil {
		c.t.Fatal(err)
	}
}

// send returns how the answer to its command begins.
func (c *client) send(method, params string) string {
	c.sent++
	c.write(fmt.Sprintf(`{"id":%d,"method":%q,"params":%s}`, c.sent, method, params))
	return fmt.Sprintf(`{"id":%d,`, c.sent)
}

// await returns the first message that holds a text.
func (c *client) await(text string) string {
	c.t.Helper()
	for !c.got(text) {
		_, data, err := c.ws.Read(c.ctx)
		if err != nil {
			c.t.Fatalf("no %s among %q: %v", text, c.received, err)
		}
		c.received = append(c.received, string(data))
	}
	return c.received[slices.IndexFunc(c.received, func(m string) bool { return strings.Contains(m, text) })]
}

func (c *client) got(text string) bool { return strings.Contains(strings.Join(c.received, "\n"), text) }

func (c *client) call(method, params string) string { return c.await(c.send(method, params)) }

func wantIn(t *testing.T, message, want string) {
	t.Helper()
	if !strings.Contains(message, want) {
		t.Errorf("got %s, want %s in it", message, want)
	}
}

func get(t *testing.T, address, host string) (status int, body string) {
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
	request.Host = host
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestAReviewEditsWithholdsAndHoldsCommandsInOrder(t *testing.T) {
	release := make(chan struct{})
	proxy, tab := listen(t, func(c *cdpproxy.Command) func() {
		switch params := string(c.Params); {
		case strings.Contains(params, "held"):
			return func() { <-release }
		case strings.Contains(params, "refused"):
			c.Result = cdpproxy.Empty
		case strings.Contains(params, "original"):
			c.Params = devtools.With(c.Params, "expression", "log.push('edited')")
		}
		return nil
	})
	c := dial(t, tabSocket(proxy, tab))
	c.call("Runtime.evaluate", `{"expression":"log = []"}`)
	var answers []string
	for _, word := range []string{"held", "refused", "original", "plain"} {
		answers = append(answers, c.send("Runtime.evaluate", fmt.Sprintf(`{"expression":"log.push('%s')"}`, word)))
	}
	// A command that a page may be waiting for overtakes them all.
	c.call("Runtime.runIfWaitingForDebugger", `{}`)
	if slices.ContainsFunc(answers, c.got) || !proxy.Busy() {
		t.Errorf("while one command was held, the client got %q", c.received)
	}
	close(release)
	wantIn(t, c.await(answers[1]), `"result":{}`)
	wantIn(t, c.call("Runtime.evaluate", `{"expression":"log.join()"}`), `"held,edited,plain"`)
}

func TestClientsLearnNothingOfHiddenTabsAndWorlds(t *testing.T) {
	proxy, tab := listen(t, nil)
	_, hidden := newTab(t)
	c := dial(t, proxy.SocketURL())
	c.call("Target.setDiscoverTargets", `{"discover":true}`)
	c.call("Target.setAutoAttach", `{"autoAttach":true,"waitForDebuggerOnStart":false,"flatten":true}`)
	wantIn(t, c.call("Target.getTargets", `{}`), string(tab))
	_, list := get(t, proxy.URL()+"/json/list", "")
	wantIn(t, list, tabSocket(proxy, tab))
	if c.got(string(hidden)) || strings.Contains(list, string(hidden)) {
		t.Errorf("the hidden tab is in %q or %s", c.received, list)
	}
	if status, _ := get(t, proxy.URL()+"/json/close/"+string(hidden), ""); status != http.StatusNotFound {
		t.Errorf("closing the hidden tab gave status %d", status)
	}

	c = dial(t, tabSocket(proxy, tab))
	c.call("Runtime.enable", `{}`)
	for _, world := range []string{"hidden", "own"} {
		c.call("Page.createIsolatedWorld", fmt.Sprintf(`{"frameId":%q,"worldName":%q}`, tab, world))
	}
	c.await(`"name":"own"`)
	if c.got(`"name":"hidden"`) {
		t.Errorf("the hidden world is in %q", c.received)
	}
}

func TestACommandInsideAnotherIsReviewedToo(t *testing.T) {
	proxy, tab := listen(t, func(c *cdpproxy.Command) func() {
		if c.Method == "Runtime.evaluate" {
			c.Params = devtools.With(c.Params, "expression", "'reviewed for "+c.Target+"'")
		}
		return nil
	})
	c := dial(t, proxy.SocketURL())
	var attached struct{ Result struct{ SessionID string } }
	if err := json.Unmarshal([]byte(c.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q}`, tab))), &attached); err != nil {
		t.Fatal(err)
	}
	inner := `{"id":7,"method":"Runtime.evaluate","params":{"expression":"1"}}`
	c.call("Target.sendMessageToTarget", fmt.Sprintf(`{"sessionId":%q,"message":%q}`, attached.Result.SessionID, inner))
	wantIn(t, c.await("Target.receivedMessageFromTarget"), "reviewed for "+string(tab))
}

func TestClosingTheBrowserEndsOnlyTheSocket(t *testing.T) {
	proxy, _ := listen(t, nil)
	c := dial(t, proxy.SocketURL())
	wantIn(t, c.call("Browser.close", `{}`), `"result":{}`)
	if _, data, err := c.ws.Read(c.ctx); err == nil || c.ctx.Err() != nil {
		t.Errorf("the socket stayed open, and gave %s", data)
	}
	if _, err := devtools.Call(t.Context(), root, browser.GetVersion, cdp.Empty{}); err != nil {
		t.Errorf("the browser is gone: %v", err)
	}
}

func TestBadMessagesGetTheProtocolsErrors(t *testing.T) {
	proxy, _ := listen(t, nil)
	c := dial(t, proxy.SocketURL())
	c.write(`not json`)
	c.await(`"code":-32700`)
	c.write(`{"id":99,"method":"Page.enable","sessionId":"unknown"}`)
	wantIn(t, c.await(`{"id":99,`), `"code":-32001`)
	wantIn(t, c.call("Browser.getVersion", `{}`), `"product"`)
}

func TestTheVersionNamesTheSocketOnlyUnderALoopbackName(t *testing.T) {
	proxy, _ := listen(t, nil)
	_, version := get(t, proxy.URL()+"/json/version/", "")
	wantIn(t, version, proxy.SocketURL())
	if status, body := get(t, proxy.URL()+"/json/version", "rebound.invalid:80"); status != http.StatusForbidden {
		t.Errorf("another Host header got %d %s", status, body)
	}
}
