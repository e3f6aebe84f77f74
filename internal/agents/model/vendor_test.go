package model

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/trial"
)

type object = map[string]any

// exchange is a request that a stand-in answered.
type exchange struct {
	Beta    string          `json:"beta"`
	Request json.RawMessage `json:"request"`
	Reply   object          `json:"reply"`
}

// standIn is a scripted model behind any vendor's API. Each reply of its script is a text,
// or calls, a line each: a name and its arguments. A line that starts with "!" needs the
// user's confirmation. For OpenAI, lines of the computer's own actions make one batch.
//
// A reply is a template, which finds controls by name as a model would by sight:
// {{at "Save"}} gives "x":…,"y":…, {{xy "Save"}} gives […,…] and {{ref "Save"}} a target.
type standIn struct {
	t             *testing.T
	service, tool string
	script        []string
	// older rejects the current version of the tool.
	older bool

	mu        sync.Mutex
	model     *Agent
	goal      string
	page      agent.Observation
	exchanges []exchange
	// history is the conversation so far, and open the ids of its unanswered calls.
	history []any
	open    []string
}

// tools are the vendors' tools, as "service tool".
var tools = []string{"anthropic computer", "anthropic browser", "gemini computer", "openai computer"}

func newStandIn(t *testing.T, tool string, script ...string) *standIn {
	service, name, _ := strings.Cut(tool, " ")
	return &standIn{t: t, service: service, tool: name, script: script}
}

func (s *standIn) agent(strategy string) experiments.Agent {
	s.t.Helper()
	policy := agent.Policy{Agent: s.service + "/model", Strategy: strategy, Options: object{"reasoning_effort": "low"}}
	if s.tool != "" {
		policy.Options["tool"] = s.tool
	}
	var err error
	if s.model, err = New(policy, llmtest.StartProvider(s.t, s.answer).Getenv, 0); err != nil {
		s.t.Fatal(err)
	}
	return experiments.Agent{Policy: policy, New: func(benchmarks.Task) agent.Agent { return s }, Sighted: s.model.Sighted}
}

func (s *standIn) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	s.mu.Lock()
	s.goal = brief.Goal
	s.mu.Unlock()
	return s.model.Run(ctx, brief, watchedBrowser{browser, s})
}

// watchedBrowser lets a stand-in see the page.
type watchedBrowser struct {
	browser agent.Browser
	s       *standIn
}

func (w watchedBrowser) Observe(ctx context.Context) (agent.Observation, error) {
	result, err := w.Act(ctx, agent.Action{Kind: agent.Observe})
	return result.Observation, err
}

func (w watchedBrowser) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	result, err := w.browser.Act(ctx, action)
	w.s.mu.Lock()
	defer w.s.mu.Unlock()
	w.s.page = result.Observation
	return result, err
}

func (s *standIn) find(name string) (ref string, x, y int) {
	for _, e := range slices.Backward(s.page.Elements) {
		if e.Name == name && !e.Covered {
			x, y := e.Box.X+e.Box.Width/2, e.Box.Y+e.Box.Height/2
			if s.service == "gemini" && s.tool != "" {
				x, y = x*1000/1280, y*1000/720
			}
			return e.Ref, int(x), int(y)
		}
	}
	s.t.Errorf("%s shows no %q", s.page.URL, name)
	return "", 0, 0
}

func (s *standIn) fill(reply string) string {
	point := func(format string) func(string) string {
		return func(name string) string {
			_, x, y := s.find(name)
			return fmt.Sprintf(format, x, y)
		}
	}
	var out strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"at": point(`"x":%d,"y":%d`), "xy": point(`[%d,%d]`), "point": point(`{"type":"coordinate","x":%d,"y":%d}`),
		"goal": func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(s.goal)[1] },
		"id":   func(name string) string { ref, _, _ := s.find(name); return ref },
		"ref": func(name string) string {
			ref, _, _ := s.find(name)
			return fmt.Sprintf(`{"type":"ref","ref":"ref_%s"}`, ref[min(1, len(ref)):])
		},
	}).Parse(reply)).Execute(&out, nil)
	if err != nil {
		s.t.Error(err)
	}
	return out.String()
}

type scriptedCall struct {
	id, name string
	input    object
	confirm  bool
}

var (
	callLine  = regexp.MustCompile(`(?m)^\s*(!?)(\w+) (\{.*\})$`)
	functions = []string{"ask_user", "give_up", "answer_dialog", "upload_file", "choose_tab", "open_address"}
)

func (s *standIn) answer(call llmtest.Call) llmtest.Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if body := string(call.Body); s.older && strings.Contains(body, "computer_toolset") {
		return llmtest.Answer{Status: 400, Text: "'model' does not support tool types: computer_toolset_20260801."}
	} else if s.older && strings.Contains(body, `{"type":"computer"}`) {
		return llmtest.Answer{Status: 400, Text: "Tool 'computer' is not supported with model."}
	}
	n := len(s.exchanges)
	if n == len(s.script) {
		return llmtest.Answer{Status: 400, Text: "the script has ended"}
	}
	s.checkHistory(call.Body)

	text := s.fill(s.script[n])
	var calls []scriptedCall
	for i, line := range callLine.FindAllStringSubmatch(text, -1) {
		c := scriptedCall{id: fmt.Sprintf("call_%d_%d", n, i), name: line[2], confirm: line[1] != ""}
		if err := json.Unmarshal([]byte(line[3]), &c.input); err != nil {
			s.t.Errorf("%s: %v", line[0], err)
		}
		calls, text = append(calls, c), ""
	}
	write := map[trial.API]func(string, []scriptedCall) object{
		trial.Messages: s.message, trial.Responses: s.response, trial.ChatCompletions: completion, trial.GenerateContent: s.candidate,
	}[call.Route.API]
	reply := write(text, calls)
	s.exchanges = append(s.exchanges, exchange{call.Request.Header.Get("Anthropic-Beta"), call.Body, reply})
	raw, _ := json.Marshal(reply) // it holds only what JSON can
	return llmtest.Answer{Raw: string(raw)}
}

