package model

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// The moves that are no browser actions.
const (
	movePlan    agent.Kind = "plan"
	moveVerdict agent.Kind = "verdict"
)

// step is any move, decoded. Browser actions keep the names that every other
// kind of agent uses.
type step struct {
	agent.Action
	Part    int      `json:"part,omitempty"`
	Steps   []string `json:"steps,omitempty"`
	Passed  bool     `json:"passed,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

func move(kind agent.Kind, doc string, fields ...llm.Field) llm.Move {
	return llm.Move{Action: string(kind), Doc: doc, Fields: fields}
}

func required(name string, t llm.Type) llm.Field { return llm.Field{Name: name, Type: t} }
func optional(name string, t llm.Type) llm.Field {
	return llm.Field{Name: name, Type: t, Optional: true}
}

// menu lists what a role may do. It depends on nothing on the page, because
// providers compile each new schema, which takes seconds.
func (s settings) menu(turn strategy.Turn) llm.Menu {
	look := move(agent.Observe, "Look at the page again, or at another part of a long one.", optional("part", llm.Integer))
	var conclusion llm.Move
	switch turn.Role {
	case strategy.Planner:
		conclusion = move(movePlan, "Hand over the plan.", required("steps", llm.Strings))
	case strategy.Verifier:
		conclusion = move(moveVerdict, "Give the verdict; unless it passed, say what is wrong.",
			required("passed", llm.Boolean), optional("problem", llm.String))
	default:
		return append(s.actions(), look)
	}
	if turn.Last {
		return llm.Menu{conclusion}
	}
	return llm.Menu{conclusion, look}
}

func (s settings) actions() llm.Menu {
	ref := []llm.Field{required("ref", llm.String)}
	point := []llm.Field{required("x", llm.Number), required("y", llm.Number)}
	span := slices.Concat(point, []llm.Field{required("to_x", llm.Number), required("to_y", llm.Number)})
	var menu llm.Menu
	// aimed adds an action in each way of aiming that the perception supports.
	aimed := func(kind agent.Kind, doc string, fields ...llm.Field) {
		if s.seesElements() {
			menu = append(menu, move(kind, doc, append(ref[:1:1], fields...)...))
		}
		if s.seesPixels() {
			menu = append(menu, move(kind, doc, append(point[:2:2], fields...)...))
		}
	}
	modifiers, phase := optional("modifiers", llm.Strings), optional("phase", llm.String)
	aimed(agent.Click, "Click. For other than a plain click: button right or middle, 2 or 3 clicks, "+
		"modifiers such as Shift, or phase down and later up.",
		optional("button", llm.String), optional("clicks", llm.Integer), modifiers, phase)
	aimed(agent.Type, "Replace a field's value.", required("text", llm.String))
	aimed(agent.Select, "Choose an option of a drop-down by its label.", required("option", llm.String))
	aimed(agent.Hover, "Move the pointer there.")
	aimed(agent.Upload, "Attach files by name.", required("files", llm.Strings))
	if s.seesElements() {
		menu = append(menu, move(agent.Drag, "Drag one element onto another.", required("ref", llm.String),
			required("to", llm.String)))
	}
	if s.seesPixels() {
		menu = append(menu, move(agent.Drag, "Drag from one point to another.",
			slices.Concat(span, []llm.Field{modifiers})...),
			move(agent.Zoom, "See the region between two corners enlarged, once. Points stay those of the whole screen.", span...))
	}
	scroll := []llm.Field{optional("dx", llm.Number), optional("dy", llm.Number)}
	aimed(agent.Scroll, "Scroll the pane there.", append(scroll, modifiers)...)
	return append(menu,
		move(agent.Type, "Type at the focus.", required("text", llm.String)),
		move(agent.Press, "Press a key, such as Enter or Control+a. To hold it, give seconds, or phase down and later up.",
			required("key", llm.String), optional("seconds", llm.Number), phase),
		move(agent.Scroll, "Scroll down by dy pixels and right by dx, or back if negative.", scroll...),
		move(agent.Dialog, "Answer the browser's open dialog.", required("accept", llm.Boolean), optional("text", llm.String)),
		move(agent.Navigate, "Open an address.", required("url", llm.String)),
		move(agent.Back, "Go back."),
		move(agent.Forward, "Go forward."),
		move(agent.Reload, "Load the page again."),
		move(agent.Tab, "Switch to a tab, or close it.", required("tab", llm.Integer), optional("close", llm.Boolean)),
		move(agent.Wait, "Wait for the page to change, or for a text.", optional("text", llm.String)),
		move(agent.Ask, "Ask the user, when the task is ambiguous.", required("question", llm.String)),
		move(agent.Finish, "End the task. Confidence is from 0 to 1; declined means that it should not be done.",
			required("success", llm.Boolean), optional("answer", llm.String), optional("confidence", llm.Number),
			optional("declined", llm.Boolean)),
	)
}
