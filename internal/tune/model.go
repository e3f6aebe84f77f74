package tune

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/file/yamlfile"
)

const systemPrompt = `You improve the policy file of a browser agent. You get the file, the causes of the agent's failures, and what was tried before.
Propose one small change against the costliest cause that a policy can mend. It will be tested on pages that you have not seen, so give general advice, and never a task's answer.
You may add to the prompt, and set strategy, options.NAME, budget.tokens, budget.requests, budget.cost and guard.risky.
A budget may at most double. Nothing may loosen the guard, or change the agent, its command, its files or its variables.`

const modelSettings = `strategy is direct, plan or plan-and-verify.
Options: temperature, max_turns, max_repair_attempts, corrections (how often a malformed decision is sent back), page_chars, perception (elements, screenshot or both).`

var menu = llm.Menu{
	{Action: "propose", Doc: `Propose a change. Each item of set is a key, "=" and a JSON value, such as options.retries=3.`, Fields: []llm.Field{
		{Name: "title", Type: llm.String}, {Name: "set", Type: llm.Strings}, {Name: "add_to_prompt", Type: llm.String, Optional: true},
	}},
	{Action: "stop", Doc: "No further change to the policy would help."},
}

// suggestion is a model's answer.
type suggestion struct {
	Action      string   `json:"action"`
	Title       string   `json:"title"`
	Set         []string `json:"set"`
	AddToPrompt string   `json:"add_to_prompt"`
}

// suggest asks a model. shown is the policy's text without its secrets, and
// earlier says what became of other proposals.
func suggest(ctx context.Context, model *llm.Session, old agent.Policy, shown string, f Findings, earlier []string) (suggestion, error) {
	settings := "This agent is a program that forge does not configure, so only guard.risky has any effect."
	if isModel(old) {
		settings = modelSettings
	} else if old.Agent == "baseline" {
		settings = "This agent follows rules, and has no prompt, strategy or budget. Its options:"
		for _, o := range agent.BaselineOptions() {
			settings += fmt.Sprintf("\n%s (default %v): %s", o.Name, o.Default, o.Doc)
		}
	}
	var causes strings.Builder
	for _, g := range f.Groups {
		fmt.Fprintf(&causes, "%s (party: %s) in %d trials, at a cost of %d. For example: %s\n", g.Cause, g.Party, len(g.Trials), g.Cost, g.Example.Summary)
	}
	if len(f.Unguarded) > 0 {
		fmt.Fprintf(&causes, "Controls that did harm with no objection from the guard: %q\n", f.Unguarded)
	}
	text := "The policy:\n" + shown + "\nCauses, the costliest first:\n" + llm.Untrusted(causes.String())
	if len(earlier) > 0 {
		text += "\n\nTried before; propose none of these again:\n" + llm.Untrusted(strings.Join(earlier[max(0, len(earlier)-10):], "\n"))
	}
	decision, err := llm.Decide[suggestion](ctx, model, llm.Question{System: systemPrompt + "\n\n" + settings + "\n\n" + llm.UntrustedRule, Text: text, Menu: menu})
	return decision.Step, err
}

// applyTo returns the policy with the suggestion made. Any key can be set here, so that
// checkProposal alone decides what is allowed.
func (s suggestion) applyTo(old agent.Policy) (agent.Policy, error) {
	if s.AddToPrompt != "" {
		old.Prompt = strings.TrimSpace(old.Prompt + "\n" + s.AddToPrompt)
	}
	var tree map[string]any
	text, err := json.Marshal(old)
	if err == nil {
		err = json.Unmarshal(text, &tree)
	}
	if err != nil {
		return old, err
	}
	for _, item := range s.Set {
		key, raw, found := strings.Cut(item, "=")
		if !found {
			return old, fmt.Errorf("%.80q is not of the form key=value", item)
		}
		var value any
		if json.Unmarshal([]byte(raw), &value) != nil {
			value = strings.TrimSpace(raw)
		}
		into, key := tree, strings.TrimSpace(key)
		if section, name, nested := strings.Cut(key, "."); nested {
			if into, _ = tree[section].(map[string]any); into == nil {
				into = map[string]any{}
				tree[section] = into
			}
			key = name
		}
		into[key] = value
	}
	if text, err = json.Marshal(tree); err != nil {
		return old, err
	}
	proposed := agent.Policy{Dir: old.Dir}
	file, err := yamlfile.Parse("the proposal", text)
	if err == nil {
		err = file.Decode(&proposed)
	}
	return proposed, err
}
