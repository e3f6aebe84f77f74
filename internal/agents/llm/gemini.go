package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/genai"
)

type gemini struct {
	models *genai.Models
	model  string
	base   genai.GenerateContentConfig
}

func newGemini(model string, a endpoint, s Settings) (provider, error) {
	// With a key and an HTTP client given, the SDK has nothing to look up, so the
	// context is not used.
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		APIKey: a.key, Backend: genai.BackendGeminiAPI,
		HTTPClient: newHTTPClient(), HTTPOptions: genai.HTTPOptions{BaseURL: a.baseURL},
	})
	if err != nil {
		// The SDK's errors print its whole configuration.
		return nil, errors.New(a.redact(err.Error()))
	}
	g := gemini{models: client.Models, model: model}
	g.base.MaxOutputTokens = int32(s.MaxOutputTokens)
	if s.Temperature != nil {
		g.base.Temperature = new(float32(*s.Temperature))
	}
	if s.ReasoningEffort != "" {
		g.base.ThinkingConfig = &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(s.ReasoningEffort))}
	}
	return g, nil
}

// geminiRefusals are the reasons to stop that are a matter of content.
var geminiRefusals = []genai.FinishReason{
	genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonBlocklist, genai.FinishReasonLanguage,
	genai.FinishReasonProhibitedContent, genai.FinishReasonSPII, genai.FinishReasonImageSafety, genai.FinishReasonModelArmor,
}

func (g gemini) complete(ctx context.Context, r request) (reply, error) {
	config := g.base
	config.SystemInstruction = genai.NewContentFromText(r.system, genai.RoleUser)
	if r.format != formatText {
		config.ResponseMIMEType = "application/json"
	}
	if r.format == formatSchema {
		config.ResponseJsonSchema = json.RawMessage(r.schema)
	}
	var contents []*genai.Content
	roles := [2]genai.Role{genai.RoleUser, genai.RoleModel}
	for i, text := range r.turns {
		contents = append(contents, genai.NewContentFromText(text, roles[i%2]))
	}
	if r.image != nil {
		contents[0].Parts = append(contents[0].Parts, genai.NewPartFromBytes(r.image, "image/jpeg"))
	}

	response, err := g.models.GenerateContent(ctx, g.model, contents, &config)
	if e, ok := errors.AsType[genai.APIError](err); ok {
		return reply{}, geminiError(e)
	}
	if err != nil {
		return reply{}, err
	}
	return geminiReply(response)
}

func geminiReply(response *genai.GenerateContentResponse) (reply, error) {
	var out reply
	if u := response.UsageMetadata; u != nil {
		// Thinking is billed as output, and counted apart from it.
		out.input, out.output = int(u.PromptTokenCount), int(u.CandidatesTokenCount+u.ThoughtsTokenCount)
	}
	if f := response.PromptFeedback; f != nil && f.BlockReason != "" {
		out.refusal = "the prompt was blocked: " + string(f.BlockReason)
		return out, nil
	}
	if len(response.Candidates) == 0 || response.Candidates[0] == nil {
		return reply{}, errors.New("it holds no candidates")
	}
	candidate := response.Candidates[0]
	if slices.Contains(geminiRefusals, candidate.FinishReason) {
		out.refusal = "the answer was stopped: " + string(candidate.FinishReason)
	}
	out.truncated = candidate.FinishReason == genai.FinishReasonMaxTokens
	if candidate.Content != nil {
		for _, part := range candidate.Content.Parts {
			if part != nil && !part.Thought {
				out.text += part.Text
			}
		}
	}
	return out, nil
}

// geminiError reads the details, where Google puts what others put in the status
// and the headers: a bad key is a 400, and the delay is in the body.
func geminiError(e genai.APIError) *httpError {
	out := &httpError{status: e.Code, kind: e.Status, message: e.Message}
	for _, detail := range e.Details {
		if delay, err := time.ParseDuration(fmt.Sprint(detail["retryDelay"])); err == nil {
			out.retryAfter = delay
		}
		if reason, ok := detail["reason"].(string); ok {
			out.kind += " " + reason
		}
		if strings.Contains(fmt.Sprint(detail["violations"]), "PerDay") {
			out.kind += " insufficient_quota"
		}
	}
	return out
}
