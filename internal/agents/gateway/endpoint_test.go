package gateway

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/trial"
)

const chat = "/openai/v1/chat/completions"

// priced makes each reply of the stand-in cost 40 × 1000 + 60 × 100 + 10 × 5000 millionths.
var priced = map[string]any{"input_price": 1000, "cached_input_price": 100, "output_price": 5000}

const replyCost = 0.096

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB, g *Gateway) *endpoint {
	calls := new(modelcalls.Log)
	e := must(g.open(t.Context(), calls))
	t.Cleanup(calls.Close)
	t.Cleanup(func() { _ = e.server.Close() })
	return e
}

func startFor(t testing.TB, policy agent.Policy, answer func(llmtest.Call) llmtest.Answer) (*endpoint, *llmtest.Provider) {
	provider := llmtest.StartProvider(t, answer)
	return start(t, must(New(policy, provider.Getenv, 0))), provider
}

func (e *endpoint) post(path string, body io.Reader) *http.Response {
	r := must(http.NewRequest(http.MethodPost, "http://"+e.address+path, body))
	if !strings.Contains(path, "key=") {
		r.Header.Set("Authorization", "Bearer "+e.standIn)
	}
	return must(http.DefaultClient.Do(r))
}

func (e *endpoint) ask(path, body string) (status int, reply string, err error) {
	response := e.post(path, strings.NewReader(body))
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func text(b trial.Body) string { return string(must(io.ReadAll(b.Open()))) }

// formats holds a request in each API, whole and streamed.
var formats = [][2]string{
	{chat, `{"model": "m"}`},
	{chat, `{"model": "m", "stream": true, "stream_options": {"include_usage": true}}`},
	{"/openai/v1/responses", `{"model": "m"}`},
	{"/openai/v1/responses", `{"model": "m", "stream": true}`},
	{"/anthropic/v1/messages?beta=true", `{"model": "m"}`},
	{"/anthropic/messages", `{"model": "m", "stream": true}`},
	{"/gemini/v1beta/models/m:generateContent?key=STAND_IN", `{}`},
	{"/gemini/v1beta/models/m:streamGenerateContent?alt=sse", `{}`},
	{"/gemini/v1beta/models/m:streamGenerateContent", `{}`},
}

func TestEachFormatIsPassedOnAsItComesAndMeasured(t *testing.T) {
	for _, format := range formats {
		firstByteCame := make(chan struct{})
		e, provider := startFor(t, agent.Policy{Options: priced}, func(llmtest.Call) llmtest.Answer {
			return llmtest.Answer{Text: "héllo", Pause: func() { <-firstByteCame }}
		})
		response := e.post(strings.Replace(format[0], "STAND_IN", e.standIn, 1), strings.NewReader(format[1]))
		in := bufio.NewReader(response.Body)
		must(in.Peek(1))
		close(firstByteCame)
		reply := string(must(io.ReadAll(in)))

		got := provider.Calls()[0]
		again := must(http.NewRequest(http.MethodPost, provider.URL+got.Request.RequestURI, bytes.NewReader(got.Body)))
		again.Header = got.Request.Header.Clone()
		again.Header.Del("Accept-Encoding")
		direct := string(must(io.ReadAll(must(http.DefaultClient.Do(again)).Body)))
		direct = strings.NewReplacer("cmpl-2", "cmpl-1", "resp_2", "resp_1", "msg_2", "msg_1").Replace(direct)
		if string(got.Body) != format[1] || reply != direct || strings.Contains(fmt.Sprint(got.Request.URL, got.Request.Header), e.standIn) {
			t.Errorf("%v: the provider got %v %s and sent\n%s\nbut the agent got\n%s", format, got.Request.URL, got.Body, direct, reply)
		}
		call, u := e.log.Calls()[0], e.meter.usage()
		if call.Outcome != trial.CallAnswered || call.Model != "m" || call.Credential != llmtest.Key || text(call.Request) != format[1] || text(call.Reply) != reply {
			t.Errorf("%v is recorded as %+v", format, call)
		}
		cost := *u.Cost
		u.Cost = nil
		if u != (agent.Usage{Requests: 1, InputTokens: 100, CachedInputTokens: 60, OutputTokens: 10}) || math.Abs(cost-replyCost) > 1e-9 {
			t.Errorf("%v used %+v for $%v", format, u, cost)
		}
	}
}

func TestAReplyThatBreaksIsTheProvidersFailure(t *testing.T) {
	for _, format := range formats {
		for _, answer := range []llmtest.Answer{{Cut: true}, {Overloaded: true}, {Status: 529}, {Raw: "<html>"}} {
			if answer.Overloaded && !strings.Contains(format[0]+format[1], "stream") {
				continue
			}
			e, _ := startFor(t, agent.Policy{}, func(llmtest.Call) llmtest.Answer { return answer })
			_, _, err := e.ask(strings.Replace(format[0], "STAND_IN", e.standIn, 1), format[1])
			e.close()
			if call := e.log.Calls()[0]; call.Outcome != trial.CallFailed || (err != nil) != answer.Cut {
				t.Errorf("%v, %+v: the agent got %v, and the call is %+v", format, answer, err, call)
			}
		}
	}
}

func TestAStreamWithoutUsageIsEstimatedAndHasNoCostWithoutPrices(t *testing.T) {
	e, _ := startFor(t, agent.Policy{}, func(llmtest.Call) llmtest.Answer { return llmtest.Answer{Text: strings.Repeat("word", 50)} })
	_, _, _ = e.ask(chat, fmt.Sprintf(`{"stream":true,"text":%q,"image":%q}`, strings.Repeat("abc ", 1000), strings.Repeat("A", 1e6)))
	// 4,015 bytes of text at four a token, rounded up, and 1,000 for the image.
	if u := e.meter.usage(); u != (agent.Usage{Requests: 1, EstimatedRequests: 1, InputTokens: 2004, OutputTokens: 50}) {
		t.Errorf("the usage is %+v", u)
	}
}

func TestOnlyAKnownRouteWithTheTrialsKeyIsForwarded(t *testing.T) {
	e, provider := startFor(t, agent.Policy{}, nil)
	other, elsewhere := start(t, e.Gateway), llmtest.StartProvider(t, nil)
	host := strings.TrimPrefix(elsewhere.URL, "http://")
	for _, c := range []struct {
		line, key string
		want      int
	}{
		{"POST " + chat, "", 401},
		{"POST " + chat, other.standIn, 401},
		{"POST " + chat, llmtest.Key, 401},
		{"POST " + elsewhere.URL + chat, e.standIn, 403},
		{"CONNECT " + host, e.standIn, 403},
		{"POST //" + host + chat, e.standIn, 404},
		{"POST /openai/v1/../../x/chat/completions", e.standIn, 404},
		{"GET /openai/v1/models/..", e.standIn, 404},
		{"GET /openai/v1/models/a%2F..%2F..%2Ffiles", e.standIn, 404},
		{"POST /openai/v1/images/generations", e.standIn, 404},
		{"POST /anthropic/v1/messages/batches", e.standIn, 404},
		{"DELETE /openai/v1/models/m", e.standIn, 404},
		{"GET /openai/v1/models", e.standIn, 200},
		{"POST /anthropic/v1/messages/count_tokens", e.standIn, 200},
		{"POST /openai/v1/embeddings", e.standIn, 200},
	} {
		conn := must(net.Dial("tcp", e.address))
		must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: %s\r\nX-Api-Key: %s\r\nOpenAI-Project: x\r\nContent-Length: 2\r\n\r\n{}", c.line, host, c.key))
		response := must(http.ReadResponse(bufio.NewReader(conn), nil))
		if body := string(must(io.ReadAll(response.Body))); response.StatusCode != c.want || strings.Contains(body, "forge's gateway") != (c.want != 200) {
			t.Errorf("%s got %d %s", c.line, response.StatusCode, body)
		}
		_ = conn.Close()
	}
	calls := provider.Calls()
	if len(calls) != 3 || calls[0].Request.Host == host || calls[0].Request.Header.Get("OpenAI-Project") != "" || len(elsewhere.Calls()) > 0 {
		t.Errorf("the provider got %v, and the other server %v", calls, elsewhere.Calls())
	}
	if u := e.meter.usage(); u.Requests != 1 || u.InputTokens != 100 {
		t.Errorf("only the embedding costs anything, but the usage is %+v", u)
	}
	if status, _, _ := e.ask("/openai/v1/responses", `{"background": true}`); status != 400 {
		t.Errorf("a response in the background got %d", status)
	}
}

func TestARedirectIsNeitherFollowedNorPassedOn(t *testing.T) {
	elsewhere := llmtest.StartProvider(t, nil)
	e, _ := startFor(t, agent.Policy{}, func(llmtest.Call) llmtest.Answer {
		return llmtest.Answer{Status: 307, Header: map[string]string{"Location": elsewhere.URL + "/at" + chat}}
	})
	if status, reply, _ := e.ask(chat, "{}"); status != 502 || !strings.Contains(reply, "OPENAI_BASE_URL") || len(elsewhere.Calls()) > 0 {
		t.Errorf("got %d %s", status, reply)
	}
}

func TestTheRealKeyIsTakenOutOfReplies(t *testing.T) {
	for _, status := range []int{200, 400, 401, 500} {
		e, _ := startFor(t, agent.Policy{}, func(llmtest.Call) llmtest.Answer {
			said := "you sent " + llmtest.Key
			if status == 401 {
				said += ", or test****52d0"
			}
			if status != 200 {
				said += ", which ends in " + llmtest.Key[4:]
			}
			return llmtest.Answer{Status: status, Text: said, Header: map[string]string{"X-Echo": llmtest.Key}}
		})
		response := e.post(chat, strings.NewReader("{}"))
		reply := string(must(io.ReadAll(response.Body)))
		call := e.log.Calls()[0]
		if seen := fmt.Sprint(reply, response.Header, call.Problem, text(call.Reply)); strings.Contains(seen, "52d0") || !strings.Contains(reply, "you sent [key]") {
			t.Errorf("%d: %s", status, seen)
		}
	}
	split := io.NopCloser(iotest.OneByteReader(strings.NewReader("te" + llmtest.Key + " test-")))
	if err := iotest.TestReader(&keyFilter{ReadCloser: split, key: []byte(llmtest.Key)}, []byte("te[key] test-")); err != nil {
		t.Error(err)
	}
}

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	e, provider := startFor(t, agent.Policy{}, nil)
	large := make([]byte, MaxRequest+1)
	for _, body := range []io.Reader{bytes.NewReader(large), io.MultiReader(bytes.NewReader(large))} { // with and without a length
		response := e.post(chat, body)
		if reply := string(must(io.ReadAll(response.Body))); response.StatusCode != 413 || !strings.Contains(reply, "limit of 32 MB") {
			t.Errorf("got %d %s", response.StatusCode, reply)
		}
	}
	if len(provider.Calls()) > 0 {
		t.Error("it reached the provider")
	}
}

