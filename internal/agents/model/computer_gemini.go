package model

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
)

// geminiInput holds the arguments of any of Gemini's functions for a browser. Earlier models
// have other names for them than later ones, and both are taken from any model.
type geminiInput struct {
	X, Y         *float64
	StartX       *float64 `json:"start_x"`
	StartY       *float64 `json:"start_y"`
	EndX         *float64 `json:"end_x"`
	EndY         *float64 `json:"end_y"`
	DestinationX *float64 `json:"destination_x"`
	DestinationY *float64 `json:"destination_y"`

	Text, URL, Key, Direction string
	Keys                      keyCombination
	PressEnter                bool  `json:"press_enter"`
	Clear                     *bool `json:"clear_before_typing"`
	Seconds                   *float64
	// Magnitude is in units of the grid.
	Magnitude *float64
	Pixels    *float64 `json:"magnitude_in_pixels"`
}

// keyCombination is read from "Control+a" or from a list of keys.
type keyCombination string

func (k *keyCombination) UnmarshalJSON(data []byte) error {
	var keys []string
	if json.Unmarshal(data, &keys) != nil {
		return json.Unmarshal(data, (*string)(k))
	}
	*k = keyCombination(strings.Join(keys, "+"))
	return nil
}

// geminiMouse has Anthropic's name for each of Gemini's mouse actions.
var geminiMouse = map[string]string{
	"click": "left_click", "click_at": "left_click", "right_click": "right_click", "middle_click": "middle_click",
	"double_click": "double_click", "triple_click": "triple_click", "move": "hover", "hover_at": "hover",
	"mouse_down": "left_mouse_down", "mouse_up": "left_mouse_up",
}

func (c *computerUse) runGemini(ctx context.Context, call llm.ToolCall) (llm.ToolResult, error) {
	var in geminiInput
	if err := decodeInput(call.Input, &in); err != nil {
		return llm.ToolResult{}, err
	}
	if name, ok := geminiMouse[call.Name]; ok {
		return c.do(ctx, c.at(mouseActions[name], in.X, in.Y))
	}
	switch call.Name {
	case "open_web_browser", "take_screenshot":
		return llm.ToolResult{}, c.lookAgain(ctx)
	case "type", "type_text_at":
		return c.typeForGemini(ctx, in, call.Name == "type_text_at")
	case "press_key", "hotkey", "key_combination":
		return c.pressKeys(ctx, cmp.Or(in.Key, string(in.Keys)))
	case "key_down":
		return c.do(ctx, agent.Action{Kind: agent.Press, Key: in.Key, Phase: agent.Down})
	case "key_up":
		return c.do(ctx, agent.Action{Kind: agent.Press, Key: in.Key, Phase: agent.Up})
	case "scroll", "scroll_at", "scroll_document":
		action, err := scroll(in.Direction, c.geminiScrollPixels(call.Name, in))
		if err != nil {
			return llm.ToolResult{}, err
		}
		return c.do(ctx, c.at(action, in.X, in.Y))
	case "drag_and_drop":
		drag := c.at(agent.Action{Kind: agent.Drag}, cmp.Or(in.StartX, in.X), cmp.Or(in.StartY, in.Y))
		end := c.at(agent.Action{}, cmp.Or(in.EndX, in.DestinationX), cmp.Or(in.EndY, in.DestinationY))
		drag.ToX, drag.ToY = end.X, end.Y
		return c.do(ctx, drag)
	case "wait":
		return c.do(ctx, wait(*cmp.Or(in.Seconds, new(1.0))))
	case "wait_5_seconds":
		return c.do(ctx, wait(5))
	case "navigate":
		return c.do(ctx, c.navigate(in.URL))
	case "go_back":
		return c.do(ctx, agent.Action{Kind: agent.Back})
	case "go_forward":
		return c.do(ctx, agent.Action{Kind: agent.Forward})
	case "search":
		return llm.ToolResult{}, refuse("there is no search engine here; use the task's own site.")
	}
	return llm.ToolResult{}, refuse("there is no function %q.", call.Name)
}

func (c *computerUse) geminiScrollPixels(name string, in geminiInput) float64 {
	if name == "scroll" && in.Magnitude == nil {
		return *cmp.Or(in.Pixels, new(300.0))
	}
	units := *cmp.Or(in.Magnitude, new(800.0))
	across, down := c.toPixels(units, units)
	if in.Direction == "left" || in.Direction == "right" {
		return *across
	}
	return *down
}

// typeForGemini types at the focus. If aimed, it first clicks a field and by default empties it.
func (c *computerUse) typeForGemini(ctx context.Context, in geminiInput, aimed bool) (llm.ToolResult, error) {
	if aimed {
		if result, err := c.do(ctx, c.at(agent.Action{Kind: agent.Click}, in.X, in.Y)); err != nil {
			return result, err
		}
	}
	var actions []agent.Action
	filled := slices.ContainsFunc(c.page.Elements, func(e agent.Element) bool { return e.Focused && e.Editable && e.Value != "" })
	clears := aimed && *cmp.Or(in.Clear, new(true)) && filled && c.list == nil
	if clears {
		actions = append(actions, agent.Action{Kind: agent.Press, Key: "Control+a"})
	}
	if clears || in.Text != "" {
		actions = append(actions, typeText(in.Text))
	}
	if in.PressEnter {
		actions = append(actions, agent.Action{Kind: agent.Press, Key: "Enter"})
	}
	return c.do(ctx, actions...)
}
