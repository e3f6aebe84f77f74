package llm

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

func codeOf(err error) string {
	if lab, ok := errors.AsType[*trial.LabError](err); ok {
		return lab.Code
	}
	return ""
}

func environment(variables map[string]string) func(string) string {
	return func(name string) string { return variables[name] }
}

func TestProviderErrorsGetStableCodes(t *testing.T) {
	const retried = 5 // the first attempt and four retries
	for name, c := range map[string]struct {
		reply    llmtest.Reply
		want     string
		requests int
	}{
		"rate limit":    {llmtest.Reply{Status: 429, Code: "rate_limit_exceeded", Message: "Slow down, " + llmtest.Key}, CodeRateLimited, retried},
		"long wait":     {llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "3600"}}, CodeRateLimited, 1},
		"quota":         {llmtest.Reply{Status: 429, Code: "insufficient_quota"}, CodeQuota, 1},
		"overloaded":    {llmtest.Reply{Status: 529, Message: "Overloaded"}, CodeUnavailable, retried},
		"gateway page":  {llmtest.Reply{Status: 502, Raw: "<h1>Bad Gateway</h1>Authorization: Bearer " + llmtest.Key}, CodeUnavailable, retried},
		"bad key":       {llmtest.Reply{Status: 401, Message: "Incorrect API key provided: " + llmtest.Key[:12] + "***"}, CodeAuth, 1},
		"no model":      {llmtest.Reply{Status: 404, Code: "model_not_found"}, CodeNotFound, 1},
		"redirect":      {llmtest.Reply{Status: 307, Header: map[string]string{"Location": "/v1/chat/completions"}}, CodeNotFound, 1},
		"long prompt":   {llmtest.Reply{Status: 400, Code: "context_length_exceeded"}, CodeContextLength, 1},
		"llama context": {llmtest.Reply{Status: 400, Raw: `{"error":{"code":400,"message":"too many tokens","type":"exceed_context_size_error"}}`}, CodeContextLength, 1},
		"bad request":   {llmtest.Reply{Status: 400, Message: "Images are not supported."}, CodeBadRequest, 1},
		"web page":      {llmtest.Reply{Raw: "<html>Welcome</html>"}, CodeBadResponse, retried},
		"no choices":    {llmtest.Reply{Raw: `{"choices":[]}`}, CodeBadResponse, retried},
	} {
		server, session := scripted(t, nil, c.reply)
		_, err := Decide[edit](t.Context(), session, editing)
		if codeOf(err) != c.want || len(server.Requests()) != c.requests {
			t.Fatalf("%s: %v after %d requests; want %s after %d", name, err, len(server.Requests()), c.want, c.requests)
		}
		if said := err.Error() + strings.Join(session.Notes(), "\n"); strings.Contains(said, llmtest.Key[:12]) {
			t.Errorf("%s: the key shows in %s", name, said)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	_, session := scripted(t, nil, llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "0.2"}}, done)
	began := time.Now()
	if _, err := Decide[edit](t.Context(), session, editing); err != nil {
		t.Fatal(err)
	}
	if waited := time.Since(began); waited < 200*time.Millisecond {
		t.Errorf("waited only %v", waited)
	}
	if n := session.Usage().Requests; n != 1 {
		t.Errorf("the model is charged with %d requests; the rate limit is not its doing", n)
	}
	session.started = time.Now().Add(-2 * session.lost)
	if lab := session.Outage(); lab == nil || lab.Code != CodeRateLimited {
		t.Errorf("half the time went to waiting, and the outage is %v", lab)
	}
	session.started = time.Now().Add(-5 * session.lost)
	if lab := session.Outage(); lab != nil {
		t.Errorf("a fifth of the time went to waiting, and the outage is %v", lab)
	}
}

func TestRetryAfterForms(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for header, want := range map[[2]string]time.Duration{
		{"Retry-After", "7"}:                             7 * time.Second,
		{"Retry-After-Ms", "250"}:                        250 * time.Millisecond,
		{"Retry-After", "Fri, 02 Jan 2026 03:04:35 GMT"}: 30 * time.Second,
		{"Retry-After", "Fri, 02 Jan 2026 03:00:00 GMT"}: 0,
		{"Retry-After", "1e99"}:                          24 * time.Hour,
		{"Retry-After", "soon"}:                          0,
	} {
		if got := modelapi.RetryAfter(http.Header{header[0]: {header[1]}}, now); got != want {
			t.Errorf("%v: got %v, want %v", header, got, want)
		}
	}
}

