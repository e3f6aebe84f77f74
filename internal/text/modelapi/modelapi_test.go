package modelapi

import (
	"math"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

func TestAnErrorIsBlamedOnTheRequestTheAccountOrTheProvider(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   trial.CallOutcome
	}{
		{400, `{"error":{"message":"Invalid value: 'insufficient_quota'. Your credit balance is too low"}}`, trial.CallRejected},
		{404, `{"error":{"code":"model_not_found"}}`, trial.CallRejected},
		{500, `{"error":{"message":"the request exceeds the available context size"}}`, trial.CallRejected},
		{200, `data: {"type":"response.failed","response":{"error":{"code":"invalid_prompt"}}}`, trial.CallRejected},
		{400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, trial.CallDenied},
		{429, `{"error":{"type":"insufficient_quota"}}`, trial.CallDenied},
		{403, `{"error":{"code":403,"message":"Flagged","metadata":{"flagged_input":"x"}}}`, trial.CallRejected},
		{429, `{"error":{"code":429,"details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}}`, trial.CallDenied},
		{404, `404 page not found`, trial.CallFailed},
		{502, `<html>`, trial.CallFailed},
		{200, `{"error":"upstream broke"}`, trial.CallFailed},
		{200, `data: {"type":"error","code":"server_error","message":"Sorry"}`, trial.CallFailed},
		{200, "data: {\"candidates\":[]}\r\n\r\n{\n  \"error\": {\n    \"code\": 503\n  }\n}\n", trial.CallFailed},
		{200, `data: {"type":"message_delta"}`, trial.CallFailed},
		{200, `[{"candidates":[{}]}`, trial.CallFailed},
		{200, ``, trial.CallFailed},
		{200, `data: {"promptFeedback":{"blockReason":"SAFETY"}}`, trial.CallAnswered},
		{200, `{"choices":[{"message":{"content":"\"error\": 1"}}],"error":null}`, trial.CallAnswered},
	} {
		if got := ReadReply(trial.Responses, Request{}, c.status, strings.NewReader(c.body)); got.Outcome != c.want {
			t.Errorf("%d %s: got %+v, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestCacheReadsAndWritesHaveTheirOwnPrices(t *testing.T) {
	const body = `{"usage":{"input_tokens":10,"cache_read_input_tokens":200,"cache_creation_input_tokens":3000,"output_tokens":4,
		"server_tool_use":{"web_search_requests":2}}}`
	u := ReadReply(trial.Messages, Request{}, 200, strings.NewReader(body)).Usage
	want := agent.Usage{Requests: 1, InputTokens: 3210, CachedInputTokens: 200, CacheWriteTokens: 3000, OutputTokens: 4, PaidToolRequests: 1}
	if u != want {
		t.Fatalf("got %+v", u)
	}
	for millionths, p := range map[float64]Prices{
		10*3 + 200*0.3 + 3000*3.75 + 4*15: {new(3.0), new(15.0), new(0.3), new(3.75)},
		3210*3 + 4*15:                     {InputPrice: new(3.0), OutputPrice: new(15.0)},
	} {
		if got := *p.Cost(u) * 1e6; math.Abs(got-millionths) > 1e-6 {
			t.Errorf("got %v millionths of a dollar, want %v", got, millionths)
		}
	}
	if cost := (Prices{}).Cost(u); cost != nil {
		t.Errorf("without prices it costs %v", *cost)
	}
}

func TestOnlyTheTopLevelNamesTheModel(t *testing.T) {
	for _, body := range []string{
		`{"model":"a\/b","tools":[{"model":"x","background":true}],"stream":true}`,
		`{"text":"\",\"model\":\"x\\","background":false, "model" : "a/b","other":"model"}`,
		`{"text":"` + strings.Repeat(`\\`, 20000) + `\"","model":"a/b"}`,
	} {
		if got, err := ReadRequest(strings.NewReader(body)); err != nil || got.Model != "a/b" || got.Background {
			t.Errorf("%.80s: got %+v", body, got)
		}
	}
}
