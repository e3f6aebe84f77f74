package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/agent"
)

// serveAnthropic answers each request's body with a status and a body.
func serveAnthropic(t *testing.T, answer func(body string) (int, string)) *Session {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/messages" || r.Header.Get("X-Api-Key") != "claude-key" || r.Header.Get("Anthropic-Version") == "" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		body, _ := io.ReadAll(r.Body)
		status, reply := answer(string(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	getenv := environment(map[string]string{"ANTHROPIC_API_KEY": "claude-key", "ANTHROPIC_BASE_URL": server.URL})
	return newClient(t, "anthropic/claude", getenv, func(c *Config) { c.Settings.ReasoningEffort = "low" }).Session(agent.Budget{})
}

const anthropicDone = `{"stop_reason":"end_turn","content":[{"type":"thinking","thinking":"{\"action\":\"read\"}","signature":"s"},
	{"type":"text","text":"{\"action\":\"done\"}"}],"usage":{"input_tokens":10,"cache_read_input_tokens":900,"output_tokens":5}}`

func TestAnthropicDecidesWithACachedSystemPrompt(t *testing.T) {
	session := serveAnthropic(t, func(body string) (int, string) {
		for _, want := range []string{
			`"system":[{"cache_control":{"type":"ephemeral"},"text":"You edit code.`, `"max_tokens":16000`,
			`"output_config":{"effort":"low","format":{"schema":{`, `{"data":"anBlZw==","media_type":"image/jpeg","type":"base64"}`,
		} {
			if !strings.Contains(body, want) {
				t.Errorf("the request lacks %s:\n%s", want, body)
			}
		}
		return 200, anthropicDone
	})
	question := editing
	question.Image = []byte("jpeg")
	if got, err := Decide[edit](t.Context(), session, question); err != nil || got.Step.Action != "done" {
		t.Fatalf("got %+v, %v", got, err)
	}
	if diff := cmp.Diff(agent.Usage{Requests: 1, InputTokens: 910, CachedInputTokens: 900, OutputTokens: 5}, session.Usage()); diff != "" {
		t.Error(diff)
	}
}

func TestAnthropicWithoutStructuredOutputIsAskedInText(t *testing.T) {
	session := serveAnthropic(t, func(body string) (int, string) {
		if strings.Contains(body, "json_schema") {
			return 400, `{"type":"error","error":{"type":"invalid_request_error","message":"Schema is too complex for compilation."}}`
		}
		return 200, anthropicDone
	})
	_, err := Decide[edit](t.Context(), session, editing)
	if notes := session.Notes(); err != nil || len(notes) != 1 || !strings.Contains(notes[0], "the format is text") {
		t.Errorf("got %v with the notes %q", err, notes)
	}
}

func TestAnthropicErrors(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, CodeUnavailable},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, CodeQuota},
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 9 > 8"}}`, CodeContextLength},
		{200, `{}`, CodeBadResponse},
		{200, `{"stop_reason":"refusal","content":[],"stop_details":{"type":"refusal","explanation":null}}`, string(agent.Refused)},
		{200, `{"stop_reason":"max_tokens","content":[{"type":"text","text":"{\"no"}]}`, string(agent.Nonsense)},
	} {
		session := serveAnthropic(t, func(string) (int, string) { return c.status, c.body })
		if _, err := Decide[edit](t.Context(), session, editing); codeOf(err)+string(failureOf(err)) != c.want {
			t.Errorf("%s: got %v, want %s", c.body, err, c.want)
		}
	}
}
