package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
)

const maxRepeat = 100

// anthropicInput holds the arguments of any of Anthropic's computer and browser tools.
type anthropicInput struct {
	// Action is the tool's name in the versions before the toolset.
	Action     string
	Coordinate []float64
	Start      []float64 `json:"start_coordinate"`
	// Text is the text, the keys, or with the computer's mouse the modifiers.
	Text      string
	Duration  float64
	Repeat    int
	Direction string   `json:"scroll_direction"`
	Amount    *float64 `json:"scroll_amount"`
	Region    []float64

	// The rest are the browser's.
	Target, From            *browserTarget
	Modifiers               string
	TabID                   string `json:"tab_id"`
	URL, Query, Filter, Ref string
	Value                   any
	Paths                   []string
	DocumentIDs             []string `json:"document_ids"`
}

// browserTarget is a point or an element.
type browserTarget struct {
	X, Y *float64
	Ref  string
}

// mouseActions are by the names that Anthropic gives them.
var mouseActions = map[string]agent.Action{
	"left_click":      {Kind: agent.Click},
	"right_click":     {Kind: agent.Click, Button: agent.Right},
	"middle_click":    {Kind: agent.Click, Button: agent.Middle},
	"double_click":    {Kind: agent.Click, Clicks: 2},
	"triple_click":    {Kind: agent.Click, Clicks: 3},
	"left_mouse_down": {Kind: agent.Click, Phase: agent.Down},
	"left_mouse_up":   {Kind: agent.Click, Phase: agent.Up},
	"mouse_move":      {Kind: agent.Hover},
	"hover":           {Kind: agent.Hover},
	"left_click_drag": {Kind: agent.Drag},
}

func (c *computerUse) runAnthropic(ctx context.Context, call llm.ToolCall) (llm.ToolResult, error) {
	var in anthropicInput
	if err := decodeInput(call.Input, &in); err != nil {
		return llm.ToolResult{}, err
	}
	// The computer's mouse acts where the pointer is, unless it is given a point.
	target := func(coordinate []float64) *browserTarget {
		if coordinate == nil {
			coordinate = slices.Clone(c.pointer[:])
		}
		if len(coordinate) != 2 {
			return nil
		}
		return &browserTarget{X: &coordinate[0], Y: &coordinate[1]}
	}
	in.Target, in.From, in.Modifiers = target(in.Coordinate), target(in.Start), in.Text
	name := call.Name
	if name == llm.ComputerTool {
		name = in.Action
	}
	if name == "cursor_position" {
		return llm.ToolResult{Text: fmt.Sprintf("X=%.0f,Y=%.0f", c.pointer[0], c.pointer[1])}, nil
	}
	return c.runInput(ctx, name, in)
}

// runInput makes the calls that Anthropic's computer and browser have in common.
func (c *computerUse) runInput(ctx context.Context, name string, in anthropicInput) (result llm.ToolResult, err error) {
	mouse, isMouse := mouseActions[name]
	switch {
	case name == "screenshot":
		if err = c.lookAgain(ctx); err == nil {
			result.Image, err = c.screen.picture(c.page)
		}
		return result, err
	case name == "zoom":
		return c.zoom(ctx, in.Region)
	case name == "type":
		return c.do(ctx, typeText(in.Text))
	case name == "wait":
		return c.do(ctx, wait(in.Duration))
	case name == "hold_key":
		return c.do(ctx, agent.Action{Kind: agent.Press, Key: in.Text, Seconds: in.Duration})
	case name == "key":
		keys := strings.Fields(in.Text)
		if len(keys) == 0 {
			keys = []string{in.Text}
		}
		return c.pressKeys(ctx, slices.Repeat(keys, min(max(in.Repeat, 1), maxRepeat))...)
	case name == "scroll":
		if mouse, err = scroll(in.Direction, *cmp.Or(in.Amount, new(3.0))*notch); err != nil {
			return result, err
		}
	case !isMouse:
		return result, refuse("there is no action %q.", name)
	}
	if in.Target == nil || mouse.Kind == agent.Drag && in.From == nil {
		return result, refuse("%s needs its point, as x and y.", name)
	}
	from := in.Target
	if mouse.Kind == agent.Drag {
		from, mouse.ToX, mouse.ToY = in.From, in.Target.X, in.Target.Y
	}
	mouse.X, mouse.Y, mouse.Ref = from.X, from.Y, fromBrowserRef(from.Ref)
	if in.Modifiers != "" && mouse.Kind != agent.Hover {
		mouse.Modifiers = strings.Split(in.Modifiers, "+")
	}
	return c.do(ctx, mouse)
}
