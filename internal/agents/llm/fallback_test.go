package llm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm/llmtest"
)

// reasoningModel rejects what OpenAI's reasoning models do, in their words.
func reasoningModel(r llmtest.Request) llmtest.Reply {
	switch {
	case r.Body["max_tokens"] != nil:
		return llmtest.Reply{Status: 400, Message: "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."}
	case r.Body["temperature"] != nil:
		return llmtest.Reply{Status: 400, Message: "Unsupported value: 'temperature' does not support that with this model. Only the default (1) value is supported."}
	}
	return done
}

func TestSettingsAreSentWhateverTheModelIsCalled(t *testing.T) {
	for _, model := range []string{"openai/gpt-5.1", "openai/o3-is-our-llama"} {
		server := llmtest.Start(t, llmtest.Sequence(done))
		client := newClient(t, model, server.Getenv, func(c *Config) { c.Settings.Temperature, c.Settings.MaxOutputTokens = new(0.3), 50 })
		if _, err := Decide[edit](t.Context(), client.Session(agent.Budget{}), editing); err != nil {
			t.Fatal(err)
		}
		if body := server.Requests()[0].Body; body["temperature"] != 0.3 || body["max_tokens"] != 50.0 {
			t.Errorf("%s was sent %v", model, body)
		}
	}
}

func TestRejectionsShapeTheRequestAndEveryTrialSaysSo(t *testing.T) {
	server := llmtest.Start(t, reasoningModel)
	client := newClient(t, "openai/my-deployment", server.Getenv, func(c *Config) { c.Settings.Temperature, c.Settings.MaxOutputTokens = new(0.0), 50 })
	for range 2 {
		session := client.Session(agent.Budget{})
		if _, err := Decide[edit](t.Context(), session, editing); err != nil {
			t.Fatal(err)
		}
		if notes := session.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "rejects the option temperature") {
			t.Errorf("notes: %q", notes)
		}
	}
	// Two rejections, and then one request for each trial.
	if sent := server.Requests(); len(sent) != 4 || sent[3].Body["max_completion_tokens"] != 50.0 {
		t.Errorf("sent %v", sent)
	}
}

func TestTemperatureThatCannotBeMetIsAnError(t *testing.T) {
	client := newClient(t, "openai/m", llmtest.Start(t, reasoningModel).Getenv, func(c *Config) { c.Settings.Temperature = new(0.5) })
	_, err := Decide[edit](t.Context(), client.Session(agent.Budget{}), editing)
	if codeOf(err) != CodeBadRequest || !strings.Contains(err.Error(), "remove the option temperature") || !strings.Contains(err.Error(), "Only the default") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsAreReadFromTheBody(t *testing.T) {
	const partial = `"message":{"content":"{\"note\":"}`
	for _, c := range []struct {
		status         int
		body           string
		want, wantSaid string
	}{
		{200, `{"choices":[{` + partial + `,"finish_reason":"error"}]}`, CodeUnavailable, "finish_reason"},
		{200, `{"choices":[{` + partial + `,"finish_reason":"error","error":{"code":429,"message":"Upstream is busy"}}]}`, CodeRateLimited, "Upstream is busy"},
		{200, `{"error":{"code":"server_error","message":"Disconnected"},"choices":[{"message":{"content":""}}]}`, CodeUnavailable, "Disconnected"},
		{200, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"No images"}}}`, CodeBadRequest, "No images"},
		{200, `{"error":"model crashed"}`, CodeUnavailable, "model crashed"},
		{403, `{"error":{"code":403,"message":"Your input was flagged","metadata":{"reasons":["violence"],"flagged_input":"x"}}}`, string(agent.Refused), "was flagged"},
		{403, `{"error":{"code":"unsupported_country_region_territory","message":"Country not supported"}}`, CodeForbidden, "Country not supported"},
		{403, `<html>Blocked by the firewall for ` + llmtest.Key, CodeForbidden, "firewall for [key]"},
		{403, `{"error":{"message":"Key limit exceeded"}}`, CodeQuota, "Key limit"},
		{403, `{"error":{"message":"Your API key was reported as leaked."}}`, CodeAuth, "leaked"},
		{401, `{"error":{"message":"Key ` + llmtest.Key[:10] + `... or tes****52d0 is unknown"}}`, CodeAuth, "Key [key]... or [key] is unknown"},
	} {
		_, session := scripted(t, nil, llmtest.Reply{Status: c.status, Raw: c.body})
		_, err := Decide[edit](t.Context(), session, editing)
		if codeOf(err)+string(failureOf(err)) != c.want || !strings.Contains(err.Error(), c.wantSaid) {
			t.Errorf("%s: got %v; want %s with %q", c.body, err, c.want, c.wantSaid)
		}
	}
}

func TestCutPromptIsToldFromDenseAndCachedOnes(t *testing.T) {
	// Here a word is a token.
	words := func(r llmtest.Request) int { return len(strings.Fields(r.System + " " + strings.Join(r.Turns, " "))) }
	overhead := len(strings.Fields(editing.System + " " + editing.Menu.instructions()))
	cutTo := func(context, left int) func(llmtest.Request) int {
		return func(r llmtest.Request) int {
			if words(r) > context {
				return left
			}
			return words(r)
		}
	}
	cached := func(r llmtest.Request) int {
		if strings.HasPrefix(r.System, editing.System) {
			return 1200
		}
		return words(r)
	}
	dropsMessages := func(r llmtest.Request) int {
		if len(r.Turns) > 1 {
			r.Turns = r.Turns[1:]
		}
		return words(r)
	}
	for name, c := range map[string]struct {
		tokens      int
		fingerprint string
		count       func(llmtest.Request) int
		want        string
		requests    int
	}{
		"just over":                {4100, "fp_ollama", cutTo(4096, 4096), CodeContextLength, 2},
		"cut to half":              {5000, "fp_ollama", cutTo(4096, 2050), CodeContextLength, 2},
		"an odd context":           {5000, "fp_ollama", cutTo(3333, 3333), CodeContextLength, 2},
		"behind a proxy":           {9000, "", cutTo(8192, 8192), CodeContextLength, 2},
		"dropped for a correction": {4040, "fp_ollama", dropsMessages, CodeContextLength, 3},
		"fits":                     {3100, "fp_ollama", cutTo(4096, 4096), "", 1},
		"fits at a suspect size":   {2050, "fp_ollama", cutTo(4096, 2050), "", 2},
		"cached":                   {3100, "fp_ollama", cached, "", 2},
		"cached elsewhere":         {3100, "", cached, "", 1},
	} {
		server := llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
			content := done.Content
			if r.N == 1 && name == "dropped for a correction" {
				content = "Hello"
			}
			return llmtest.Reply{Raw: fmt.Sprintf(`{"system_fingerprint":%q,"choices":[{"message":{"content":%q},"finish_reason":"stop"}],
				"usage":{"prompt_tokens":%d,"completion_tokens":9}}`, c.fingerprint, content, c.count(r))}
		})
		question := editing
		question.Text = strings.Repeat("internationalization        ", c.tokens-overhead)
		_, err := Decide[edit](t.Context(), newClient(t, "openai/m", server.Getenv, nil).Session(agent.Budget{}), question)
		if codeOf(err) != c.want || len(server.Requests()) != c.requests || err != nil && !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("%s: %v after %d requests; want %q after %d", name, err, len(server.Requests()), c.want, c.requests)
		}
	}
}
