package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// thinkingBudgets are the tokens for each effort, for the models that take no thinking level.
var thinkingBudgets = map[string]int{"none": 0, "minimal": 1024, "low": 1024, "medium": 8192, "high": 24576}

// encodeGemini writes a request to generateContent.
func encodeGemini(r request) httpRequest {
	var contents []object
	for _, turn := range r.Turns {
		contents = append(contents, object{"role": "user", "parts": geminiParts(turn)})
		if said := turn.Reply; said.items != nil {
			contents = append(contents, object{"role": "model", "parts": said.items})
		} else if said.Text != "" {
			contents = append(contents, object{"role": "model", "parts": []object{{"text": said.Text}}})
		}
	}
	body := object{
		"contents": contents, "systemInstruction": object{"parts": []object{{"text": r.System}}},
		"generationConfig": geminiConfig(r),
	}
	if r.Tool != "" {
		var functions []object
		for _, f := range r.Functions {
			functions = append(functions, object{"name": f.Action, "description": f.Doc, "parametersJsonSchema": f.parameters()})
		}
		body["tools"] = []object{
			{"computerUse": object{"environment": "ENVIRONMENT_BROWSER"}}, {"functionDeclarations": functions},
		}
	}
	model := r.model
	if !strings.HasPrefix(model, "models/") && !strings.HasPrefix(model, "tunedModels/") {
		model = "models/" + model
	}
	path := url.URL{Path: "/v1beta/" + model + ":generateContent"}
	return httpRequest{path: path.EscapedPath(), body: body}
}

func geminiConfig(r request) object {
	config := object{}
	setUnlessZero(config, "temperature", r.temperature())
	setUnlessZero(config, "maxOutputTokens", r.settings.MaxOutputTokens)
	if effort := r.settings.ReasoningEffort; r.accepts.thinkingBudget {
		config["thinkingConfig"] = object{"thinkingBudget": thinkingBudgets[strings.ToLower(effort)]}
	} else if effort != "" {
		config["thinkingConfig"] = object{"thinkingLevel": strings.ToUpper(effort)}
	}
	if r.format() != formatText {
		config["responseMimeType"] = "application/json"
	}
	if r.format() == formatSchema {
		config["responseJsonSchema"] = withPropertyOrdering(r.menu.schema())
	}
	return config
}

// withPropertyOrdering states the order of each object's keys. Gemini would sort them, and
// so make the model write a step's fields before it has chosen the action.
func withPropertyOrdering(s *jsonschema.Schema) *jsonschema.Schema {
	if s.PropertyOrder != nil {
		s.Extra = object{"propertyOrdering": s.PropertyOrder}
	}
	for _, property := range s.Properties {
		withPropertyOrdering(property)
	}
	for _, variant := range s.AnyOf {
		withPropertyOrdering(variant)
	}
	return s
}

func geminiParts(turn Turn) []object {
	inline := func(picture []byte) object {
		return object{"inlineData": object{"mimeType": mediaType(picture), "data": picture}}
	}
	var parts []object
	for i, result := range turn.Results {
		response := object{"url": result.URL}
		if result.Failed {
			response["error"] = result.Text
		} else {
			setUnlessZero(response, "output", result.Text)
		}
		if result.Confirmed {
			response["safety_acknowledgement"] = "true"
		}
		// A part of text would start a new turn, and end the model's train of thought.
		if i == len(turn.Results)-1 {
			setUnlessZero(response, "note", turn.Text)
		}
		answer := object{"name": result.Call.Name, "response": response, "parts": []object{inline(result.Image)}}
		setUnlessZero(answer, "id", result.Call.ID)
		parts = append(parts, object{"functionResponse": answer})
	}
	if parts == nil {
		parts = []object{{"text": turn.Text}}
	}
	if turn.Image != nil {
		parts = append(parts, inline(turn.Image))
	}
	return parts
}

var (
	// geminiRefusals are the reasons to stop that are a matter of content.
	geminiRefusals = []string{
		"SAFETY", "RECITATION", "BLOCKLIST", "LANGUAGE", "PROHIBITED_CONTENT", "SPII",
		"IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "MODEL_ARMOR", "ESCALATION",
	}
	geminiMalformed = []string{"MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE"}
)

func decodeGemini(_ request, body []byte) (Reply, error) {
	var response struct {
		PromptFeedback struct{ BlockReason string }
		Candidates     []struct {
			FinishReason string
			Content      struct{ Parts []json.RawMessage }
		}
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return Reply{}, err
	}
	if reason := response.PromptFeedback.BlockReason; reason != "" {
		return Reply{refusal: "the prompt was blocked: " + reason}, nil
	}
	if len(response.Candidates) == 0 {
		return Reply{}, errors.New("it holds no candidates")
	}
	candidate := response.Candidates[0]
	out := Reply{items: candidate.Content.Parts}
	switch reason := candidate.FinishReason; {
	case slices.Contains(geminiRefusals, reason):
		out.refusal = "the answer was stopped: " + reason
	case slices.Contains(geminiMalformed, reason):
		out.defect = "it was malformed (" + reason + ")"
	case reason == "MAX_TOKENS", reason == "CONTINUATION":
		out.defect = cutOff
	case reason == "MISSING_THOUGHT_SIGNATURE", reason == "PUP_LIMITED_DISABLED":
		return Reply{}, errors.New("the provider stopped it with " + reason)
	}
	for _, raw := range out.items {
		if err := out.addGeminiPart(raw); err != nil {
			return Reply{}, err
		}
	}
	return out, nil
}

func (r *Reply) addGeminiPart(raw json.RawMessage) error {
	var part struct {
		Text         string
		Thought      bool
		FunctionCall *struct {
			ID, Name string
			Args     json.RawMessage
		}
	}
	if err := json.Unmarshal(raw, &part); err != nil {
		return err
	}
	if !part.Thought {
		r.Text += part.Text
	}
	f := part.FunctionCall
	if f == nil {
		return nil
	}
	call := ToolCall{ID: f.ID, Name: f.Name, Input: f.Args}
	var args struct {
		Safety *struct{ Decision, Explanation string } `json:"safety_decision"`
	}
	_ = json.Unmarshal(f.Args, &args) // a decision of another shape still sets Safety, and is asked about
	if s := args.Safety; s != nil {
		switch strings.ToLower(s.Decision) {
		case "regular", "allow", "allowed":
		case "block", "blocked":
			r.refusal = "the action was blocked: " + cmp.Or(s.Explanation, unexplained)
		default:
			call.Confirm = cmp.Or(s.Explanation, unexplained)
		}
	}
	r.Calls = append(r.Calls, call)
	return nil
}
