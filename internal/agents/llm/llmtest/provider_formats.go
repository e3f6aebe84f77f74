package llmtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"

	"github.com/forge/forge/trial"
)

// encode returns a reply in the parts in which it is sent.
func encode(call Call, a Answer) (contentType string, parts []string) {
	const plain, stream = "application/json", "text/event-stream"
	whole, events := formats[call.Route.API](call, a.Text)
	if a.Status >= http.StatusMultipleChoices {
		whole, events = errorBody(a.Status, a.Text), nil
	}
	if !call.Stream || events == nil || a.Raw != "" {
		body := cmp.Or(a.Raw, marshal(whole))
		return plain, []string{body[:len(body)/2], body[len(body)/2:]}
	}
	if a.Overloaded {
		events = []object{events[0], errorBody(http.StatusServiceUnavailable, "Overloaded")}
	}
	if call.Route.API == trial.GenerateContent && call.Request.URL.Query().Get("alt") != "sse" {
		return plain, []string{"[" + marshal(events[0]), ",\r\n" + marshal(events[1]), "]"}
	}
	for _, event := range events {
		name := ""
		if event["type"] != nil {
			name = fmt.Sprintf("event: %s\n", event["type"])
		}
		parts = append(parts, name+"data: "+marshal(event)+"\n\n")
	}
	if call.Route.API == trial.ChatCompletions && !a.Overloaded {
		parts = append(parts, "data: [DONE]\n\n")
	}
	return stream, parts
}

func marshal(v any) string {
	text, _ := json.Marshal(v) // it holds only strings and numbers
	return string(text)
}

func with(base, more object) object {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func errorBody(status int, message string) object {
	return object{"type": "error", "error": object{"type": "api_error", "code": status, "message": message}}
}

// formats give a reply whole, and as the events of a stream.
var formats = map[trial.API]func(call Call, text string) (object, []object){
	trial.ChatCompletions: chatCompletion, trial.Responses: response, trial.Messages: message, trial.GenerateContent: content,
	trial.Embeddings: func(Call, string) (object, []object) {
		return object{
			"object": "list", "data": []object{{"object": "embedding", "index": 0, "embedding": []float64{1, 0}}},
			"usage": object{"prompt_tokens": InputTokens, "total_tokens": InputTokens},
		}, nil
	},
	trial.CountTokens: func(Call, string) (object, []object) {
		return object{"input_tokens": InputTokens, "totalTokens": InputTokens}, nil
	},
	trial.ListModels: func(Call, string) (object, []object) {
		return object{"data": []object{{"id": "m"}}, "has_more": false, "models": []object{{"name": "models/m"}}}, nil
	},
	"": func(Call, string) (object, []object) { return nil, nil },
}

// halves parts a text between two characters.
func halves(text string) (string, string) {
	runes := []rune(text)
	return string(runes[:len(runes)/2]), string(runes[len(runes)/2:])
}

func chatCompletion(call Call, text string) (object, []object) {
	head := object{"id": fmt.Sprint("chatcmpl-", call.N), "object": "chat.completion.chunk", "created": 1, "model": call.Model}
	usage := object{
		"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
		"prompt_tokens_details": object{"cached_tokens": CachedTokens},
	}
	choice := func(key string, value object, finish any) object {
		return with(head, object{"choices": []object{{"index": 0, key: value, "finish_reason": finish}}})
	}
	first, second := halves(text)
	events := []object{
		choice("delta", object{"role": "assistant", "content": first}, nil),
		choice("delta", object{"content": second}, nil), choice("delta", object{}, "stop"),
	}
	if bytes.Contains(call.Body, []byte("include_usage")) {
		events = append(events, with(head, object{"choices": []object{}, "usage": usage}))
	}
	whole := choice("message", object{"role": "assistant", "content": text}, "stop")
	return with(whole, object{"object": "chat.completion", "usage": usage}), events
}

func response(call Call, text string) (object, []object) {
	head := object{
		"id": fmt.Sprint("resp_", call.N), "object": "response", "created_at": 1, "model": call.Model,
		"status": "in_progress", "output": []object{}, "error": nil,
	}
	item := object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": []object{}}
	part := object{"type": "output_text", "text": "", "annotations": []object{}}
	whole := with(head, object{
		"status": "completed", "output": []object{with(item, object{"content": []object{with(part, object{"text": text})}})},
		"usage": object{
			"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
			"input_tokens_details": object{"cached_tokens": CachedTokens},
		},
	})
	at := object{"item_id": "msg_1", "output_index": 0, "content_index": 0}
	first, second := halves(text)
	return whole, []object{
		{"type": "response.created", "response": head},
		{"type": "response.output_item.added", "output_index": 0, "item": item},
		with(at, object{"type": "response.content_part.added", "part": part}),
		with(at, object{"type": "response.output_text.delta", "delta": first}),
		with(at, object{"type": "response.output_text.delta", "delta": second}),
		{"type": "response.completed", "response": whole},
	}
}

func message(call Call, text string) (object, []object) {
	usage := object{"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1}
	head := object{
		"id": fmt.Sprint("msg_", call.N), "type": "message", "role": "assistant", "model": call.Model,
		"content": []object{}, "usage": usage,
	}
	whole := with(head, object{
		"content": []object{{"type": "text", "text": text}}, "stop_reason": "end_turn",
		"usage": with(usage, object{"output_tokens": OutputTokens}),
	})
	first, second := halves(text)
	return whole, []object{
		{"type": "message_start", "message": head},
		{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}},
		{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": first}},
		{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": second}},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": "end_turn"}, "usage": object{"output_tokens": OutputTokens}},
		{"type": "message_stop"},
	}
}

func content(_ Call, text string) (object, []object) {
	chunk := func(text string, end object) object {
		said := object{"content": object{"role": "model", "parts": []object{{"text": text}}}}
		usage := object{"promptTokenCount": InputTokens}
		if end != nil {
			usage = with(usage, object{
				"cachedContentTokenCount": CachedTokens, "candidatesTokenCount": OutputTokens - 4, "thoughtsTokenCount": 4,
			})
		}
		return object{"candidates": []object{with(said, end)}, "usageMetadata": usage}
	}
	stop := object{"finishReason": "STOP"}
	first, second := halves(text)
	return chunk(text, stop), []object{chunk(first, nil), chunk(second, stop)}
}
