package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/agent"
)

const (
	geminiKey  = "gemini-test-key"
	geminiDone = `{"candidates":[{"content":{"role":"model","parts":[{"text":"{\"action\":\"read\"}","thought":true},{"text":"{\"note\":\"ok\",\"step\":"},{"text":"{\"action\":\"done\"}}"}]},"finishReason":"STOP"}],
		"usageMetadata":{"promptTokenCount":40,"candidatesTokenCount":8,"thoughtsTokenCount":30,"totalTokenCount":78}}`
)

type geminiAnswer struct {
	status int
	body   string
}

// serveGemini gives the answers in order, then the last for ever, and returns
// the bodies of the requests.
func serveGemini(t *testing.T, answers ...geminiAnswer) (*Session, <-chan string) {
	t.Helper()
	bodies := make(chan string, 20)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/models/flash:generateContent") || r.Header.Get("X-Goog-Api-Key") != geminiKey {
			t.Errorf("got %s with the key %q", r.URL, r.Header.Get("X-Goog-Api-Key"))
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		answer := answers[min(len(bodies), len(answers))-1]
		w.WriteHeader(answer.status)
		_, _ = io.WriteString(w, answer.body)
	}))
	t.Cleanup(server.Close)
	getenv := environment(map[string]string{"GEMINI_API_KEY": geminiKey, "GOOGLE_GEMINI_BASE_URL": server.URL})
	return newClient(t, "gemini/flash", getenv, func(c *Config) { c.Settings.Temperature = new(0.0) }).Session(agent.Budget{}), bodies
}

func TestGeminiDecides(t *testing.T) {
	session, bodies := serveGemini(t, geminiAnswer{200, geminiDone})
	question := editing
	question.Image = []byte("jpeg")
	got, err := Decide[edit](t.Context(), session, question)
	if err != nil || got.Step.Action != "done" {
		t.Fatalf("got %+v, %v", got, err)
	}
	if diff := cmp.Diff(agent.Usage{Requests: 1, InputTokens: 40, OutputTokens: 8 + 30}, session.Usage()); diff != "" {
		t.Error(diff)
	}
	body := <-bodies
	for _, want := range []string{
		`"responseMimeType":"application/json"`, `"responseJsonSchema":{`, `"enum":["read"]`,
		`"propertyOrdering":["note","step"]`, `"propertyOrdering":["action","path","line"]`, `"temperature":0`,
		`"inlineData":{"data":"anBlZw==","mimeType":"image/jpeg"}`, `"systemInstruction":{"parts":[{"text":"You edit code.`,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("the request lacks %s:\n%s", want, body)
		}
	}
}

func TestGeminiWaitsAsItsErrorSays(t *testing.T) {
	session, _ := serveGemini(t, geminiAnswer{429, `{"error":{"code":429,"message":"Quota exceeded.","status":"RESOURCE_EXHAUSTED",
		"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"0.2s"}]}}`}, geminiAnswer{200, geminiDone})
	began := time.Now()
	if _, err := Decide[edit](t.Context(), session, editing); err != nil || time.Since(began) < 200*time.Millisecond {
		t.Errorf("%v after %v", err, time.Since(began))
	}
}

func TestGeminiWithoutThinkingLevelsGetsABudget(t *testing.T) {
	rejected := geminiAnswer{400, `{"error":{"code":400,"message":"Thinking level is not supported for this model.","status":"INVALID_ARGUMENT"}}`}
	session, bodies := serveGemini(t, rejected, geminiAnswer{200, geminiDone})
	session.client.settings.ReasoningEffort = "medium"
	if _, err := Decide[edit](t.Context(), session, editing); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"thinkingConfig":{"thinkingLevel":"MEDIUM"}`, `"thinkingConfig":{"thinkingBudget":8192}`} {
		if body := <-bodies; !strings.Contains(body, want) {
			t.Errorf("the request lacks %s:\n%s", want, body)
		}
	}
	if notes := session.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "a thinking budget of 8192") {
		t.Errorf("notes: %q", notes)
	}
}

func TestGeminiErrors(t *testing.T) {
	for name, c := range map[string]struct {
		answer   geminiAnswer
		want     string
		requests int
	}{
		"bad key": {geminiAnswer{400, `{"error":{"code":400,"message":"API key not valid: ` + geminiKey + `","status":"INVALID_ARGUMENT",
			"details":[{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID"}]}}`}, CodeAuth, 1},
		"daily quota": {geminiAnswer{429, `{"error":{"code":429,"message":"Quota exceeded.","status":"RESOURCE_EXHAUSTED",
			"details":[{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}]}}`}, CodeQuota, 1},
		"API switched off": {geminiAnswer{403, `{"error":{"code":403,"message":"The API has not been used in project 7.","status":"PERMISSION_DENIED"}}`}, CodeForbidden, 1},
		"overloaded":       {geminiAnswer{503, `{"error":{"code":503,"message":"The model is overloaded.","status":"UNAVAILABLE"}}`}, CodeUnavailable, 5},
		"no model":         {geminiAnswer{404, `{"error":{"code":404,"message":"models/flash is not found","status":"NOT_FOUND"}}`}, CodeNotFound, 1},
		"empty":            {geminiAnswer{200, `{}`}, CodeBadResponse, 5},
		"web page":         {geminiAnswer{200, `<html>` + geminiKey}, CodeBadResponse, 5},
		"blocked prompt":   {geminiAnswer{200, `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`}, string(agent.Refused), 1},
		"blocked answer":   {geminiAnswer{200, `{"candidates":[{"finishReason":"SAFETY"}]}`}, string(agent.Refused), 1},
		"only thinking":    {geminiAnswer{200, `{"candidates":[{"content":{"role":"model"},"finishReason":"MAX_TOKENS"}]}`}, string(agent.Nonsense), 3},
	} {
		session, bodies := serveGemini(t, c.answer)
		_, err := Decide[edit](t.Context(), session, editing)
		if codeOf(err)+string(failureOf(err)) != c.want || len(bodies) != c.requests || strings.Contains(err.Error(), geminiKey) {
			t.Errorf("%s: %v after %d requests; want %s after %d", name, err, len(bodies), c.want, c.requests)
		}
	}
}
