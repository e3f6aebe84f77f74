package cdpproxy_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"

	"github.com/forge/forge/internal/browser/cdpproxy"
)

// idsOfAPage loads a page with a frame, after its tab has numbered some other nodes. It
// returns the ids that a client gets, and checks that they lead where they should.
func idsOfAPage(t *testing.T, otherNodes int) string {
	shown, tab := newTab(t)
	config := cdpproxy.Config{
		Conn: conn, Root: root, Review: func(*cdpproxy.Command) func() { return nil },
		Shows: func(id cdp.BrowserContextID) bool { return id == shown },
	}
	plain := must(cdpproxy.Listen(config))
	t.Cleanup(plain.Close)
	other := dial(t, tabSocket(plain, tab))
	evaluate := func(c *client, script string) string {
		return c.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%q,"returnByValue":true,"awaitPromise":true}`, script))
	}
	evaluate(other, fmt.Sprintf(`document.body.innerHTML = '<p>'.repeat(%d)`, otherNodes))
	other.call("DOM.getDocument", `{"depth":-1}`)
	evaluate(other, `document.body.innerHTML = '<button>Pay</button><iframe srcdoc="Framed"></iframe>';
		new Promise(loaded => document.querySelector('iframe').onload = loaded).then(() => 1)`)

	config.StableIDs = true
	proxy := must(cdpproxy.Listen(config))
	t.Cleanup(proxy.Close)
	_, list := get(t, proxy.URL()+"/json/list", strings.TrimPrefix(proxy.URL(), "http://"))
	var tabs []struct{ ID, WebSocketDebuggerURL string }
	if err := json.Unmarshal([]byte(list), &tabs); err != nil || len(tabs) != 1 || tabs[0].ID == string(tab) {
		t.Fatalf("the tabs are %s: %v", list, err)
	}
	c := dial(t, tabs[0].WebSocketDebuggerURL)
	snapshot := c.call("DOMSnapshot.captureSnapshot", `{"computedStyles":[]}`)
	tree, document := c.call("Page.getFrameTree", `{}`), c.call("DOM.getDocument", `{"depth":-1}`)
	frames := regexp.MustCompile(`"id":"(\w+)"`).FindAllStringSubmatch(tree, -1)
	if len(frames) != 2 || frames[0][1] != tabs[0].ID {
		t.Fatalf("tab %s has the frames %s", tabs[0].ID, tree)
	}
	wantIn(t, snapshot, frames[1][1])
	wantIn(t, c.call("Accessibility.getFullAXTree", `{"frameId": "`+frames[1][1]+`"}`), "Framed")
	button := regexp.MustCompile(`"backendNodeId":(\d+),"nodeType":1,"nodeName":"BUTTON"`).FindStringSubmatch(document)[1]
	wantIn(t, c.call("DOM.getOuterHTML", `{"backendNodeId": `+button+`}`), "Pay")
	wantIn(t, c.call("DOM.getOuterHTML", `{"backendNodeId": 999}`), `"error"`)
	// A page's own data is no id, whatever it is called.
	wantIn(t, evaluate(c, `({backendNodeId: 777, targetId: '`+string(tab)+`'})`), `{"backendNodeId":777,"targetId":"`+string(tab))
	return fmt.Sprint(frames, button, regexp.MustCompile(`"backendNodeId":\[.*?\]`).FindAllString(snapshot, -1))
}

func TestEqualPagesGetEqualIDs(t *testing.T) {
	if first, second := idsOfAPage(t, 1), idsOfAPage(t, 30); first != second {
		t.Errorf("the ids were\n%s, and then\n%s", first, second)
	}
}

func TestAHeldAnswerNumbersItsNodesFirst(t *testing.T) {
	shown, tab := newTab(t)
	release := make(chan struct{})
	proxy := must(cdpproxy.Listen(cdpproxy.Config{
		Conn: conn, Root: root, StableIDs: true, Shows: func(id cdp.BrowserContextID) bool { return id == shown },
		Review: func(c *cdpproxy.Command) func() {
			if c.Method == "DOMSnapshot.captureSnapshot" {
				c.BeforeAnswer = func(jsonv2.Value) { <-release }
			}
			return nil
		},
	}))
	t.Cleanup(proxy.Close)
	c := dial(t, tabSocket(proxy, tab))
	// Only a snapshot has the white space between elements.
	c.call("Runtime.evaluate", `{"expression":"document.body.innerHTML = ' <p></p> <p></p>'"}`)
	snapshot := c.send("DOMSnapshot.captureSnapshot", `{"computedStyles":[]}`)
	c.call("DOM.getDocument", `{"depth":-1}`)
	close(release)
	wantIn(t, c.await(snapshot), `"backendNodeId":[1,2,3,4,5,6,7,8]`)
}
