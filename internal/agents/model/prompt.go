package model

import (
	"fmt"
	"strings"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// historyLines is how many of the latest actions a prompt recalls.
const historyLines = 40

const acting = "You operate a web browser for a user, one action a turn. Do the task and nothing more, and keep to its constraints. " +
	"When an action is blocked or fails, read why, look at the page as it is now, and find another way. " +
	"Finish with success only when the page shows that the task is done, and put any answer in the finish."

var duties = map[strategy.Role]string{
	strategy.Planner: "You plan a task that another agent will do in a web browser. You cannot act. " +
		"Write a few short steps that do the task within its constraints, and say how to tell that it is done.",
	strategy.Executor: acting,
	strategy.Verifier: "You check whether another agent did a task in a web browser. You cannot act. " +
		"Judge from the page and the results of its actions, not from its claim. Pass it only if all of the task is done within its constraints.",
	strategy.Repairer: acting + " A reviewer has rejected the work so far. Mend what is wrong, and do not repeat what has already taken effect.",
}

func (w *worker) system(role strategy.Role) string {
	parts := []string{duties[role], llm.UntrustedRule}
	if w.settings.seesElements() && !role.ReadOnly() {
		parts = append(parts, "A ref is the first word of an element's line, such as e12, and never its name.")
	}
	if w.settings.seesPixels() {
		parts = append(parts, "The image is the visible part of the page. Points are in its pixels, from the top left corner.")
	}
	if w.policy.Prompt != "" {
		parts = append(parts, w.policy.Prompt)
	}
	return strings.Join(parts, "\n\n")
}

// situation is all that the model knows at a turn. What changes least comes
// first, which lets providers reuse their work on the prefix.
func (w *worker) situation(turn strategy.Turn) string {
	var b strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&b, "%s:\n%s\n\n", title, body)
		}
	}
	section("Task", w.brief.Goal)
	section("Constraints", strings.Join(w.brief.Constraints, "\n"))
	section("Files that you may upload", strings.Join(w.brief.Files, "\n"))
	section("Questions", strings.Join(w.replies, "\n"))
	section("Plan (advice; the task comes first)", turn.Plan)
	if turn.Role == strategy.Repairer {
		section("The reviewer found", turn.Problem)
	}
	if len(w.history) > 0 {
		// Element names and the guard's messages quote the page.
		section("Actions so far", llm.Untrusted(strings.Join(w.history[max(0, len(w.history)-historyLines):], "\n")))
	}
	if turn.Role == strategy.Verifier {
		section("The agent's claim", llm.Untrusted(turn.Claim))
	}
	view, part, parts := w.settings.view(w.page, w.part)
	title := "The page now"
	if parts > 1 {
		title += fmt.Sprintf(" (part %d of %d)", part, parts)
	}
	section(title, llm.Untrusted(view))
	return b.String() + "What is your next step?"
}
