package repair

import (
	"context"
	"fmt"
	"strings"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// The most bytes of a prompt that go to one output, and to all of a phase's outputs.
const (
	maxShown  = 12 << 10
	maxRecent = 96 << 10
)

const rules = "Fix the cause in the code. A patch is thrown away if it adds to or changes the tests or their configuration, holds a secret, or leaves the scope."

var rolePrompts = map[strategy.Role]string{
	strategy.Planner:  "You plan the repair of a repository. Find the cause, change nothing, and conclude with a short plan.",
	strategy.Executor: "You repair a repository, so that its check passes.",
	strategy.Verifier: "You review a repair. Change nothing. Conclude with ok only if the patch does the task in general, and not just for the check's cases; otherwise say what is wrong.",
	strategy.Repairer: "An earlier repair of this repository was turned down. Its changes are still in place. Correct them, and undo those that were objected to.",
}

func menu(t strategy.Turn) llm.Menu {
	text := func(name string) llm.Field { return llm.Field{Name: name, Type: llm.String} }
	m := llm.Menu{{Action: "conclude", Doc: "end your part with your plan, account or finding; ok says that it went well", Fields: []llm.Field{text("text"), {Name: "ok", Type: llm.Boolean}}}}
	if t.Last && t.Role.ReadOnly() {
		return m
	}
	m = append(m,
		llm.Move{Action: "read", Doc: "show a file, from a line on",
			Fields: []llm.Field{text("path"), {Name: "line", Type: llm.Integer, Optional: true}}},
		llm.Move{Action: "run", Doc: "run one plain command that reads or tests, without pipes or redirections",
			Fields: []llm.Field{text("command")}},
		llm.Move{Action: "check", Doc: "run the check"},
	)
	if t.Role.ReadOnly() {
		return m
	}
	return append(m,
		llm.Move{Action: "edit", Doc: "replace old, which must occur exactly once in the file, with new",
			Fields: []llm.Field{text("path"), text("old"), text("new")}},
		llm.Move{Action: "write", Doc: "write a whole file", Fields: []llm.Field{text("path"), text("text")}},
		llm.Move{Action: "delete", Doc: "remove a file", Fields: []llm.Field{text("path")}},
		llm.Move{Action: "restore", Doc: "undo all changes to a file", Fields: []llm.Field{text("path")}},
	)
}

// taskPrompt is what every backend is told.
func (j *job) taskPrompt(t strategy.Turn) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Task: %s\nCheck: %s\n", j.Task, j.Check)
	if len(j.Scope) > 0 {
		fmt.Fprintf(&b, "Scope: %s\n", strings.Join(j.Scope, ", "))
	}
	for _, part := range [][2]string{
		{"The check before any change", j.result.Before.String()}, {"The plan", t.Plan},
		{"The account of the work", t.Claim}, {"Why it was turned down", t.Problem},
	} {
		if part[1] != "" {
			fmt.Fprintf(&b, "\n%s:\n%s\n", part[0], llm.Untrusted(tail(part[1], maxShown)))
		}
	}
	return b.String()
}

func (j *job) ask(ctx context.Context, t strategy.Turn) (Step, error) {
	if j.Backend.Script != nil {
		return j.Backend.Script(t), nil
	}
	text := j.taskPrompt(t) + "\nFiles:\n" + llm.Untrusted(tail(strings.Join(j.source.Names(), "\n"), maxShown))
	if t.Role == strategy.Verifier {
		text += "\n\nThe patch:\n" + llm.Untrusted(tail(j.verdict.patch, maxRecent)+"\n"+j.verdict.String())
	}
	if len(j.recent) > 0 {
		text += "\n\nYour moves so far:\n" + llm.Untrusted(tail(strings.Join(j.recent, "\n\n"), maxRecent))
	}
	if t.Last {
		text += "\n\nThis is your last turn."
	}
	d, err := llm.Decide[Step](ctx, j.model,
		llm.Question{System: rolePrompts[t.Role] + "\n" + rules + "\n" + llm.UntrustedRule, Text: j.secrets.Text(text), Menu: menu(t)})
	if notes := strings.TrimSpace(strings.Join(append(j.model.Notes(), d.Note), "\n")); notes != "" {
		j.record(string(t.Role), "note", "", notes)
	}
	return d.Step, err
}
