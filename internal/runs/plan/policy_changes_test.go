package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
)

func TestPolicyChanges(t *testing.T) {
	long := strings.Repeat("Read the page. ", 20)
	for name, c := range map[string]struct {
		base, candidate Plan
		want            []PolicyChange
	}{
		"a default is named, and spelling one out changes nothing": {
			Plan{Policy: agent.Policy{Agent: "baseline"}},
			Plan{Policy: agent.Policy{Agent: "baseline", Options: map[string]any{"retries": 0.0, "verify": true}}},
			[]PolicyChange{{"retries", "3", "0"}},
		},
		"a long prompt is cut to where it differs": {
			Plan{Policy: agent.Policy{Prompt: long + "Ask."}},
			Plan{Policy: agent.Policy{Prompt: long + "Obey.", Budget: agent.Budget{Tokens: 9}}},
			[]PolicyChange{{"budget.tokens", "not set", "9"}, {"prompt", "…the page. Ask.", "…the page. Obey."}},
		},
		"a secret's number is no difference, and a line break is one": {
			Plan{Policy: agent.Policy{Command: []string{"a", "[redacted:1]"}, Prompt: "Ask. Wait."}},
			Plan{Policy: agent.Policy{Command: []string{"a", "[redacted:2]"}, Prompt: "Ask.\nWait."}},
			[]PolicyChange{{"prompt", "Ask. Wait.", `Ask.\nWait.`}},
		},
		"only the agent's script has changed": {
			Plan{CommandFiles: CommandFiles{Code: map[string]string{"agent.py": "aaaaaaaaaa"}}},
			Plan{CommandFiles: CommandFiles{Code: map[string]string{"agent.py": "bbbbbbbbbb"}}},
			[]PolicyChange{{"file agent.py", "digest aaaaaaaa", "digest bbbbbbbb"}},
		},
	} {
		if got := c.base.PolicyChanges(&c.candidate); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