func TestLimitsHoldAgainstParallelCalls(t *testing.T) {
	for name, c := range map[string]struct {
		budget  agent.Budget
		maxCost float64
	}{
		"requests": {budget: agent.Budget{Requests: 3}},
		"tokens":   {budget: agent.Budget{Tokens: 250}},
		"cost":     {budget: agent.Budget{Cost: 2.5 * replyCost}},
		"max-cost": {maxCost: 2.5 * replyCost},
	} {
		provider := llmtest.StartProvider(t, nil)
		e := start(t, must(New(agent.Policy{Budget: c.budget, Options: priced}, provider.Getenv, c.maxCost)))
		statuses := make([]int, 20)
		var all sync.WaitGroup
		for i := range statuses {
			all.Go(func() { statuses[i], _, _ = e.ask(chat, "{}") })
		}
		all.Wait()
		slices.Sort(statuses)
		if len(provider.Calls()) != 3 || statuses[2] != 200 || statuses[3] != 402 || (e.blame.Limit != nil) != (c.maxCost > 0) {
			t.Errorf("%s: %d calls reached the provider, the agent got %v, and the blame is %+v", name, len(provider.Calls()), statuses, e.blame)
		}
	}
}

func TestALimitOnCostNeedsThePriceOfEachModel(t *testing.T) {
	policy := agent.Policy{Budget: agent.Budget{Cost: 1}}
	if _, err := New(policy, llmtest.StartProvider(t, nil).Getenv, 0); err == nil || !strings.Contains(err.Error(), "input_price") {
		t.Errorf("without prices: %v", err)
	}
	policy.Options = map[string]any{"model_prices": map[string]any{"m": priced}}
	e, provider := startFor(t, policy, nil)
	first, _, _ := e.ask(chat, `{"messages": [{"model": "x\\"}], "model": "m"}`)
	second, reply, _ := e.ask(chat, `{"model": "other"}`)
	if first != 200 || second != 402 || !strings.Contains(reply, "model_prices") || len(provider.Calls()) != 1 || e.blame.Limit == nil {
		t.Errorf("got %d, then %d %s", first, second, reply)
	}
}

