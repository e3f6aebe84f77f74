package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// encodeResponses writes a request to OpenAI's Responses API. It holds the whole
// conversation, since a reply that is shared between trials names no stored one of ours.
func encodeResponses(r request) httpRequest {
	var input []any
	for _, turn := range r.Turns {
		for _, result := range turn.Results {
			input = append(input, responsesOutput(result))
		}
		if text := responsesText(turn); text != "" {
			input = append(input, object{"role": "user", "content": text})
		}
		for _, item := range turn.Reply.items {
			input = append(input, item)
		}
	}
	body := object{
		"model": r.model, "instructions": r.System, "input": input,
		"store": false, "include": []string{"reasoning.encrypted_content"},
	}
	tools := []object{{"type": "computer"}}
	if r.accepts.olderTool > 0 {
		tools[0] = object{
			"type": "computer_use_preview", "environment": "browser",
			"display_width": r.Screen.X, "display_height": r.Screen.Y,
		}
		body["truncation"] = "auto" // that tool requires it
	}
	for _, f := range r.Functions {
		tools = append(tools, object{
			"type": "function", "name": f.Action, "description": f.Doc, "parameters": f.parameters(), "strict": false,
		})
	}
	body["tools"] = tools
	setUnlessZero(body, "temperature", r.temperature())
	setUnlessZero(body, "max_output_tokens", r.settings.MaxOutputTokens)
	if effort := r.settings.ReasoningEffort; effort != "" {
		body["reasoning"] = object{"effort": effort}
	}
	return httpRequest{path: "/responses", body: body}
}

func responsesOutput(result ToolResult) object {
	call := result.Call
	if call.Name != ComputerTool {
		return object{"type": "function_call_output", "call_id": call.ID, "output": cmp.Or(result.Text, "Done.")}
	}
	output := object{
		"type": "computer_call_output", "call_id": call.ID,
		"output": object{"type": "computer_screenshot", "image_url": dataURL(result.Image)},
	}
	if result.Confirmed {
		output["acknowledged_safety_checks"] = call.checks
	}
	return output
}

// responsesText is a turn's text, after that of its computer calls, whose output has room for none.
func responsesText(turn Turn) string {
	var lines []string
	for _, result := range turn.Results {
		if result.Call.Name == ComputerTool && result.Text != "" {
			lines = append(lines, result.Text)
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, turn.Text), "\n"))
}

// responsesItem is any item of a response's output.
type responsesItem struct {
	Type      string
	CallID    string `json:"call_id"`
	Name      string
	Arguments string
	Action    json.RawMessage
	Actions   []json.RawMessage
	Checks    json.RawMessage `json:"pending_safety_checks"`
	Phase     string
	Content   []struct{ Text, Refusal string }
}

func decodeResponses(body []byte) (Reply, error) {
	var response struct {
		Status     string
		Output     []json.RawMessage
		Incomplete struct{ Reason string } `json:"incomplete_details"`
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return Reply{}, err
	}
	out := Reply{items: response.Output}
	switch {
	case response.Incomplete.Reason == "content_filter":
		out.refusal = filtered
	case response.Status == "incomplete":
		out.defect = cutOff
	case response.Output == nil, response.Status != "" && response.Status != "completed":
		return Reply{}, fmt.Errorf("it is no completed response (its status is %q)", response.Status)
	}
	for _, raw := range response.Output {
		var item responsesItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return Reply{}, err
		}
		switch item.Type {
		case "message":
			if item.Phase == "final_answer" {
				out.Text = "" // what came before was commentary
			}
			for _, part := range item.Content {
				out.Text += part.Text
				out.refusal += part.Refusal
			}
		case "function_call":
			out.Calls = append(out.Calls, ToolCall{ID: item.CallID, Name: item.Name, Input: []byte(item.Arguments)})
		case "computer_call":
			call, err := item.computerCall()
			if err != nil {
				return Reply{}, err
			}
			out.Calls = append(out.Calls, call)
		}
	}
	return out, nil
}

// computerCall returns a call whose input is the list of its actions.
func (item responsesItem) computerCall() (ToolCall, error) {
	if len(item.Actions) == 0 && item.Action != nil {
		item.Actions = []json.RawMessage{item.Action}
	}
	var checks []struct{ ID, Code, Message string }
	if item.Checks != nil {
		if err := json.Unmarshal(item.Checks, &checks); err != nil {
			return ToolCall{}, err
		}
	}
	var reasons []string
	for _, check := range checks {
		reasons = append(reasons, cmp.Or(check.Message, check.Code, unexplained))
	}
	input, err := json.Marshal(item.Actions)
	return ToolCall{
		ID: item.CallID, Name: ComputerTool, Input: input, Confirm: strings.Join(reasons, " "), checks: item.Checks,
	}, err
}
