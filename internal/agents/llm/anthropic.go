package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// anthropicLimit is max_tokens, which the API requires, when the user sets none. It leaves
// room for thinking, and is below what Anthropic's SDKs allow without streaming.
const anthropicLimit = 16000

// olderComputerTools are for the models that reject the computer toolset, newest first.
var olderComputerTools = []struct {
	version, beta string
	zooms         bool
}{
	{"computer_20251124", "computer-use-2025-11-24", true},
	{"computer_20250124", "computer-use-2025-01-24", false},
}

// encodeAnthropic writes a request to the Messages API.
func encodeAnthropic(r request) httpRequest {
	var messages []object
	for _, turn := range r.Turns {
		var content []object
		for _, result := range turn.Results {
			content = append(content, anthropicResult(result))
		}
		content = append(content, anthropicBlocks(turn.Text, turn.Image)...)
		messages = append(messages, object{"role": "user", "content": content})
		if said := turn.Reply; said.items != nil {
			messages = append(messages, object{"role": "assistant", "content": said.items})
		} else if said.Text != "" {
			messages = append(messages, object{"role": "assistant", "content": said.Text})
		}
	}
	// The tools and the system prompt are the same in every request of a phase.
	cached := object{"type": "ephemeral"}
	body := object{
		"model": r.model, "messages": messages, "max_tokens": cmp.Or(r.settings.MaxOutputTokens, anthropicLimit),
		"system": []object{{"type": "text", "text": r.System, "cache_control": cached}},
	}
	header := map[string]string{"Anthropic-Version": "2023-06-01"}
	if r.Tool != "" {
		// Only such a conversation grows at its end, so only it is worth the price of writing to the cache.
		body["cache_control"] = cached
		body["tools"] = anthropicTools(r, header)
	}
	setUnlessZero(body, "temperature", r.temperature())
	config := object{}
	setUnlessZero(config, "effort", r.settings.ReasoningEffort)
	if r.format() == formatSchema {
		config["format"] = object{"type": formatSchema, "schema": r.menu.schema()}
	}
	if len(config) > 0 {
		body["output_config"] = config
	}
	return httpRequest{path: "/v1/messages", header: header, body: body}
}

// anthropicTools returns the tools, and adds the header that they need.
func anthropicTools(r request, header map[string]string) []object {
	tool := object{"type": r.Tool + "_toolset_20260801"}
	switch {
	case r.Tool == BrowserTool:
		tool["configs"] = object{"file_upload": object{"enabled": true}}
	case r.accepts.olderTool > 0:
		older := olderComputerTools[r.accepts.olderTool-1]
		header["Anthropic-Beta"] = older.beta
		tool = object{
			"type": older.version, "name": ComputerTool, "display_width_px": r.Screen.X, "display_height_px": r.Screen.Y,
		}
		setUnlessZero(tool, "enable_zoom", older.zooms)
	}
	tools := []object{tool}
	for _, f := range r.Functions {
		tools = append(tools, object{"name": f.Action, "description": f.Doc, "input_schema": f.parameters()})
	}
	return tools
}

// anthropicBlocks leaves out blank text, which the API rejects.
func anthropicBlocks(text string, picture []byte) []object {
	var blocks []object
	if text = strings.TrimSpace(text); text != "" {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	if picture != nil {
		source := object{"type": "base64", "media_type": mediaType(picture), "data": picture}
		blocks = append(blocks, object{"type": "image", "source": source})
	}
	return blocks
}

func anthropicResult(result ToolResult) object {
	call := result.Call
	block := object{"type": "tool_result", "tool_use_id": call.ID}
	setUnlessZero(block, "toolset_name", call.toolset)
	setUnlessZero(block, "is_error", result.Failed)
	content := anthropicBlocks(result.Text, result.Image)
	inBrowser := call.toolset == BrowserTool && !result.Failed
	if inBrowser && (strings.HasSuffix(call.Name, "_tab") || call.Name == "list_tabs") {
		content = nil // the state must be the whole result of a call on tabs
	} else if len(content) == 0 {
		content = anthropicBlocks("Done.", nil)
	}
	if inBrowser {
		content = append(content, browserState(result.Tabs))
	}
	block["content"] = content
	return block
}

func browserState(tabs []Tab) object {
	state := object{"type": "browser_state", "tabs": append([]Tab{}, tabs...)}
	var changes []object
	for _, tab := range tabs {
		if tab.Opened {
			changes = append(changes, object{"type": "tab_opened", "tab_id": tab.ID})
		}
	}
	if changes != nil {
		state["state_changes"] = changes
	}
	return state
}

func decodeAnthropic(_ request, body []byte) (Reply, error) {
	var message struct {
		Content     []json.RawMessage
		StopReason  string                       `json:"stop_reason"`
		StopDetails struct{ Explanation string } `json:"stop_details"`
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return Reply{}, err
	}
	var out Reply
	for _, raw := range message.Content {
		var block struct {
			Type, Text, ID, Name string
			Input                json.RawMessage
			Toolset              string `json:"toolset_name"`
		}
		if err := json.Unmarshal(raw, &block); err != nil {
			return Reply{}, err
		}
		switch {
		case block.Type == "tool_use":
			out.Calls = append(out.Calls, ToolCall{ID: block.ID, Name: block.Name, Input: block.Input, toolset: block.Toolset})
		case block.Type == "text" && strings.TrimSpace(block.Text) == "":
			continue // the API writes such blocks, and does not take them back
		}
		out.Text += block.Text
		out.items = append(out.items, raw)
	}
	switch message.StopReason {
	case "":
		return Reply{}, errors.New("it holds no message")
	case "refusal":
		out.refusal = cmp.Or(message.StopDetails.Explanation, out.Text, "the model declined to answer")
	case "max_tokens", "model_context_window_exceeded":
		out.defect = cutOff
	case "schema_enforcement_failed":
		out.defect = "it did not fit its schema"
	}
	return out, nil
}
