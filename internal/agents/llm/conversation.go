package llm

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"strings"

	"github.com/forge/forge/agent"
)

// The vendors' own tools.
const (
	ComputerTool = "computer"
	BrowserTool  = "browser"
)

// Conversation is all that a request holds, in no service's format. Turns may be added
// and never changed, because providers bind a model's thinking to what came before it.
type Conversation struct {
	System string
	// Tool is the vendor's own tool, if any, and Screen the size of its screenshots.
	Tool   string
	Screen image.Point
	// Functions are offered beside the tool.
	Functions Menu
	Turns     []Turn
}

// Turn is a message to the model, with the model's reply unless it is the last.
type Turn struct {
	// Results answer the calls of the turn before, in order.
	Results []ToolResult
	Text    string
	// Image is a JPEG or a PNG, or nil.
	Image []byte
	Reply Reply
}

// Reply is what a model answered.
type Reply struct {
	Text  string
	Calls []ToolCall

	// items are the reply as the service wrote it. They go back unchanged, with the
	// thinking, reasoning items and thought signatures that they hold.
	items []json.RawMessage
	// refusal is why the model or its provider's filter would not answer.
	refusal string
	// defect is why the reply must not be acted on, such as [cutOff].
	defect     string
	fromOllama bool
	usage      agent.Usage
}

const cutOff = "it was cut off at the output limit, so keep it shorter"

// ToolCall is one use of a tool or a function.
type ToolCall struct {
	ID, Name string
	// Input is the call's arguments, in the vendor's format.
	Input json.RawMessage
	// Confirm, unless empty, is why the provider wants the user to agree first.
	Confirm string

	// toolset is Anthropic's name for the tool, and checks are OpenAI's pending safety checks.
	toolset string
	checks  json.RawMessage
}

// ToolResult is what came of a call.
type ToolResult struct {
	Call   ToolCall
	Text   string
	Failed bool
	// Confirmed says that the user agreed to the call. Nothing else acknowledges it.
	Confirmed bool
	Image     []byte
	// URL is the page's address, which Gemini requires, and Tabs are for [BrowserTool].
	URL  string
	Tabs []Tab
}

// Tab is an open tab, as Anthropic's browser tools report it.
type Tab struct {
	ID     string `json:"tab_id"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Active bool   `json:"active,omitempty"`
	// Opened says that the call opened it.
	Opened bool `json:"-"`
}

// Continue gets the reply to a conversation's last turn, and keeps it there. A reply that
// is cut off, malformed or empty is asked for again, as often as the settings allow.
func (s *Session) Continue(ctx context.Context, c *Conversation) (Reply, error) {
	last := &c.Turns[len(c.Turns)-1]
	for corrections := 0; ; corrections++ {
		out, err := s.ask(ctx, s.newRequest(*c, nil))
		if err != nil {
			return Reply{}, err
		}
		if out.defect == "" && len(out.Calls) == 0 && strings.TrimSpace(out.Text) == "" {
			out.defect = "it was empty"
		}
		if out.defect == "" {
			last.Reply = out
			return out, nil
		}
		if corrections >= s.client.settings.Corrections {
			return Reply{}, &Failure{agent.Nonsense, fmt.Sprintf("no usable reply in %d: %s", corrections+1, out.defect)}
		}
		s.note("unusable reply: %s", out.defect)
		last.Text += fmt.Sprintf("\nYour reply was not used: %s. Call a tool, or give your final answer.", out.defect)
	}
}

// object is a JSON object. Its keys are written in order, so equal requests are equal bytes.
type object = map[string]any

func mediaType(picture []byte) string {
	if bytes.HasPrefix(picture, []byte("\x89PNG")) {
		return "image/png"
	}
	return "image/jpeg"
}

func dataURL(picture []byte) string {
	return "data:" + mediaType(picture) + ";base64," + base64.StdEncoding.EncodeToString(picture)
}

// setUnlessZero leaves out what the user did not set.
func setUnlessZero[T comparable](o object, key string, value T) {
	var zero T
	if value != zero {
		o[key] = value
	}
}
