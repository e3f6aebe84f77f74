package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

// openAI serves any endpoint that speaks OpenAI's chat completions.
type openAI struct {
	client *openai.Client
	base   openai.ChatCompletionRequest
}

func newOpenAI(model string, a endpoint, s Settings) (provider, error) {
	config := openai.DefaultConfig(a.key)
	config.BaseURL = cmp.Or(a.baseURL, config.BaseURL)
	config.HTTPClient = exactZero{newHTTPClient()}

	base := openai.ChatCompletionRequest{Model: model, ReasoningEffort: s.ReasoningEffort}
	accepts := openai.NewReasoningValidator().Validate
	// OpenAI's reasoning models take only the newer name for the limit, and some
	// other servers only the older one.
	older := base
	older.MaxTokens = s.MaxOutputTokens //nolint:staticcheck // Deprecated by OpenAI alone.
	base.MaxCompletionTokens = s.MaxOutputTokens
	if a.baseURL != "" && accepts(older) == nil {
		base = older
	}
	if s.Temperature != nil {
		base.Temperature = max(float32(*s.Temperature), nearZero)
		// Zero asks for the steadiest setting, and these models have only one.
		if *s.Temperature == 0 && accepts(base) != nil {
			base.Temperature = 0
		}
	}
	if err := accepts(base); err != nil {
		return nil, fmt.Errorf("openai/%s cannot take these options: %w", model, err)
	}
	return openAI{openai.NewClientWithConfig(config), base}, nil
}

func (o openAI) complete(ctx context.Context, r request) (reply, error) {
	call := o.base
	call.Messages = openAIMessages(r)
	switch r.format {
	case formatSchema:
		// Anthropic's compatible endpoint takes a schema only when it is strict.
		call.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "decision", Strict: true,
				Schema: json.RawMessage(r.schema)},
		}
	case formatJSON:
		call.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	case formatText:
	}

	response, err := o.client.CreateChatCompletion(ctx, call)
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return reply{}, &httpError{status: e.HTTPStatusCode, message: string(e.Body)}
	}
	if e, ok := errors.AsType[*openai.APIError](err); ok {
		if e.Code == "content_filter" || e.Code == "invalid_prompt" {
			return reply{refusal: e.Message}, nil
		}
		return reply{}, &httpError{status: e.HTTPStatusCode, kind: fmt.Sprint(e.Type, " ", e.Code), message: e.Message}
	}
	if err != nil {
		return reply{}, err
	}
	if len(response.Choices) == 0 {
		return reply{}, errors.New("it holds no choices")
	}
	choice := response.Choices[0]
	out := reply{
		text: choice.Message.Content, refusal: choice.Message.Refusal,
		truncated: choice.FinishReason == openai.FinishReasonLength,
		input:     response.Usage.PromptTokens, output: response.Usage.CompletionTokens,
	}
	for _, part := range choice.Message.MultiContent {
		out.text += part.Text
	}
	if choice.FinishReason == openai.FinishReasonContentFilter {
		out.refusal = cmp.Or(out.refusal, "stopped by the provider's content filter")
	}
	return out, nil
}

func openAIMessages(r request) []openai.ChatCompletionMessage {
	messages := []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: r.system}}
	roles := [2]string{openai.ChatMessageRoleUser, openai.ChatMessageRoleAssistant}
	for i, text := range r.turns {
		messages = append(messages, openai.ChatCompletionMessage{Role: roles[i%2], Content: text})
	}
	if r.image != nil {
		image := &openai.ChatMessageImageURL{URL: "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(r.image)}
		messages[1].Content, messages[1].MultiContent = "", []openai.ChatMessagePart{
			{Type: openai.ChatMessagePartTypeText, Text: r.turns[0]},
			{Type: openai.ChatMessagePartTypeImageURL, ImageURL: image},
		}
	}
	return messages
}

// nearZero stands for a temperature of 0, which go-openai would leave out, so
// that the server would use its default.
const nearZero = math.SmallestNonzeroFloat32

// exactZero puts the 0 back, because some servers raise a tiny temperature to
// their own floor. The pattern cannot occur inside a JSON string, where quotes
// are escaped.
type exactZero struct{ client *http.Client }

func (z exactZero) Do(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	body = bytes.Replace(body, []byte(`"temperature":1e-45`), []byte(`"temperature":0`), 1)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return z.client.Do(r)
}
