// Package llmtest is a scripted model behind a local server that follows
// OpenAI's chat completions API: its replies, its errors, and its checks of a
// request.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Key is the only API key that the server accepts.
const Key = "test-key-4f1c9a7e52d0"

// Request is a chat completion as the script sees it.
type Request struct {
	// N counts the requests that reached the script, from 1.
	N     int
	Model string
	// System is the system prompt, and Turns the text of the other messages.
	System string
	Turns  []string
	// Images are the addresses of the images, as a rule data: URLs.
	Images []string
	// Format is the type of response_format, or empty.
	Format string
	// Body is the whole request.
	Body map[string]any
}

// Reply is what the server answers. The zero Status is 200.
type Reply struct {
	Content, Refusal string
	// FinishReason is "stop" unless set.
	FinishReason string
	// InputTokens and OutputTokens are 100 and 10 unless set.
	InputTokens, OutputTokens int

	// Status, Code and Message make an error in OpenAI's form.
	Status        int
	Code, Message string
	Header        map[string]string
	// Raw replaces the whole body.
	Raw string
}

// Step is the reply of a model that decides on a step, given as JSON.
func Step(step string) Reply {
	return Reply{Content: `{"note":"As scripted.","step":` + step + `}`}
}

// Script answers requests. The server makes one call at a time.
type Script func(Request) Reply

// Sequence gives the replies in order, and then the last one for ever.
func Sequence(replies ...Reply) Script {
	return func(r Request) Reply { return replies[min(r.N, len(replies))-1] }
}

// Server is a running endpoint.
type Server struct {
	// URL is the value for OPENAI_BASE_URL.
	URL string

	script   Script
	mu       sync.Mutex
	requests []Request
}

// Start serves a script until the test ends.
func Start(t testing.TB, script Script) *Server {
	t.Helper()
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Getenv is an environment that points a client at the server.
func (s *Server) Getenv(name string) string {
	return map[string]string{"OPENAI_BASE_URL": s.URL, "OPENAI_API_KEY": Key}[name]
}

// Requests returns the requests that have reached the script.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	request, err := read(r.Body)
	var reply Reply
	switch key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case key != Key:
		reply = Reply{Status: http.StatusUnauthorized, Code: "invalid_api_key", Message: "Incorrect API key provided: " + key}
	case err != nil:
		reply = Reply{Status: http.StatusBadRequest, Message: err.Error()}
	default:
		reply = s.answer(request)
	}
	w.Header().Set("Content-Type", "application/json")
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	// A write fails only when the client has left, which some tests intend.
	if reply.Raw != "" {
		_, _ = io.WriteString(w, reply.Raw)
		return
	}
	_ = json.NewEncoder(w).Encode(reply.body(request.Model))
}

func (s *Server) answer(request Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.N = len(s.requests) + 1
	s.requests = append(s.requests, request)
	return s.script(request)
}

type object = map[string]any

func (r Reply) body(model string) object {
	orNull := func(s string) any {
		if s == "" {
			return nil
		}
		return s
	}
	if r.Status >= http.StatusMultipleChoices {
		return object{"error": object{"message": r.Message, "type": "invalid_request_error", "param": nil, "code": orNull(r.Code)}}
	}
	input, output := cmp.Or(r.InputTokens, 100), cmp.Or(r.OutputTokens, 10)
	message := object{"role": "assistant", "content": orNull(r.Content), "refusal": orNull(r.Refusal)}
	return object{
		"id": "chatcmpl-scripted", "object": "chat.completion", "created": 1, "model": model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": cmp.Or(r.FinishReason, "stop")}},
		"usage":   object{"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
	}
}

func read(body io.Reader) (Request, error) {
	var r Request
	if err := json.NewDecoder(body).Decode(&r.Body); err != nil {
		return r, err
	}
	r.Model, _ = r.Body["model"].(string)
	messages, _ := r.Body["messages"].([]any)
	for i, m := range messages {
		message, _ := m.(object)
		text, _ := message["content"].(string)
		parts, _ := message["content"].([]any)
		for _, p := range parts {
			part, _ := p.(object)
			if image, ok := part["image_url"].(object); ok {
				r.Images = append(r.Images, fmt.Sprint(image["url"]))
			} else {
				text += fmt.Sprint(part["text"])
			}
		}
		switch {
		case message["content"] == nil && message["tool_calls"] == nil:
			return r, fmt.Errorf("messages[%d] has no content", i)
		case message["role"] == "system":
			r.System += text
		default:
			r.Turns = append(r.Turns, text)
		}
	}
	format, _ := r.Body["response_format"].(object)
	r.Format, _ = format["type"].(string)
	if spec, _ := format["json_schema"].(object); spec["strict"] == true {
		if root, _ := spec["schema"].(object); root["type"] != "object" {
			return r, fmt.Errorf("the root of a strict schema must be an object, not %v", root["type"])
		}
		return r, checkStrict(spec["schema"])
	}
	return r, nil
}

// checkStrict holds a schema to the rules of strict mode: each object is closed
// and requires all its properties.
func checkStrict(node any) error {
	children, _ := node.([]any)
	if schema, ok := node.(object); ok {
		children = slices.Collect(maps.Values(schema))
		properties, _ := schema["properties"].(object)
		required, _ := schema["required"].([]any)
		if schema["type"] == "object" && (schema["additionalProperties"] != false || len(required) != len(properties)) {
			return fmt.Errorf("strict mode needs additionalProperties false and every property required in %v", schema)
		}
	}
	for _, child := range children {
		if err := checkStrict(child); err != nil {
			return err
		}
	}
	return nil
}
