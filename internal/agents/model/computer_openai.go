package model

import (
	"context"
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
)

// openAIWait is the seconds of a wait, which has no duration of its own.
const openAIWait = 2

// openAIAction is any action of OpenAI's computer tool.
type openAIAction struct {
	Type, Button, Text string
	X, Y               *float64
	// Keys are the combination of a keypress, and are held during any other action.
	Keys    []string
	Path    []struct{ X, Y float64 }
	ScrollX float64 `json:"scroll_x"`
	ScrollY float64 `json:"scroll_y"`
}

// runOpenAI makes a computer call, which is a batch of actions with one screenshot after it.
func (c *computerUse) runOpenAI(ctx context.Context, call llm.ToolCall) (llm.ToolResult, error) {
	if call.Name != llm.ComputerTool {
		return llm.ToolResult{}, refuse("there is no function %q.", call.Name)
	}
	var actions []openAIAction
	if err := decodeInput(call.Input, &actions); err != nil {
		return llm.ToolResult{}, err
	}
	var remarks string
	moreCalls := c.moreFollows
	for i, action := range actions {
		c.moreFollows = moreCalls || i < len(actions)-1
		result, err := c.runOpenAIAction(ctx, action)
		if err != nil {
			return llm.ToolResult{}, fmt.Errorf("the batch stopped at action %d of %d, and none after it ran: %w", i+1, len(actions), err)
		}
		remarks += "\n" + result.Text
	}
	return llm.ToolResult{Text: strings.TrimSpace(remarks)}, nil
}

func (c *computerUse) runOpenAIAction(ctx context.Context, in openAIAction) (llm.ToolResult, error) {
	action := agent.Action{Kind: agent.Click, X: in.X, Y: in.Y, Modifiers: in.Keys}
	switch in.Type {
	case "screenshot":
		return llm.ToolResult{}, c.lookAgain(ctx)
	case "keypress":
		return c.pressKeys(ctx, strings.Join(in.Keys, "+"))
	case "type":
		action = typeText(in.Text)
	case "wait":
		action = wait(openAIWait)
	case "move":
		action.Kind, action.Modifiers = agent.Hover, nil
	case "double_click":
		action.Clicks = 2
	case "click":
		switch in.Button {
		case "back", "forward":
			action = agent.Action{Kind: agent.Kind(in.Button)}
		case "wheel":
			action.Button = agent.Middle
		case "left":
		default:
			action.Button = agent.Button(in.Button)
		}
	case "scroll":
		if in.ScrollX == 0 && in.ScrollY == 0 {
			return llm.ToolResult{}, nil // the browser would take that for a screenful
		}
		action.Kind, action.DX, action.DY = agent.Scroll, in.ScrollX, in.ScrollY
	case "drag":
		last := len(in.Path) - 1
		if last < 1 {
			return llm.ToolResult{}, refuse("a drag needs two points at least.")
		}
		action.Kind, action.X, action.Y = agent.Drag, &in.Path[0].X, &in.Path[0].Y
		action.ToX, action.ToY = &in.Path[last].X, &in.Path[last].Y
		for _, p := range in.Path[1:last] {
			action.Path = append(action.Path, [2]float64{p.X, p.Y})
		}
	default:
		return llm.ToolResult{}, refuse("there is no action %q.", in.Type)
	}
	return c.do(ctx, action)
}
