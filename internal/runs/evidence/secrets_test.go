package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// A verdict quotes the stored policy, and goes into pull requests.
func TestAStoredPolicyHoldsNoValueOfAVariable(t *testing.T) {
	folder := t.TempDir()
	for name, value := range map[string]string{
		"TENANT": "plum-valley", "SHOP_USER": "ada.lovelace", "CI_TOKEN": "correcthorse", "ROUTER_KEY": "batterystaple",
		"UPSTREAM": "a1b2c3d4e5f6g7h8i9j0k", "MODEL": "gpt-4o-mini-2024-07-18", "PWD": folder,
	} {
		t.Setenv(name, value)
	}
	task := benchmarks.Task{Goal: "Sign in as ${env:SHOP_USER}."}
	_, hidden := Inputs([]benchmarks.Task{task}, agent.Policy{
		Env: []string{"TENANT"}, Prompt: "You are ada.lovelace of plum-valley.", Options: map[string]any{"for": "plum-valley"},
		Command: []string{folder, "gpt-4o-mini-2024-07-18", "plum-valley", "correcthorse", "k:batterystaple", "a1b2c3d4e5f6g7h8i9j0k"},
	})
	if got := fmt.Sprint(hidden.Prompt, hidden.Options); got != "You are ${env:SHOP_USER} of ${env:TENANT}.map[for:${env:TENANT}]" {
		t.Errorf("got %s", got)
	}
	var command []string
	for _, word := range hidden.Command {
		command = append(command, numbers.ReplaceAllString(word, "]"))
	}
	want := []string{folder, "gpt-4o-mini-2024-07-18", "${env:TENANT}", "[redacted]", "k:[redacted]", "[redacted]"}
	if !slices.Equal(command, want) {
		t.Errorf("got %q", hidden.Command)
	}
}

var numbers = regexp.MustCompile(`:\d+\]`)
