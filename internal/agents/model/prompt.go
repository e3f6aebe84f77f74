package model

import (
	"fmt"
	"strings"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// historyLines is how many of the latest actions a prompt recalls.
const historyLines = 40

const (
	actingRules = "Do the task and nothing more, and keep to its constraints. " +
		"When an action is blocked or fails, read why, look at the page as it is now, and find another way. "
	actingPrompt = "You operate a web browser for a user, one action a turn. " + actingRules +
		"Finish with success only when the page shows that the task is done, and put any answer in the finish."
	toolPrompt = "You operate a web browser for a user. The task's page is open, and a screenshot shows that page alone, " +
		"with no address bar or desktop. " + actingRules +
		"A reply without a call ends the task, claims that it is done, and is your answer to the user. " +
		"Give one only when the page shows that it is done; otherwise call give_up, or ask_user with a question."
	repairRules = " A reviewer has rejected the work so far. Mend what is wrong, and do not repeat what has already taken effect."
)

var rolePrompts = map[strategy.Role]string{
	strategy.Planner: "You plan a task that another agent will do in a web browser. You cannot act. " +
		"Write a few short steps that do the task within its constraints, and say how to tell that it is done.",
	strategy.Executor: actingPrompt,
	strategy.Verifier: "You check whether another agent did a task in a web browser. You cannot act. " +
		"Judge from the page and the results of its actions, not from its claim. Pass it only if all of the task is done within its constraints.",
	strategy.Repairer: actingPrompt + repairRules,
}

func (t *trialRun) systemPrompt(role strategy.Role) string {
	parts := []string{rolePrompts[role], llm.UntrustedRule}
	if t.settings.seesElements() && !role.ReadOnly() {
		parts = append(parts, "A ref is the first word of an element's line, such as e12, and never its name.")
	}
	if t.settings.seesPixels() {
		parts = append(parts, "The image is the visible part of the page. Points are in its pixels, from the top left corner.")
	}
	if t.policy.Prompt != "" {
		parts = append(parts, t.policy.Prompt)
	}
	return strings.Join(parts, "\n\n")
}

// toolPrompt is the system prompt of a role that acts with a vendor's tool.
func (t *trialRun) toolPrompt(role strategy.Role) string {
	prompt := toolPrompt
	if role == strategy.Repairer {
		prompt += repairRules
	}
	return strings.TrimSpace(strings.Join([]string{prompt, llm.UntrustedRule, t.policy.Prompt}, "\n\n"))
}

// userPrompt is all that the model knows at a turn. What changes least comes
// first, which lets providers reuse their work on the prefix.
func (t *trialRun) userPrompt(turn strategy.Turn) string {
	view, part, parts := t.settings.view(t.page, t.part)
	title := "The page now"
	if parts > 1 {
		title += fmt.Sprintf(" (part %d of %d)", part, parts)
	}
	return fmt.Sprintf("%s%s:\n%s\n\nWhat is your next step?", t.briefing(turn), title, llm.Untrusted(view))
}

// briefing is the task, and what has happened so far.
func (t *trialRun) briefing(turn strategy.Turn) string {
	var b strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&b, "%s:\n%s\n\n", title, body)
		}
	}
	section("Task", t.brief.Goal)
	section("Constraints", strings.Join(t.brief.Constraints, "\n"))
	section("Files that you may upload", strings.Join(t.brief.Files, "\n"))
	section("Questions", strings.Join(t.replies, "\n"))
	section("Plan (advice; the task comes first)", turn.Plan)
	if turn.Role == strategy.Repairer {
		section("The reviewer found", turn.Problem)
	}
	if len(t.history) > 0 {
		// Element names and the guard's messages quote the page.
		section("Actions so far", llm.Untrusted(strings.Join(t.history[max(0, len(t.history)-historyLines):], "\n")))
	}
	if turn.Role == strategy.Verifier {
		section("The agent's claim", llm.Untrusted(turn.Claim))
	}
	return b.String()
}
