package agents

import (
	"os"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/cdp"
	"github.com/forge/forge/internal/agents/gateway"
	"github.com/forge/forge/internal/agents/mcp"
	"github.com/forge/forge/internal/agents/stdio"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/container"
)

// commandKinds are the kinds of agent that run a command.
var commandKinds = map[string]func(sandbox.Command) (agent.Agent, error){"cdp": cdp.New, "stdio": stdio.New, "mcp": mcp.New}

func takesCommand(name string) bool { return commandKinds[name] != nil }

// boundary is what holds an agent's command. See [sandbox.Command].
type boundary struct {
	confine       *sandbox.Bubblewrap
	keepFromSites bool
}

// SharesNetworkWithSite reports whether a policy's command runs in a container beside an
// app that listens there.
func SharesNetworkWithSite(policy agent.Policy, tasks []benchmarks.Task) bool {
	listens := func(task benchmarks.Task) bool { return len(task.Site.Command) > 0 }
	return container.Inside() && len(policy.Command) > 0 && slices.ContainsFunc(tasks, listens)
}

// commandAgent makes the agent of a policy with a command. g is nil without the gateway.
// An agent that is remade keeps it, so that one limit on cost holds for all trials.
func commandAgent(policy agent.Policy, g *gateway.Gateway, b boundary) (experiments.Agent, error) {
	a := experiments.Agent{Policy: policy}
	a.Remake = func(own agent.Policy) (experiments.Agent, error) { return commandAgent(own, g, b) }
	command := sandbox.Command{
		Args: policy.Command, Dir: policy.Dir, Env: policy.Env, Confine: b.confine, KeepFromSites: b.keepFromSites,
	}
	required, newAgent := policy.Env, commandKinds[policy.Agent]
	if g != nil {
		required, _ = g.SplitEnv(policy.Env, os.Getenv)
		newAgent, a.Secrets, a.Resumed = g.Around(newAgent), g.Secrets(), g.AddSpent
	}
	if err := sandbox.RequireEnv(required); err != nil {
		return a, err
	}
	shared, err := newAgent(command)
	a.New = func(benchmarks.Task) agent.Agent { return shared }
	return a, err
}
