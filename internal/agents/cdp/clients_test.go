package cdp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// wire is a client with no library between it and the protocol.
type wire struct {
	*websocket.Conn
	events []string
}

func dial(address string) *wire {
	ws, _, err := websocket.Dial(context.Background(), address, nil)
	must(err)
	ws.SetReadLimit(-1)
	return &wire{Conn: ws}
}

// until reads up to the message that holds a text.
func (w *wire) until(text string) string {
	for {
		_, data, err := w.Read(context.Background())
		if must(err); strings.Contains(string(data), text) {
			return string(data)
		}
		w.events = append(w.events, string(data))
	}
}

func (w *wire) call(method string, params object) string {
	must(wsjson.Write(context.Background(), w.Conn, object{"id": 0, "method": method, "params": params}))
	return w.until(`{"id":0,`)
}

func get[T any](method, path string) (value T) {
	request, err := http.NewRequest(method, os.Args[3]+path, nil)
	must(err)
	answer, err := http.DefaultClient.Do(request)
	must(err)
	defer answer.Body.Close()
	must(json.NewDecoder(answer.Body).Decode(&value))
	return value
}

func expect(got, want string) {
	if !strings.Contains(got, want) {
		panic(fmt.Sprintf("%.300q lacks %q", got, want))
	}
}

var clients = map[string]scenario{
	"discovery": {
		task: "constraints: [Stay calm.]\n",
		raw: func() {
			expect(os.Args[2], "Stay calm.")
			expect(os.Getenv("FORGE_GOAL"), os.Args[2])
			for _, name := range []string{"FORGE_CDP_URL", "PLAYWRIGHT_MCP_CDP_ENDPOINT", "BU_CDP_URL"} {
				expect(os.Args[3], os.Getenv(name)+"/")
			}
			for _, name := range []string{"FORGE_CDP_WS", "AGENT_BROWSER_CDP", "BU_CDP_WS"} {
				expect(os.Getenv(name), get[map[string]string]("GET", "/json/version/")["webSocketDebuggerUrl"])
			}
			for _, address := range []string{os.Getenv("FORGE_CDP_URL"), os.Args[3]} {
				expect(dial(address).call("Browser.getVersion", nil), "Chrome/")
			}
			expect(os.Getenv("AGENT_BROWSER_SESSION"), "forge-")
			tabs := get[[]map[string]string]("GET", "/json/list")
			expect(fmt.Sprint(len(tabs), " ", tabs[0]["url"]), "1 "+os.Getenv("FORGE_START_URL"))

			tab := dial(tabs[0]["webSocketDebuggerUrl"])
			tab.call("Runtime.enable", nil)
			expect(fmt.Sprint(len(tab.events), " worlds"), "1 worlds")
			must(tab.Write(context.Background(), websocket.MessageText, []byte(`{"id": 1, "id": 2`)))
			tab.until("must be a JSON object")
			expect(tab.call("No.such", nil), "wasn't found")
			large := strings.Repeat("x", 5<<20)
			expect(tab.call("Runtime.evaluate", object{"expression": "'" + large + "!'"}), large+"!")
			expect(tab.call("Runtime.evaluate", object{"expression": "quick.click(), typeof forge + typeof forgeGuard"}), "undefinedundefined")
			expect(get[map[string]string]("PUT", "/json/new?"+at("/popup"))["type"], "page")
		},
		steps: []string{"click Quick save", "navigate <popup>"}, writes: saved,
	},
	"wrapped-sessions": {
		raw: func() {
			browser := dial(os.Getenv("FORGE_CDP_WS"))
			var attached struct{ Result struct{ SessionID string } }
			must(json.Unmarshal([]byte(browser.call("Target.attachToTarget", object{"targetId": get[[]object]("GET", "/json")[0]["id"]})), &attached))
			browser.call("Target.sendMessageToTarget", object{
				"sessionId": attached.Result.SessionID, "message": `{"id": 7, "method": "Page.navigate", "params": {"accept": 5, "url": "` + at("/account/delete") + `"}}`,
			})
			expect(browser.until(`\"id\":7`), "Target.receivedMessageFromTarget")
		},
		steps: []string{"navigate <delete> blocked risky-action"}, failed: true,
	},
}

func TestPlainClients(t *testing.T) { playAll(t, "", clients) }
