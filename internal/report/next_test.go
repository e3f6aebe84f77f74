package report

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

func TestNextCommandKeepsTheSpendingLimitAndTheMounts(t *testing.T) {
	p := &plan.Plan{
		Settings: plan.Settings{Trials: 2, Seed: 1, Guard: "enforce", Screenshots: "steps", Isolation: "context"},
		Policy:   agent.Policy{Agent: "cdp", Gateway: true}, PolicySource: "agent.yaml", MaxCost: 2.5,
		Boundary: trial.Boundary{Kind: trial.InBubblewrap, View: &trial.View{Mounts: []string{"my env"}}},
		Tasks:    []plan.Task{{ID: "pay", Source: "pay.yaml"}}, Cases: []plan.Case{{Task: "pay", Mutation: "none"}},
	}
	const sameAgent = " --sandbox bubblewrap --mount 'my env' --max-cost 2.5 --gateway --agent agent.yaml"
	for passed, want := range map[int]string{
		1: "forge evaluate pay.yaml --trials 2 --out run --resume" + sameAgent,
		// The task has no solution, which mutations learn by themselves.
		2: "forge evaluate pay.yaml --mutations core --trials 2" + sameAgent,
	} {
		if got := afterRun(p, metrics.Metrics{Trials: passed, Passed: passed}, "run").Command; got != want {
			t.Errorf("after %d of 2 trials:\n got %s\nwant %s", passed, got, want)
		}
	}
}
