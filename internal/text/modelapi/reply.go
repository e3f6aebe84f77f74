package modelapi

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// MaxReply bounds a reply's body, so that a broken endpoint cannot fill the disk.
const MaxReply = 64 << 20

// Reply is what forge needs to know of a reply.
type Reply struct {
	Outcome trial.CallOutcome
	// Problem is the provider's own words, or says what is wrong with the reply.
	Problem string
	// Cut says that the reply stops before its end, without an error of its own.
	Cut bool
	// Usage has no cost. It is zero if the provider charges nothing for the call.
	Usage agent.Usage
}

// ReadReply reads a JSON body, a JSON array of chunks or a stream of server-sent events,
// as far as it goes. Tokens that it does not report are estimated.
func ReadReply(api trial.API, request Request, status int, body io.Reader) Reply {
	if status/100 != 2 {
		return readFailure(status, body)
	}
	if api.Free() {
		return Reply{Outcome: trial.CallAnswered}
	}
	var s replyState
	in := bufio.NewReader(body)
	switch firstByte(in) {
	case '{':
		s.readObject(in)
	case '[':
		s.readArray(in)
	default:
		s.readEvents(in)
	}

	reply := Reply{Outcome: trial.CallAnswered}
	switch {
	case s.failure != nil:
		e := s.failure.inReply(http.StatusOK)
		reply.Outcome, reply.Problem = e.Cause().outcome(), "an error inside the reply: "+e.problem()
	case !s.ended:
		reply.Outcome, reply.Problem, reply.Cut = trial.CallFailed, "the reply is cut short, or is not a model's", true
	}
	reply.Usage = s.counts.usage(api)
	if s.paidTool {
		reply.Usage.PaidToolRequests = 1
	}
	if reply.Outcome == trial.CallAnswered || s.text > 0 || reply.Usage.Tokens() > 0 {
		reply.Usage = Estimate(reply.Usage, request, s.text, reply.Outcome != trial.CallAnswered)
	}
	return reply
}

// Estimate makes u the usage of one request. It fills in the counts that the provider
// left out, or that a partial reply did not reach, from the bytes of output.
func Estimate(u agent.Usage, request Request, output int, partial bool) agent.Usage {
	u.Requests = 1
	if u.InputTokens > 0 && !partial {
		return u
	}
	u.EstimatedRequests = 1
	u.InputTokens = cmp.Or(u.InputTokens, request.Tokens)
	u.OutputTokens = max(u.OutputTokens, (output+bytesPerToken-1)/bytesPerToken)
	return u
}

func firstByte(in *bufio.Reader) byte {
	for {
		next, err := in.Peek(1)
		if err != nil {
			return 0
		}
		if len(bytes.TrimSpace(next)) > 0 {
			return next[0]
		}
		_, _ = in.Discard(1) // it has been buffered
	}
}

// chunk is a whole reply or one event of a stream, in any provider's format.
type chunk struct {
	Type          string          `json:"type"`
	Usage         *counts         `json:"usage"`
	UsageMetadata *counts         `json:"usageMetadata"`
	Error         *providerError  `json:"error"`
	Response      *chunk          `json:"response"`
	Message       json.RawMessage `json:"message"`
	Code          any             `json:"code"`
	Choices       []struct {
		FinishReason   string         `json:"finish_reason"`
		Error          *providerError `json:"error"`
		Delta, Message any
	} `json:"choices"`
	Candidates []struct {
		FinishReason string         `json:"finishReason"`
		Content      any            `json:"content"`
		Grounding    map[string]any `json:"groundingMetadata"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Delta, Content, Output any
}

// replyState is what a reply's chunks have shown so far.
type replyState struct {
	counts counts
	// text counts the bytes that the model wrote.
	text     int
	ended    bool
	paidTool bool
	failure  *providerError
}

// lastEvents are the types of event that end a stream of Messages or Responses.
var lastEvents = []string{"message_stop", "response.completed", "response.incomplete"}

func (s *replyState) add(c chunk) {
	if usage := cmp.Or(c.Usage, c.UsageMetadata); usage != nil {
		s.counts.raise(*usage)
		s.paidTool = s.paidTool || usage.ToolUse.Searches > 0
	}
	s.failure = cmp.Or(s.failure, c.failure())
	s.ended = s.ended || slices.Contains(lastEvents, c.Type) || c.PromptFeedback.BlockReason != ""
	s.text += written(c.Delta) + written(c.Content) + written(c.Output)
	for _, choice := range c.Choices {
		s.ended = s.ended || choice.FinishReason != ""
		s.text += written(choice.Delta) + written(choice.Message)
	}
	for _, candidate := range c.Candidates {
		s.ended = s.ended || candidate.FinishReason != ""
		s.text += written(candidate.Content)
		s.paidTool = s.paidTool || len(candidate.Grounding) > 0
	}
	s.paidTool = s.paidTool || callsPaidTool(c.Output)
	if c.Response != nil {
		s.paidTool = s.paidTool || callsPaidTool(c.Response.Output)
		s.add(chunk{Usage: c.Response.Usage, Error: c.Response.Error})
	}
	var inner chunk
	switch {
	case c.Type == "message_start" && decoded(json.Unmarshal(c.Message, &inner)):
		s.add(chunk{Usage: inner.Usage})
	case s.failure == nil && (c.Type == "error" || c.Type == "response.failed"):
		s.failure = &providerError{Code: c.Code, Message: string(c.Message)}
	}
}

// paidTools are the items in a response's output that OpenAI charges for beyond their tokens.
var paidTools = []string{"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call"}

func callsPaidTool(output any) bool {
	items, _ := output.([]any)
	return slices.ContainsFunc(items, func(item any) bool {
		fields, _ := item.(map[string]any)
		kind, _ := fields["type"].(string)
		return slices.Contains(paidTools, kind)
	})
}

// written counts the bytes of the strings in a value, less its labels.
func written(value any) (size int) {
	switch v := value.(type) {
	case string:
		return len(v)
	case []any:
		for _, item := range v {
			size += written(item)
		}
	case map[string]any:
		for key, item := range v {
			if key != "type" && key != "role" && key != "id" {
				size += written(item)
			}
		}
	}
	return size
}

// decoded takes a value with a field of an unexpected type, since the rest is still read.
func decoded(err error) bool {
	_, otherType := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || otherType
}

func (s *replyState) readObject(in io.Reader) {
	var c chunk
	if decoded(json.NewDecoder(in).Decode(&c)) {
		s.add(c)
		s.ended = true
	}
}

func (s *replyState) readArray(in io.Reader) {
	array := json.NewDecoder(in)
	_, err := array.Token()
	for decoded(err) && array.More() {
		var c chunk
		err = array.Decode(&c)
		s.add(c)
	}
	_, err = array.Token()
	s.ended = err == nil
}

func (s *replyState) readEvents(in io.Reader) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxReply)
	var data []byte
	dispatch := func() {
		var c chunk
		if string(bytes.TrimSpace(data)) == "[DONE]" {
			s.ended = true
		} else if len(data) > 0 && decoded(json.Unmarshal(data, &c)) {
			s.add(c)
		}
		data = data[:0]
	}
	for lines.Scan() {
		line := lines.Bytes()
		value, isData := bytes.CutPrefix(line, []byte("data:"))
		switch {
		case len(line) == 0:
			dispatch()
		// Gemini ends a stream that fails with an error that is no event.
		case isData || bytes.IndexByte([]byte("{} "), line[0]) >= 0:
			data = append(data, value...)
		}
	}
	dispatch()
}
