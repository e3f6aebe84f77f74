package llmtest

import (
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

// The tokens that a [Provider] reports for each reply. The cached ones are among the input.
const (
	InputTokens  = 100
	CachedTokens = 60
	OutputTokens = 10
)

// Call is a request as a [Provider] got it.
type Call struct {
	// N counts the calls with the right key, from 1.
	N       int
	Route   modelapi.Route
	Model   string
	Stream  bool
	Request *http.Request
	Body    []byte
}

// Answer is how a [Provider] replies, in the format of the call's API.
type Answer struct {
	// Text is what the model says; by default a new random sample.
	Text string
	// Status, if set, makes an error with Text as its message.
	Status int
	Header map[string]string
	// Raw replaces the whole body.
	Raw string
	// Cut drops the connection in the middle of the reply. Overloaded ends a stream there
	// with an error event.
	Cut, Overloaded bool
	// Pause, if set, is called after the first part of the reply has been sent.
	Pause func()
}

// Provider stands in for OpenAI, Anthropic and Gemini at once. It takes only [Key], and
// compresses its replies if it may. Its addresses have a path, as a proxy's do.
type Provider struct {
	URL string

	answer func(Call) Answer
	mu     sync.Mutex
	calls  []Call
}

// StartProvider serves until the test ends. answer may be nil, and is called concurrently.
func StartProvider(t testing.TB, answer func(Call) Answer) *Provider {
	t.Helper()
	p := &Provider{answer: answer}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Env holds the variables that point all three providers at p.
func (p *Provider) Env() map[string]string {
	return map[string]string{
		"OPENAI_BASE_URL": p.URL + "/at/openai/v1", "ANTHROPIC_BASE_URL": p.URL + "/at/anthropic",
		"GOOGLE_GEMINI_BASE_URL": p.URL + "/at/gemini/",
		"OPENAI_API_KEY":         Key, "ANTHROPIC_API_KEY": Key, "GEMINI_API_KEY": Key, "GOOGLE_API_KEY": Key,
	}
}

// Getenv looks a variable up in [Provider.Env].
func (p *Provider) Getenv(name string) string { return p.Env()[name] }

// Calls returns those that have come with the right key.
func (p *Provider) Calls() []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.calls)
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	provider, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/at/"), "/")
	route, known := modelapi.Find(provider, r.Method, r.URL.Path)
	body, err := io.ReadAll(r.Body)
	var asked struct {
		Model  string
		Stream bool
	}
	_ = json.Unmarshal(body, &asked) // not every call has a body
	call := Call{
		Route: route, Model: cmp.Or(route.Model, asked.Model), Request: r, Body: body,
		Stream: asked.Stream || strings.Contains(route.Path, ":stream"),
	}
	key := map[string]string{
		modelapi.OpenAI:    strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "),
		modelapi.Anthropic: r.Header.Get("X-Api-Key"),
		modelapi.Gemini:    cmp.Or(r.Header.Get("X-Goog-Api-Key"), r.URL.Query().Get("key")),
	}[provider]
	switch {
	case !known || err != nil:
		send(w, call, Answer{Status: http.StatusNotFound, Text: "no such route"})
	case key != Key:
		send(w, call, Answer{Status: http.StatusUnauthorized, Text: "Incorrect API key provided: " + key})
	default:
		send(w, call, p.count(call))
	}
}

func (p *Provider) count(call Call) Answer {
	p.mu.Lock()
	call.N = len(p.calls) + 1
	p.calls = append(p.calls, call)
	p.mu.Unlock()
	if p.answer == nil {
		return Answer{}
	}
	return p.answer(call)
}

func send(w http.ResponseWriter, call Call, a Answer) {
	a.Text = cmp.Or(a.Text, "sample "+rand.Text())
	contentType, parts := encode(call, a)
	w.Header().Set("Content-Type", contentType)
	for name, value := range a.Header {
		w.Header().Set(name, value)
	}
	// A write fails only when the client has left, which some tests intend.
	out, flush := io.Writer(w), func() error { return nil }
	if strings.Contains(call.Request.Header.Get("Accept-Encoding"), "gzip") && call.Route.API != trial.Messages {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		out, flush = zipped, zipped.Flush
		defer zipped.Close()
	}
	w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
	for i, part := range parts {
		_, _ = io.WriteString(out, part)
		_ = flush()
		_ = http.NewResponseController(w).Flush()
		if i == 0 && a.Pause != nil {
			a.Pause()
		}
		if a.Cut {
			panic(http.ErrAbortHandler)
		}
	}
}
