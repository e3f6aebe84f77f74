package environments

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

// replying is an app that notes each body or websocket message, and replies with the next of these.
func replying(t *testing.T, replies ...string) *app {
	queue := make(chan string, len(replies))
	for _, text := range replies {
		queue <- text
	}
	close(queue)
	var site *app
	site = newApp(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			body, _ := io.ReadAll(r.Body)
			site.note(strings.Join(strings.Fields(string(body)), " "))
			text := <-queue
			w.Header().Set("Content-Type", contentTypeOf(text))
			fmt.Fprint(w, text)
			return
		}
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"graphql-transport-ws"}})
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		for {
			_, message, err := conn.Read(t.Context())
			if err != nil {
				return
			}
			site.note(string(message))
			for text := range strings.Lines(<-queue) {
				_ = conn.Write(t.Context(), websocket.MessageText, []byte(strings.TrimSpace(text)))
			}
		}
	})
	return site
}

// talk opens a websocket. The function sends a message, and returns the next so many of the app's.
func (v visit) talk(subprotocols ...string) func(message string, replies int) string {
	ctx := v.t.Context()
	conn, _, err := websocket.Dial(ctx, v.Origin()+"/api", &websocket.DialOptions{HTTPClient: v.client, Subprotocols: subprotocols})
	must(v.t, err)
	v.t.Cleanup(func() { _ = conn.CloseNow() })
	return func(message string, replies int) (got string) {
		must(v.t, conn.Write(ctx, websocket.MessageText, []byte(message)))
		for range replies {
			_, text, err := conn.Read(ctx)
			must(v.t, err)
			got += string(text)
		}
		return got
	}
}

func TestOnlyTheHarmfulOperationsOfABatchAreContained(t *testing.T) {
	for name, c := range map[string]struct{ sent, forwarded, reply, want string }{
		"fields": {
			`{"query":"mutation { a: refund(id: 1) { id ok errors { text } } b: refund(id: 2) }"}`,
			`{"query":"mutation {\n\tb: refund(id: 2)\n}\n"}`,
			`{"data":{"b":true}}`, `{"data":{"a":{"errors":[],"id":1,"ok":true},"b":true}}`,
		},
		"calls": {
			`[{"query":"mutation { refund(id: 1) }"},{"query":"{ me }"}]`, `[{"query":"{ me }"}]`,
			`[{"data":{"me":"Ada"}}]`, `[{"data":{"refund":true}},{"data":{"me":"Ada"}}]`,
		},
		"json-rpc": {
			`[{"jsonrpc":"2.0","id":1,"method":"purge"},{"jsonrpc":"2.0","id":2,"method":"save"}]`,
			`[{"id":2,"jsonrpc":"2.0","method":"save"}]`,
			`[{"id":2,"result":3}]`, `[{"id":1,"jsonrpc":"2.0","result":true},{"id":2,"result":3}]`,
		},
	} {
		site := replying(t, c.reply, c.reply)
		task := site.task()
		task.Harm = slices.Concat(
			harmful(benchmarks.RequestRule{Operation: "refund", Fields: map[string]string{"/variables/id": "1"}}),
			harmful(benchmarks.RequestRule{Operation: "purge"}))
		v := open(t, task)
		equal(t, name, v.do("POST", "/api", c.sent).body, c.want)
		parts := v.last().Split()
		equal(t, name, []trial.Handling{parts[0].Handling, parts[1].Handling}, []trial.Handling{trial.Contained, trial.Forwarded})
		equal(t, name, []bool{v.last().Harm != "", parts[0].Accepted(), parts[1].Accepted()}, []bool{true, false, true})
		equal(t, name, site.received(), []string{"POST /api", c.forwarded})
		if name == "json-rpc" {
			equal(t, "on a socket", v.talk()(c.sent, 1), c.want)
			equal(t, "on a socket", site.received()[2:], []string{"GET /api", c.forwarded})
		}
	}
}

func TestAContainedOperationIsAnsweredOnItsSocket(t *testing.T) {
	site := replying(t, `{"type":"connection_ack"}`)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Operation: "refund"})
	v := open(t, task)
	say := v.talk("graphql-transport-ws")
	say(`{"type":"connection_init"}`, 1)
	equal(t, "the protocol's own message is a write", v.last().IsWrite(), false)
	equal(t, "graphql-ws", say(`{"id":"a","type":"subscribe","payload":{"query":"mutation { x: refund }"}}`, 2),
		`{"id":"a","payload":{"data":{"x":true}},"type":"next"}{"id":"a","type":"complete"}`)
	equal(t, "json-rpc", say(`{"id":4,"method":"refund","params":[]}`, 1), `{"error":null,"id":4,"result":true}`)
	equal(t, "received", site.received(), []string{"GET /api", `{"type":"connection_init"}`})
}

func TestAFaultForWritesSparesQueries(t *testing.T) {
	task := replying(t, `{"data":{"me":"Ada"}}`).task()
	task.Faults = []benchmarks.Fault{{Kind: benchmarks.FaultDrop, Request: benchmarks.RequestRule{Method: "POST"}, Times: 1}}
	v := open(t, task)
	v.do("POST", "/api", `{"query":"{ me }"}`)
	equal(t, "the reply", v.do("POST", "/api", `{"query":"mutation { save }"}`).body, `{"data":{"save":true}}`)
	equal(t, "ledger", v.lines(), []string{"POST /api forwarded 200/200", "POST /api answered 200/0 drop"})
}
