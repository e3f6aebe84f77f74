package llm

import (
	"cmp"
	"encoding/json"
	"errors"
)

// encodeOpenAI writes a request for any endpoint that speaks OpenAI's chat completions.
// The computer tool exists only in the Responses API.
func encodeOpenAI(r request) httpRequest {
	if r.Tool != "" {
		return encodeResponses(r)
	}
	messages := []object{{"role": "system", "content": r.System}}
	for _, turn := range r.Turns {
		var content any = turn.Text
		if turn.Image != nil {
			image := object{"type": "image_url", "image_url": object{"url": dataURL(turn.Image)}}
			content = []object{{"type": "text", "text": turn.Text}, image}
		}
		messages = append(messages, object{"role": "user", "content": content})
		if turn.Reply.Text != "" {
			messages = append(messages, object{"role": "assistant", "content": turn.Reply.Text})
		}
	}
	body := object{"model": r.model, "messages": messages}
	setUnlessZero(body, "temperature", r.temperature())
	setUnlessZero(body, "reasoning_effort", r.settings.ReasoningEffort)
	if r.accepts.newLimitName {
		setUnlessZero(body, "max_completion_tokens", r.settings.MaxOutputTokens)
	} else {
		setUnlessZero(body, "max_tokens", r.settings.MaxOutputTokens)
	}
	switch r.format() {
	case formatSchema:
		// Anthropic's compatible endpoint takes a schema only when it is strict.
		schema := object{"name": "decision", "strict": true, "schema": r.menu.schema()}
		body["response_format"] = object{"type": formatSchema, "json_schema": schema}
	case formatJSON:
		body["response_format"] = object{"type": formatJSON}
	}
	return httpRequest{path: "/chat/completions", body: body}
}

func decodeOpenAI(r request, body []byte) (Reply, error) {
	if r.Tool != "" {
		return decodeResponses(body)
	}
	var completion struct {
		Fingerprint string `json:"system_fingerprint"`
		Choices     []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content textOrParts
				Refusal string
			}
		}
	}
	if err := json.Unmarshal(body, &completion); err != nil {
		return Reply{}, err
	}
	if len(completion.Choices) == 0 {
		return Reply{}, errors.New("it holds no choices")
	}
	choice := completion.Choices[0]
	out := Reply{
		Text: string(choice.Message.Content), refusal: choice.Message.Refusal,
		fromOllama: completion.Fingerprint == "fp_ollama",
	}
	switch choice.FinishReason {
	case "length":
		out.defect = cutOff
	case "content_filter":
		out.refusal = cmp.Or(out.refusal, filtered)
	}
	return out, nil
}

// textOrParts is a message's content, which some servers give as a list of parts.
type textOrParts string

func (t *textOrParts) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, part := range parts {
		*t += textOrParts(part.Text)
	}
	return nil
}