func TestTheRelayServesOnlyTheFirstToJoin(t *testing.T) {
	provider := llmtest.StartProvider(t, nil)
	socket := t.TempDir() + "/s"
	defer must(must(FindProviders(provider.Getenv)).Relay(socket))()
	inside := map[string]string{RelayVariable: socket}
	e := start(t, must(New(agent.Policy{}, func(name string) string { return inside[name] }, 0)))
	for _, format := range formats {
		if status, reply, err := e.ask(strings.Replace(format[0], "STAND_IN", e.standIn, 1), format[1]); status != 200 || err != nil {
			t.Errorf("%v got %d %s, %v", format, status, reply, err)
		}
	}
	if u := e.meter.usage(); u.Tokens() != 110*len(formats) || strings.Contains(fmt.Sprint(e.upstreams), llmtest.Key) {
		t.Errorf("the usage is %+v, through %v", u, e.upstreams)
	}
	if _, err := askRelay(socket); err == nil {
		t.Error("a second one has joined")
	}
}

func TestCallsThroughAnyRelayAreRecordedAlike(t *testing.T) {
	provider := llmtest.StartProvider(t, nil)
	var made []trial.ModelCall
	for range 2 {
		inside := map[string]string{RelayVariable: t.TempDir() + "/s"}
		t.Cleanup(must(must(FindProviders(provider.Getenv)).Relay(inside[RelayVariable])))
		e := start(t, must(New(agent.Policy{}, func(name string) string { return inside[name] }, 0)))
		if status, reply, err := e.ask(chat, "{}"); status != 200 || err != nil {
			t.Fatalf("got %d %s, %v", status, reply, err)
		}
		made = append(made, e.log.Calls()...)
	}
	for _, call := range made {
		if call.Origin != provider.URL || call.Credential != made[0].Credential || call.Credential == llmtest.Key {
			t.Errorf("a call to %s is recorded with the key %s", call.Origin, call.Credential)
		}
	}
}
