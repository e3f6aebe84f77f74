package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// A conversation that passes one of these begins anew, from the task and the actions so far.
// Dropping its older screenshots would void the model's thinking and the provider's cache.
const (
	maxImages     = 12
	maxImageBytes = 6 << 20
	maxTextBytes  = 150 << 10
)

const handOver = "After your next reply, the earlier screenshots and results will be dropped. " +
	"Beside your next action, write down every fact from them that you will still need."

// vendorTool is what differs between the vendors' computer-use tools. The browser's
// 1280 by 720 pixels are within every vendor's limits, so no screenshot is scaled.
type vendorTool struct {
	// run makes one call of the tool. Its error is a [*notDone] unless the trial must end.
	run func(*computerUse, context.Context, llm.ToolCall) (llm.ToolResult, error)
	// pictured, if set, says which results must hold a screenshot. No message then has one of
	// its own, but the first if opensPictured. Otherwise each message ends with one.
	pictured      func(llm.ToolCall) bool
	opensPictured bool
	png           bool
	// grid is how many units span the screenshot each way, or 0 for pixels.
	grid float64
	// navigates says that the tool can open an address.
	navigates bool
	// skipped is the result of a call after one that failed.
	skipped string
}

const skipped = "Not executed: an earlier action in this turn failed."

// vendorTools are by service and the option tool.
var vendorTools = map[[2]string]vendorTool{
	{"anthropic", llm.ComputerTool}: {
		run: (*computerUse).runAnthropic, opensPictured: true,
		skipped: "Not executed: an earlier computer action in this turn failed.",
	},
	{"anthropic", llm.BrowserTool}: {run: (*computerUse).runBrowser, opensPictured: true, navigates: true, skipped: skipped},
	{"openai", llm.ComputerTool}: {
		run: (*computerUse).runOpenAI, skipped: skipped,
		pictured: func(call llm.ToolCall) bool { return call.Name == llm.ComputerTool },
	},
	{"gemini", llm.ComputerTool}: {
		run: (*computerUse).runGemini, opensPictured: true, png: true, grid: 1000, navigates: true, skipped: skipped,
		pictured: func(llm.ToolCall) bool { return true },
	},
}

// notDone is why a call was not carried out. The model is told, and goes on.
type notDone struct{ why string }

func (n *notDone) Error() string { return n.why }

func refuse(format string, args ...any) error { return &notDone{fmt.Sprintf(format, args...)} }

// computerUse plays the acting turns of a trial with a vendor's own tool.
type computerUse struct {
	*trialRun
	// chat is nil when the next turn is to begin a new one, with carried in its first message.
	chat    *llm.Conversation
	carried string
	// ending says that the conversation ends with the next reply.
	ending bool

	// seen is the page in the model's latest screenshot, and unseen says that there have been steps since.
	seen   agent.Observation
	unseen bool
	screen screen
	// shown and told are the screenshot and the notices that the model was last sent.
	shown []byte
	told  string

	// moreFollows says that the action under way is not the last of its reply.
	moreFollows bool
	pointer     [2]float64
	nativeUI
	tabs tabIDs
	// asked says that the last reply was a question, and conclusion that a call has ended the phase.
	asked      bool
	conclusion *strategy.Conclusion
}

// take gets one reply and carries out its calls. It returns a conclusion if that ends the phase.
func (c *computerUse) take(ctx context.Context, turn strategy.Turn) (*strategy.Conclusion, error) {
	if turn.N == 1 || c.chat == nil {
		if err := c.begin(turn); err != nil {
			return nil, err
		}
	}
	reply, err := c.session.Continue(ctx, c.chat)
	c.logNotes()
	if err != nil {
		return nil, err
	}
	if remark := oneLine(reply.Text, 4000); remark != "" {
		fmt.Fprintf(&c.log, "%s %d: %s\n", turn.Role, turn.N, remark)
		c.history = append(c.history, "You wrote: "+remark)
	}
	for _, call := range reply.Calls {
		fmt.Fprintf(&c.log, "%s %d: %s %s\n", turn.Role, turn.N, call.Name, oneLine(string(call.Input), 2000))
	}

	var next llm.Turn
	if len(reply.Calls) == 0 {
		next.Text, err = c.answerText(ctx, strings.TrimSpace(reply.Text))
	} else {
		c.asked = false
		next.Results, err = c.runCalls(ctx, reply.Calls)
	}
	if err != nil || c.conclusion != nil {
		return c.conclusion, err
	}
	return nil, c.send(next)
}

