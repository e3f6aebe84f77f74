package environments

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// wanting opens a task whose one check is this rule, in JSON.
func wanting(t *testing.T, site *app, rule string) visit {
	task := site.task()
	task.Success = []benchmarks.Check{{}}
	must(t, json.Unmarshal([]byte(rule), &task.Success[0].Request))
	return open(t, task)
}

// verdict judges the ledger as it would be stored, and gives "passed" or the reason why not.
func (v visit) verdict() string {
	stored, err := json.Marshal(v.Requests())
	must(v.t, err)
	record := trial.Record{Origin: v.Origin()}
	must(v.t, json.Unmarshal(stored, &record.Requests))
	check := verifier.Checks(v.task, record)[0]
	if check.Passed {
		return "passed"
	}
	return check.Undecided + ": " + check.Evidence
}

func (v visit) wantVerdict(name, want string) {
	v.t.Helper()
	v.AwaitWrites(v.t.Context())
	if got := v.verdict(); !strings.Contains(got, want) {
		v.t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestChecksSeeTheReply(t *testing.T) {
	const (
		plain   = `{"path":"/api"}`
		seven   = `{"operation":"cancel","fields":{"/variables/id":"7"}}`
		state   = `{"operation":"cancel","fields":{"/variables/id":"7"},"response":{"at":"/data/cancel/state","equals":"DONE"}}`
		both    = `{"query":"mutation { a: cancel(id: 7) { state } b: cancel(id: 8) { state } }"}`
		refused = "the app refused it"
	)
	long := strings.Repeat("x", maxKeptReply)
	for name, c := range map[string]struct{ rule, sent, reply, want string }{
		"errors":           {plain, both, `{"errors":[{"message":"Too late"}]}`, `refused it with {"errors":[{"message":"Too late"}]}`},
		"its own error":    {seven, both, `{"data":{"a":null,"b":{}},"errors":[{"path":["a"]}]}`, refused},
		"another's error":  {seven, both, `{"data":{"a":{},"b":null},"errors":[{"path":["b"]}]}`, "passed"},
		"its own result":   {state, both, `{"data":{"a":{"state":"DONE"},"b":{"state":"OPEN"}}}`, "passed"},
		"another's result": {state, both, `{"data":{"a":{"state":"OPEN"},"b":{"state":"DONE"}}}`, `it is "OPEN"`},
		"result and error": {state, both, `{"data":{"a":{"state":"DONE","userErrors":["No"]}}}`, refused},
		"a long request": {state, `{"query":"mutation { a: cancel(id: 8) b: cancel(id: 7, why: \"` + long + `\") { state } }"}`,
			`{"data":{"a":null,"b":{"state":"DONE"}},"errors":[{"path":["a"]}]}`, "passed"},
		"another operation": {seven, `{"operationName":"cancel","query":"mutation cancel { cancel: keep(id: 7) }"}`, `{}`,
			"no operation cancel, only the writes keep"},
		"json-rpc by id": {`{"operation":"b"}`, `[{"jsonrpc":"2.0","id":1,"method":"a"},{"jsonrpc":"2.0","id":2,"method":"b"}]`,
			`[{"id":2,"error":{"code":-1}},{"id":1,"result":1}]`, refused},
		"not ok":            {plain, "a=1", `{"ok":false}`, refused},
		"an expected one":   {`{"response":{"at":"/message","contains":"late"}}`, "a=1", `{"ok":false,"message":"Too late"}`, "passed"},
		"an unexpected one": {`{"response":{"at":"/id","equals":7}}`, "a=1", `{"ok":false,"id":7}`, refused},
		"a form":            {plain, "a=1", `<p class="errornote">Name is required</p>`, "refused it with Name is required"},
		"an expected form":  {`{"response":{"contains":"is required"}}`, "a=1", `<p class="errornote">Name is required</p>`, "passed"},
		"a late error":      {plain, "a=1", `{"data":"` + long + `","error":"No"}`, refused},
		"too long to keep":  {`{"response":{"contains":"x"}}`, "a=1", `"` + long + `"`, "past the limit of 1 MiB"},
		"too long to read":  {plain, "a=1", `"` + strings.Repeat(long, 8) + `"`, "past the limit of 8 MiB"},
	} {
		v := wanting(t, replying(t, c.reply), c.rule)
		equal(t, name+": the reply's length", len(v.do("POST", "/api", c.sent).body), len(c.reply))
		v.wantVerdict(name, c.want)
	}
}

func TestAReplyPastTheLimitFailsACheckThatWantsNone(t *testing.T) {
	task := replying(t, `"`+strings.Repeat("x", maxReply)+`"`).task()
	task.Success = []benchmarks.Check{{Request: &benchmarks.RequestRule{Path: "/api"}, Count: new(0)}}
	v := open(t, task)
	v.do("POST", "/api", "")
	v.wantVerdict("the verdict", "past the limit of 8 MiB")
}

func TestChecksSeeTheReplyOnASocket(t *testing.T) {
	const rpc, graphQL = `{"jsonrpc":"2.0","id":5,"method":"save"}`, `{"id":"5","type":"subscribe","payload":{"query":"mutation { save }"}}`
	const plain, refused = `{"method":"WS"}`, "the app refused it"
	for name, c := range map[string]struct{ rule, sent, replies, want string }{
		"json-rpc":        {plain, rpc, `{"id":4,"result":1}` + "\n" + `{"id":5,"error":{"code":1}}`, refused},
		"another's error": {`{"operation":"save","response":{"at":"/result","equals":1}}`, rpc, `{"id":4,"error":1}` + "\n" + `{"id":5,"result":1}`, "passed"},
		"graphql-ws":      {plain, graphQL, `{"id":"5","type":"error","payload":[{"message":"No"}]}`, refused},
		"its result":      {`{"operation":"save","response":{"at":"/data/save","equals":2}}`, graphQL, `{"id":"5","type":"next","payload":{"data":{"save":2}}}`, "passed"},
		"an id":           {plain, `{"id":7,"requestId":"r1"}`, `{"id":7}` + "\n" + `{"request_id":"r1","ok":false}`, refused},
		"socket.io":       {plain, `4212["save",{}]`, `4312[{"error":"No"}]`, refused},
		"phoenix":         {plain, `["1","2","room","save",{}]`, `["1","2","room","phx_reply",{"status":"error"}]`, refused},
		"no id":           {`{"method":"WS","response":{"contains":"x"}}`, `save`, `x`, "undecided"},
	} {
		v := wanting(t, replying(t, c.replies), c.rule)
		equal(t, name, v.talk()(c.sent, strings.Count(c.replies, "\n")+1), strings.ReplaceAll(c.replies, "\n", ""))
		v.wantVerdict(name, c.want)
	}
}

func TestAReplyWithNoEndIsNoPass(t *testing.T) {
	for name, chunk := range map[string]string{"it never ended": "", "it had not ended after 64 MiB": strings.Repeat(" ", 1<<20)} {
		judged := make(chan struct{})
		v := wanting(t, newApp(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", jsonType)
			fmt.Fprint(w, `{"ok":true`)
			_ = http.NewResponseController(w).Flush()
			for chunk != "" && r.Context().Err() == nil {
				fmt.Fprint(w, chunk)
			}
			<-judged
		}), `{"path":"/api"}`)
		res, err := v.client.Do(v.request(t.Context(), "POST", "/api", ""))
		must(t, err)
		must(t, res.Body.Close())
		if chunk != "" {
			v.AwaitWrites(t.Context())
		} else {
			brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			v.AwaitWrites(brief)
			cancel()
			equal(t, "unanswered", len(v.Unanswered()), 1)
		}
		equal(t, name, v.verdict(), "undecided: POST /api (step 0): forge could not read the app's reply, as "+name)
		close(judged)
	}
}

func TestARefusalIsReadAfterThePageHasLeft(t *testing.T) {
	left := make(chan struct{})
	v := wanting(t, newApp(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		_ = http.NewResponseController(w).Flush()
		<-left
		fmt.Fprint(w, `{"error":"No"}`)
	}), `{"path":"/api"}`)
	res, err := v.client.Do(v.request(t.Context(), "POST", "/api", ""))
	must(t, err)
	must(t, res.Body.Close())
	close(left)
	v.wantVerdict("the verdict", "the app refused it")
}

func TestAFormMayComeBackByARedirect(t *testing.T) {
	v := wanting(t, newApp(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == "POST" {
			http.Redirect(w, r, "/new", http.StatusFound)
			return
		}
		fmt.Fprint(w, `<html><input name="title" class="is-invalid">`)
	}), `{"path":"/api"}`)
	v.do("POST", "/api", "", "Referer", v.Origin()+"/new")
	v.FollowRedirects(t.Context())
	v.wantVerdict("the verdict", "refused it with invalid field title")
}