// checkHistory holds a request to the rules that no type states: a conversation that goes on
// repeats all that came before, thinking included, and answers every call.
func (s *standIn) checkHistory(body []byte) {
	var request struct{ Messages, Input, Contents, Tools []any }
	if err := json.Unmarshal(body, &request); err != nil {
		s.t.Error(err)
	}
	now := slices.Concat(request.Messages, request.Input, request.Contents)
	if len(now) > 1 && request.Tools != nil {
		var before []any
		encoded, _ := json.Marshal(s.history)
		_ = json.Unmarshal(encoded, &before)
		kept := min(len(before), len(now))
		if !cmp.Equal(before, now[:kept]) {
			s.t.Errorf("request %d changes the conversation so far", len(s.exchanges)+1)
		}
		added, _ := json.Marshal(now[kept:])
		for _, id := range s.open {
			if !strings.Contains(string(added), `"`+id+`"`) {
				s.t.Errorf("%s has no result", id)
			}
		}
	}
	s.history, s.open = now, nil
}

func (s *standIn) message(text string, calls []scriptedCall) object {
	content, stop := []object{{"type": "thinking", "thinking": "", "signature": "c2lnbmVk"}}, "tool_use"
	for _, c := range calls {
		block := object{"type": "tool_use", "id": c.id, "name": c.name, "input": c.input, "caller": object{"type": "direct"}}
		switch {
		case slices.Contains(functions, c.name):
		case s.older:
			block["name"], c.input["action"] = "computer", c.name
		default:
			block["toolset_name"] = s.tool
		}
		content, s.open = append(content, block), append(s.open, c.id)
	}
	if calls == nil {
		content, stop = append(content, object{"type": "text", "text": text}), "end_turn"
	}
	s.history = append(s.history, object{"role": "assistant", "content": content})
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": "model", "content": content, "stop_reason": stop,
		"usage": object{"input_tokens": 100, "output_tokens": 10},
	}
}

func (s *standIn) response(text string, calls []scriptedCall) object {
	output := []object{{"type": "reasoning", "id": "rs_1", "summary": []any{}, "encrypted_content": "c2VjcmV0"}}
	for _, c := range calls {
		last := output[len(output)-1]
		if slices.Contains(functions, c.name) {
			arguments, _ := json.Marshal(c.input)
			last = object{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": string(arguments)}
			output, s.open = append(output, last), append(s.open, c.id)
			continue
		}
		if last["type"] != "computer_call" || s.older {
			last = object{"type": "computer_call", "id": "cu_1", "call_id": c.id, "status": "completed", "pending_safety_checks": []any{}}
			output, s.open = append(output, last), append(s.open, c.id)
		}
		c.input["type"] = c.name
		if actions, _ := last["actions"].([]object); s.older {
			last["action"] = c.input
		} else {
			last["actions"] = append(actions, c.input)
		}
		if c.confirm {
			last["pending_safety_checks"] = []object{{"id": "sc_1", "code": "sensitive_domain", "message": "This saves data."}}
		}
	}
	if calls == nil {
		output = append(output, object{
			"type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": text, "annotations": []any{}}},
		})
	}
	for _, item := range output {
		s.history = append(s.history, item)
	}
	return object{
		"id": "resp_1", "object": "response", "created_at": 1, "model": "model", "status": "completed", "output": output,
		"error": nil, "parallel_tool_calls": true, "tool_choice": "auto", "tools": []any{},
	}
}

func completion(text string, _ []scriptedCall) object {
	choice := object{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": text}}
	return object{"id": "chat_1", "object": "chat.completion", "created": 1, "model": "model", "choices": []object{choice}}
}

func (s *standIn) candidate(text string, calls []scriptedCall) object {
	var parts []object
	for _, c := range calls {
		if c.confirm {
			c.input["safety_decision"] = object{"decision": "require_confirmation", "explanation": "This saves data."}
		}
		parts = append(parts, object{"functionCall": object{"id": c.id, "name": c.name, "args": c.input}})
		s.open = append(s.open, c.id)
	}
	if calls == nil {
		parts = []object{{"text": text}}
	}
	parts[0]["thoughtSignature"] = "c2lnbmVk"
	content := object{"role": "model", "parts": parts}
	s.history = append(s.history, content)
	return object{
		"candidates":    []object{{"content": content, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 100, "candidatesTokenCount": 10},
	}
}

// request returns the body of the nth answered request, from 1.
func (s *standIn) request(n int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n > len(s.exchanges) {
		s.t.Fatalf("there were only %d requests", len(s.exchanges))
	}
	return string(s.exchanges[n-1].Request)
}

// click, write and press are a line of a script in the words of any tool.
func click(tool, name string) string {
	return fmt.Sprintf(map[string]string{
		"anthropic computer": `left_click {"coordinate":{{xy %q}} }`,
		"anthropic browser":  `left_click {"target":{{point %q}} }`,
		"gemini computer":    `click { {{at %q}} }`,
		"openai computer":    `click {"button":"left",{{at %q}} }`,
	}[tool], name) + "\n"
}

func write(text string) string { return `type {"text":"` + text + `"}` + "\n" }

func press(tool, key string) string {
	format := map[string]string{"gemini computer": `press_key {"key":%q}`, "openai computer": `keypress {"keys":[%q]}`}[tool]
	if format == "" {
		format = `key {"text":%q}`
	}
	return fmt.Sprintf(format, key) + "\n"
}
