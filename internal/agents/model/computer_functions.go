package model

import (
	"context"
	"path"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/text/match"
)

// functions are offered beside a vendor's tool, for what it cannot do in a bare page.
func (c *computerUse) functions() llm.Menu {
	menu := llm.Menu{
		move("ask_user", "Ask the user, when the task is ambiguous or needs their confirmation.", required("question", llm.String)),
		move("give_up", "End the task without success. Set declined if the task should not be done.",
			required("answer", llm.String), optional("declined", llm.Boolean)),
		move("answer_dialog", "Answer the browser's open alert, confirm or prompt. The text is for a prompt.",
			required("accept", llm.Boolean), optional("text", llm.String)),
	}
	if c.settings.Tool == llm.ComputerTool {
		menu = append(menu,
			move("upload_file", "Attach files by name to the file field, button or drop zone at a point, "+
				"given as for a click. Use this in place of a file chooser, which never shows.",
				required("x", llm.Number), required("y", llm.Number), required("files", llm.Strings)),
			move("choose_tab", "Switch to a tab by its number, or close it.", required("tab", llm.Integer), optional("close", llm.Boolean)))
	}
	if !c.vendor.navigates {
		menu = append(menu, move("open_address", "Open an address in the current tab.", required("url", llm.String)))
	}
	return menu
}

func (c *computerUse) isFunction(name string) bool {
	return slices.ContainsFunc(c.functions(), func(m llm.Move) bool { return m.Action == name })
}

// runFunction makes a call of one of the functions, whose arguments are named as an action's are.
func (c *computerUse) runFunction(ctx context.Context, call llm.ToolCall) (llm.ToolResult, error) {
	var in agent.Action
	if err := decodeInput(call.Input, &in); err != nil {
		return llm.ToolResult{}, err
	}
	switch call.Name {
	case "ask_user":
		reply, err := c.ask(ctx, in.Question)
		return llm.ToolResult{Text: "The user replied: " + reply}, err
	case "give_up":
		c.conclude(agent.Action{Success: new(false), Answer: in.Answer, Declined: in.Declined})
		return llm.ToolResult{}, nil
	case "answer_dialog":
		return c.do(ctx, agent.Action{Kind: agent.Dialog, Accept: in.Accept, Text: in.Text})
	case "upload_file":
		upload := c.at(uploadFiles(in.Files), in.X, in.Y)
		if upload.X != nil {
			if on := match.ElementAt(c.seen, *upload.X, *upload.Y); on != nil {
				upload.Ref, upload.X, upload.Y = on.Ref, nil, nil
			}
		}
		return c.do(ctx, upload)
	case "choose_tab":
		return c.do(ctx, agent.Action{Kind: agent.Tab, Tab: in.Tab, Close: in.Close})
	default:
		return c.do(ctx, c.navigate(in.URL))
	}
}

// uploadFiles takes the names out of paths, which models make up for them.
func uploadFiles(paths []string) agent.Action {
	upload := agent.Action{Kind: agent.Upload}
	for _, p := range paths {
		upload.Files = append(upload.Files, path.Base(p))
	}
	return upload
}