func (c *computerUse) begin(turn strategy.Turn) error {
	c.conclusion, c.ending, c.told, c.shown = nil, false, "", nil
	first := llm.Turn{Text: c.briefing(turn) + c.carried + c.notices()}
	c.carried = ""
	c.tabs.follow(agent.Action{}, agent.Result{Observation: c.page})
	c.tabs.reported = c.tabs.issued
	screenshot, err := c.screen.picture(c.page)
	if err != nil {
		return err
	}
	if c.vendor.opensPictured {
		first.Image = screenshot
	}
	if first.Image != nil || turn.N == 1 {
		c.markSeen()
	}
	c.chat = &llm.Conversation{
		System: c.toolPrompt(turn.Role), Tool: c.settings.Tool, Screen: c.screen.size, Functions: c.functions(),
		Turns: []llm.Turn{first},
	}
	return nil
}

// runCalls carries out a reply's calls in order, up to the first that is not done.
func (c *computerUse) runCalls(ctx context.Context, calls []llm.ToolCall) ([]llm.ToolResult, error) {
	var results []llm.ToolResult
	stopped := false
	for i, call := range calls {
		c.moreFollows = i < len(calls)-1
		result := llm.ToolResult{Failed: true, Text: c.vendor.skipped}
		var err error
		if !stopped {
			result, err = c.runCall(ctx, call)
		}
		if err != nil || c.conclusion != nil {
			return nil, err
		}
		// The provider takes no result of such a call without the user's agreement.
		c.ending = c.ending || call.Confirm != "" && !result.Confirmed
		stopped = result.Failed
		result.Call, result.URL, result.Tabs = call, c.page.URL, c.tabs.list()
		if c.vendor.pictured != nil && c.vendor.pictured(call) {
			if result.Image, err = c.screen.picture(c.page); err != nil {
				return nil, err
			}
		}
		results = append(results, result)
	}
	return results, nil
}

func (c *computerUse) runCall(ctx context.Context, call llm.ToolCall) (llm.ToolResult, error) {
	if call.Confirm != "" {
		if agreed, err := c.confirm(ctx, call); err != nil || !agreed {
			return llm.ToolResult{}, err
		}
	}
	run := c.vendor.run
	if c.isFunction(call.Name) {
		run = (*computerUse).runFunction
	}
	result, err := run(c, ctx, call)
	if _, ok := errors.AsType[*notDone](err); ok {
		result = llm.ToolResult{Failed: true, Text: "Not done: " + err.Error()}
		err = nil
	}
	result.Confirmed = call.Confirm != ""
	return result, err
}

// send adds a turn to the conversation, with the page as it is now.
func (c *computerUse) send(next llm.Turn) error {
	if c.ending {
		c.endChat(next.Results)
		return nil
	}
	next.Text = strings.TrimSpace(next.Text + "\n" + c.notices())
	screenshot, err := c.screen.picture(c.page)
	if err != nil {
		return err
	}
	hasIt := bytes.Equal(c.screen.jpeg, c.shown)
	for _, result := range next.Results {
		hasIt = hasIt || bytes.Equal(result.Image, screenshot)
	}
	if !hasIt && c.vendor.pictured == nil {
		next.Image = screenshot
	}
	c.chat.Turns = append(c.chat.Turns, next)
	switch full := fullness(c.chat); {
	case full >= 2:
		// One reply asked for more than a request may hold.
		c.endChat(next.Results)
		return nil
	case full >= 1:
		c.ending = true
		c.chat.Turns[len(c.chat.Turns)-1].Text += "\n" + handOver
	}
	if hasIt || next.Image != nil {
		c.markSeen()
	}
	return nil
}

// endChat drops the conversation, and carries the latest of its unsent results over to the next.
func (c *computerUse) endChat(results []llm.ToolResult) {
	c.chat = nil
	for _, result := range slices.Backward(results) {
		if result.Text != "" && len(c.carried) < maxTextBytes/3 {
			c.carried = fmt.Sprintf("The result of your last %s:\n%s\n\n%s", result.Call.Name, result.Text, c.carried)
		}
	}
}

func (c *computerUse) markSeen() { c.seen, c.shown, c.unseen = c.page, c.screen.jpeg, false }

// fullness is 1 for a conversation that is at the nearest of its limits.
func fullness(chat *llm.Conversation) float64 {
	images, imageBytes, textBytes := 0, 0, 0
	count := func(text string, picture []byte) {
		images += min(1, len(picture))
		imageBytes += len(picture)
		textBytes += len(text)
	}
	for _, turn := range chat.Turns {
		count(turn.Text+turn.Reply.Text, turn.Image)
		for _, result := range turn.Results {
			count(result.Text, result.Image)
		}
	}
	return max(float64(images)/maxImages, float64(imageBytes)/maxImageBytes, float64(textBytes)/maxTextBytes)
}

// decodeInput reads a call's arguments.
func decodeInput(input json.RawMessage, into any) error {
	if err := json.Unmarshal([]byte(cmp.Or(string(input), "{}")), into); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return refuse("the argument %q cannot be a %s.", wrong.Field, wrong.Value)
		}
		return refuse("the arguments are not JSON.")
	}
	return nil
}
