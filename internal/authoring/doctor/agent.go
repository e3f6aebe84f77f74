package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/cdp"
	"github.com/forge/forge/internal/lab"
)

// tryAgent starts an agent on a built-in task, and says what it saw of it. So that little
// is spent on a model, a command that drives the browser is ended as soon as it reaches
// it, and any other agent has one step.
func tryAgent(ctx context.Context, browser string, policy agent.Policy) (string, error) {
	task, err := sampleTask()
	if err != nil {
		return "", err
	}
	task.Limits.Steps = 1
	a, err := agents.Setup{}.Make(ctx, policy, []benchmarks.Task{task})
	if err != nil {
		return "", err
	}
	name := policy.Agent
	if len(policy.Command) > 0 {
		name = policy.Command[0]
	}
	var reached string
	ctx = cdp.WithProbe(ctx, func(how string) { reached = how })
	played, err := play(ctx, browser, lab.Trial{
		Task: task, Agent: a.New, Policy: a.Policy, ShowScreenshots: a.Sighted, Secrets: a.Secrets,
	})
	record := played.Record
	switch {
	case err != nil:
		return "", err
	case reached != "":
		return name + " " + reached, nil
	case len(record.Steps) > 0:
		return fmt.Sprintf("%s took its first action, %s", name, record.Steps[0].Action.Kind), nil
	}
	return "", errors.New(cmp.Or(record.Report.Message, name+" took no action; docs/reference/agents.md says how each kind of agent acts"))
}
