package operation

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

func post(body string) trial.Request { return trial.Request{Method: "POST", Body: body} }

// graphQL is a call with that text, and with any further keys.
func graphQL(text, rest string) string {
	return strings.TrimSuffix(fmt.Sprintf(`{"query":%q,%s`, text, rest), ",") + "}"
}

func upload(operations, files string, names ...string) trial.Request {
	part := func(name, content string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + content + "\r\n"
	}
	body := part("operations", operations) + part("map", files)
	for _, name := range names {
		body += part(name, "file "+name)
	}
	return trial.Request{Method: "POST", ContentType: "multipart/form-data; boundary=b", Body: body + "--b--\r\n"}
}

func parse(t *testing.T, r trial.Request, known *Persisted) (*Batch, string) {
	t.Helper()
	b, err := Parse(r, known)
	if err != nil {
		t.Fatal(err)
	}
	if b == nil {
		return nil, ""
	}
	var lines []string
	for _, o := range b.Operations {
		input := strings.TrimSuffix(strings.TrimPrefix(o.Input, `{"variables":`), "}")
		lines = append(lines, map[bool]string{true: "read ", false: "write "}[o.Read]+strings.Join(o.Names(), "|")+" "+input)
	}
	return b, strings.Join(lines, "; ")
}

func TestOperationsAreWhatIsExecuted(t *testing.T) {
	const cancel, want = `mutation { cancel(id: 7) }`, `write cancel {"id":7}`
	two := `query A { orders } mutation B { cancel(id: 7) }`
	for name, c := range map[string]struct {
		request trial.Request
		want    string
	}{
		"alias and name":  {post(graphQL(`mutation Keep { keep: cancel(id: 7) { id } }`, `"operationName":"Keep"`)), want},
		"fragments":       {post(graphQL(`mutation { ... on Mutation { ...F ...F } } fragment F on Mutation { cancel(id: 7) ...F }`, "")), want},
		"comment, string": {post(graphQL("# mutation { cancel }\n{ find(q: \"mutation { cancel }\") }", "")), `read find {"q":"mutation { cancel }"}`},
		"skipped": {post(graphQL(`mutation($no: Boolean = false) { a @skip(if: true) ... @include(if: $no) { b } cancel(id: 7) @skip(if: $no) }`, "")),
			want},
		"selected":        {post(graphQL(two, `"operationName":"A"`)), `read orders {}`},
		"none selected":   {post(graphQL(two, "")), `read orders {}; ` + want},
		"unused variable": {post(graphQL(`mutation($id: ID) { cancel(id: 7) }`, `"variables":{"id":1,"x":2}`)), want},
		"other name":      {post(graphQL(`mutation($n: ID) { cancel(id: $n) }`, `"variables":{"n":7,"id":1}`)), `write cancel {"id":7,"n":7}`},
		"name in other use": {post(graphQL(`mutation($id: ID) { cancel(input: {id: 7, note: $id}) }`, `"variables":{"id":1}`)),
			`write cancel {"input":{"id":7,"note":1}}`},
		"default, unset": {post(graphQL(`mutation($id: ID = 7, $why: String) { cancel(id: $id, why: $why) }`, "")), want},
		"namespace":      {post(graphQL(`mutation { pages { delete(id: 7) { ok } } }`, "")), `write pages|pages.delete {"id":7}`},
		"batch":          {post("[" + graphQL(`{ a b }`, "") + "," + graphQL(cancel, "") + "]"), `read a {}; read b {}; ` + want},
		"document":       {trial.Request{Method: "POST", ContentType: "application/graphql", Body: cancel}, want},
		"form":           {post("query=" + url.QueryEscape(`mutation($id: ID) { cancel(id: $id) }`) + `&variables={"id":7}`), want},
		"address":        {trial.Request{Method: "GET", Query: "query=" + url.QueryEscape(cancel)}, want},
		"upload":         {upload(graphQL(cancel, ""), "{}"), want},
		"socket":         {trial.Request{Method: "WS", Body: `{"id":"1","type":"subscribe","payload":` + graphQL(cancel, "") + `}`}, want},
		"persisted": {post(`{"operationName":"CancelMutation","variables":{"id":7},"extensions":{"persistedQuery":{"sha256Hash":"ab"}}}`),
			`write CancelMutation|ab|cancel {"id":7}`},
		"persisted read": {post(`{"operationName":"GetCart","id":"ab"}`), `read GetCart|ab|getCart {}`},
		"false hash":     {post(graphQL(cancel, `"operationName":"Pay","extensions":{"persistedQuery":{"sha256Hash":"ab"}}`)), want},
		"json-rpc": {post(`[{"jsonrpc":"2.0","id":1,"method":"host.get"},{"method":"list.delete","params":[7],"id":2}]`),
			`read host.get {"method":"host.get"; write list.delete {"method":"list.delete","params":[7]`},
		"address and body": {trial.Request{Method: "POST", Query: "query={a}", Body: graphQL(cancel, "")}, want + "; read a {}"},
		"a form's address": {trial.Request{Method: "POST", Query: "query={a}", Body: "title=A"}, ""},
		"a search":         {post(`{"query":"mutation rates"}`), ""},
		"a saved query":    {post(graphQL(`{ orders }`, `"title":"Orders"`)), ""},
		"a payment":        {post(`{"id":"7","method":"card"}`), ""},
	} {
		if _, got := parse(t, c.request, &Persisted{}); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestARegisteredQueryIsKnownByItsHash(t *testing.T) {
	const text = `query Cart { items }`
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	byHash := `"extensions":{"persistedQuery":{"sha256Hash":"` + hash + `"}}`
	var known Persisted
	parse(t, post(graphQL(text, byHash)), &known)
	if _, got := parse(t, post("{"+byHash+"}"), &known); got != "read items|"+hash+" {}" {
		t.Error(got)
	}
}

func TestNamesOfReads(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "host.get core.playback.get_state aria2.tellActive eth_getBalance tools/list GetOrders core.playlists.as_list",
		false: "list.delete clear_list markRead getOrCreate core.tracklist.shuffle web.update_ui delete_getAll settle",
	} {
		for name := range strings.FieldsSeq(names) {
			if NamesRead(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestTooManyOperationsAreAnError(t *testing.T) {
	var fields strings.Builder
	for i := range maxOperations + 1 {
		fmt.Fprintf(&fields, "a%d: pay ", i)
	}
	for _, text := range []string{"mutation {" + fields.String() + "}", strings.Repeat("{a", maxTokens)} {
		if _, err := Parse(post(graphQL(text, "")), &Persisted{}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}

func TestEachFieldGetsItsOwnReplyWithoutAliases(t *testing.T) {
	b, _ := parse(t, post(graphQL(`mutation { a: cancel(id: 1) { state: note s: state } b: cancel(id: 2) { state } }`, "")), &Persisted{})
	reply, _ := match.ParseJSON(`{"data":{"a":{"state":"x","s":"DONE"},"b":null},"errors":[{"path":["b"]}]}`)
	const want = `[{"data":{"cancel":{"note":"x","state":"DONE"}}},{"data":{"cancel":null},"errors":[{"path":["b"]}]}]`
	if got := match.Text(b.Replies(reply)); got != want {
		t.Error(got)
	}
}

func TestTheRestOfARequestKeepsNoTraceOfWhatIsLeftOut(t *testing.T) {
	const text = `mutation M($gone: ID, $id: ID) { wipe(id: $gone) { ...W } ...F }
		fragment F on Mutation { save(id: $id) { ...S } } fragment W on Wiped { id } fragment S on Saved { id }`
	const variables = `{"gone":1,"id":7}`
	call := graphQL(text, `"variables":`+variables)
	inFields := url.Values{"query": {text}, "variables": {variables}}.Encode()
	for _, r := range []trial.Request{
		post(call), post("[" + call + "]"), post(inFields), {Method: "GET", Query: inFields},
		{Method: "POST", ContentType: "application/graphql", Body: text, Query: "variables=" + variables},
		{Method: "WS", Body: `{"id":"1","type":"start","payload":` + call + `}`},
		upload(call, `{"0":["variables.gone"],"1":["variables.id"]}`, "0", "1"),
		upload("["+graphQL("mutation { wipe }", "")+","+graphQL("mutation($id: ID) { save(id: $id) }", `"variables":{"id":7}`)+"]",
			`{"1":["1.variables.id"]}`, "1"),
	} {
		b, _ := parse(t, r, &Persisted{})
		rest, ok := b.Without([]bool{true, false})
		sent := strings.ToLower(rest.Query + rest.Body)
		_, got := parse(t, rest, &Persisted{})
		hasTrace := strings.Contains(sent, "wipe") || strings.Contains(sent, "gone") ||
			strings.Contains(sent, "file 0") || strings.Contains(sent, "1.variables")
		if !ok || got != `write save {"id":7}` || hasTrace || b.encoding == inMultipart && !strings.Contains(sent, "file 1") {
			t.Errorf("%+v became %+v, which is %s", r, rest, got)
		}
	}
}
