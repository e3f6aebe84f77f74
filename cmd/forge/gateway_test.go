package main

import (
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/agents/llm/llmtest"
)

// callScript has the shell functions call and say, for an agent.
const callScript = "../../internal/agents/gateway/testdata/call.sh"

// runGatewayScript runs a script whose providers are a stand-in of its own. "calls N"
// checks how many calls that has had since it last did.
func runGatewayScript(t *testing.T, name string, variables ...string) {
	browser, err := executor.Find("")
	if err != nil {
		t.Fatal(err)
	}
	functions, err := os.ReadFile(callScript)
	if err != nil {
		t.Fatal(err)
	}
	provider, seen := llmtest.StartProvider(t, nil), 0
	calls := func(ts *testscript.TestScript, _ bool, args []string) {
		all := len(provider.Calls())
		if got := strconv.Itoa(all - seen); got != args[0] {
			ts.Fatalf("the provider got %s calls", got)
		}
		seen = all
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/gateway/" + name + ".txtar"},
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "calls": calls},
		Setup: func(env *testscript.Env) error {
			tmp, err := os.MkdirTemp("", "forge-test-")
			if err != nil {
				return err
			}
			env.Defer(func() { os.RemoveAll(tmp) })
			env.Vars = append(append(env.Vars, variables...), "TMPDIR="+tmp, "FORGE_BROWSER="+browser, "PROVIDER="+provider.URL)
			for name, value := range provider.Env() {
				env.Setenv(name, value)
			}
			return os.WriteFile(env.WorkDir+"/project/call.sh", functions, 0o644)
		},
	})
}

func TestGateway(t *testing.T) { runGatewayScript(t, "host") }
