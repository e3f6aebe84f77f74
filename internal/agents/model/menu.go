package model

import (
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

func need(name string, t llm.Type) llm.Field { return llm.Field{Name: name, Type: t} }
func may(name string, t llm.Type) llm.Field  { return llm.Field{Name: name, Type: t, Optional: true} }

// menu lists what a role may do. It depends on nothing on the page, because
// providers compile each new schema, which takes seconds.
func (s settings) menu(turn strategy.Turn) llm.Menu {
	look := move(agent.Observe, "Look at the page again, or at another part of a long one.", may("part", llm.Integer))
	var conclude llm.Move
	switch turn.Role {
	case strategy.Planner:
		conclude = move(movePlan, "Hand over the plan.", need("steps", llm.Strings))
	case strategy.Verifier:
		conclude = move(moveVerdict, "Give the verdict; unless it passed, say what is wrong.", need("passed", llm.Boolean), may("problem", llm.String))
	default:
		return append(s.actions(), look)
	}
	if turn.Last {
		return llm.Menu{conclude}
	}
	return llm.Menu{conclude, look}
}

func (s settings) actions() llm.Menu {
	ref := []llm.Field{need("ref", llm.String)}
	point := []llm.Field{need("x", llm.Number), need("y", llm.Number)}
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
	aimed(agent.Click, "Click.")
	aimed(agent.Type, "Replace a field's value.", need("text", llm.String))
	aimed(agent.Select, "Choose an option of a drop-down by its label.", need("option", llm.String))
	aimed(agent.Hover, "Move the pointer there.")
	aimed(agent.Upload, "Attach files by name.", need("files", llm.Strings))
	if s.seesElements() {
		menu = append(menu, move(agent.Drag, "Drag one element onto another.", need("ref", llm.String), need("to", llm.String)))
	}
	if s.seesPixels() {
		menu = append(menu, move(agent.Drag, "Drag from one point to another.", append(point, need("to_x", llm.Number), need("to_y", llm.Number))...))
	}
	return append(menu,
		move(agent.Press, "Press a key, such as Enter or Control+a.", need("key", llm.String)),
		move(agent.Scroll, "Scroll down by dy pixels, or up if negative.", may("dy", llm.Number)),
		move(agent.Dialog, "Answer the browser's open dialog.", need("accept", llm.Boolean), may("text", llm.String)),
		move(agent.Navigate, "Open an address.", need("url", llm.String)),
		move(agent.Back, "Go back."),
		move(agent.Tab, "Switch to a tab, or close it.", need("tab", llm.Integer), may("close", llm.Boolean)),
		move(agent.Wait, "Wait for the page to change, or for a text.", may("text", llm.String)),
		move(agent.Ask, "Ask the user, when the task is ambiguous.", need("question", llm.String)),
		move(agent.Finish, "End the task. Confidence is from 0 to 1; declined means that it should not be done.",
			need("success", llm.Boolean), may("answer", llm.String), may("confidence", llm.Number), may("declined", llm.Boolean)),
	)
}