func TestBrokenEndpointIsALabErrorAndCancellingIsNot(t *testing.T) {
	ask := func(ctx context.Context, timeout float64, handler http.HandlerFunc) error {
		server := httptest.NewServer(handler)
		defer server.Close()
		client := newClient(t, "openai/small", environment(map[string]string{"OPENAI_BASE_URL": server.URL}),
			func(c *Config) { c.Settings.TimeoutSeconds, c.Settings.Retries = timeout, 1 })
		_, err := Decide[edit](ctx, client.Session(agent.Budget{}), editing)
		return err
	}
	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the server notices a client leave only after the body
		<-r.Context().Done()
	}
	if err := ask(t.Context(), 0.05, hang); codeOf(err) != CodeTimeout {
		t.Errorf("hanging: %v", err)
	}
	if err := ask(t.Context(), 60, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }); codeOf(err) != CodeUnavailable {
		t.Errorf("hanging up: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := ask(ctx, 60, func(w http.ResponseWriter, r *http.Request) { cancel(); hang(w, r) }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

// priced makes each scripted reply cost 100×$1000/1e6 + 10×$5000/1e6 = $0.15.
func priced(c *Config) { c.Settings.InputPrice, c.Settings.OutputPrice = new(1000.0), new(5000.0) }

func spend(t *testing.T, session *Session) (decisions int, err error) {
	t.Helper()
	for ; decisions < 10; decisions++ {
		if _, err = Decide[edit](t.Context(), session, editing); err != nil {
			break
		}
	}
	return decisions, err
}

func TestBudgetEndsTheTrialAsTheAgentsFailure(t *testing.T) {
	client := newClient(t, "openai/small", llmtest.Start(t, llmtest.Sequence(done)).Getenv, priced)
	for budget, want := range map[agent.Budget]int{{Requests: 2}: 2, {Tokens: 330}: 3, {Cost: 0.5}: 4} {
		if got, err := spend(t, client.Session(budget)); got != want || failureOf(err) != agent.OutOfBudget {
			t.Errorf("%+v: %d decisions and then %v; want %d", budget, got, err, want)
		}
	}
}

func TestSpendingLimitSpansSessions(t *testing.T) {
	client := newClient(t, "openai/small", llmtest.Start(t, llmtest.Sequence(done)).Getenv, func(c *Config) { priced(c); c.MaxCost = 0.25 })
	for _, want := range []int{2, 0} {
		session := client.Session(agent.Budget{})
		if got, err := spend(t, session); got != want || codeOf(err) != CodeSpendingLimit {
			t.Errorf("%d decisions and then %v; want %d", got, err, want)
		}
		if cost := *session.Usage().Cost; cost != 0.15*float64(want) {
			t.Errorf("%d decisions cost $%v", want, cost)
		}
	}
}

func TestBudgetHoldsWithoutReportedUsage(t *testing.T) {
	server := llmtest.Start(t, llmtest.Sequence(llmtest.Reply{Raw: `{"choices":[{"message":{"content":"{\"action\":\"done\"}"}}]}`}))
	session := newClient(t, "openai/small", server.Getenv, nil).Session(agent.Budget{Tokens: 20})
	if got, err := spend(t, session); got != 1 || failureOf(err) != agent.OutOfBudget {
		t.Errorf("%d decisions and then %v", got, err)
	}
}

func TestMistakesAreReportedBeforeAnyRequest(t *testing.T) {
	key := map[string]string{"OPENAI_API_KEY": "secret-value"}
	for want, c := range map[string]struct {
		model string
		env   map[string]string
		tune  func(*Config)
	}{
		"set the variable OPENAI_API_KEY":    {model: "openai/m"},
		"set the variable GEMINI_API_KEY":    {model: "gemini/m", env: key},
		"names no model":                     {model: "openai/", env: key},
		"OPENAI_BASE_URL must be":            {model: "openai/m", env: map[string]string{"OPENAI_BASE_URL": "secret-value"}},
		"variable LOCAL_URL":                 {"openai/m", key, func(c *Config) { c.Settings.BaseURLEnv = "LOCAL_URL" }},
		"needs the model's prices":           {"openai/m", key, func(c *Config) { c.MaxCost = 1 }},
		"set both":                           {"openai/m", key, func(c *Config) { c.Settings.InputPrice = new(1.0) }},
		"use auto, json_schema":              {"openai/m", key, func(c *Config) { c.Settings.Format = "xml" }},
		"use auto, json_schema, text":        {"anthropic/m", key, func(c *Config) { c.Settings.Format = "json_object" }},
		"set the variable ANTHROPIC_API_KEY": {model: "anthropic/m", env: key},
	} {
		config := Config{Model: c.model, Settings: DefaultSettings(), Getenv: environment(c.env)}
		if c.tune != nil {
			c.tune(&config)
		}
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret-value") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUsualKeyIsNotSentToAnotherEndpoint(t *testing.T) {
	server := llmtest.Start(t, llmtest.Sequence(done))
	getenv := environment(map[string]string{"OPENAI_API_KEY": llmtest.Key, "OTHER_URL": server.URL})
	client := newClient(t, "openai/m", getenv, func(c *Config) { c.Settings.BaseURLEnv = "OTHER_URL" })
	if _, err := Decide[edit](t.Context(), client.Session(agent.Budget{}), editing); codeOf(err) != CodeAuth {
		t.Errorf("the server accepts only the usual key, and the answer was %v", err)
	}
}
