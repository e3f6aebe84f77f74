package agents

import (
	"context"
	"errors"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/llm/llmtest"
)

func TestTheSpendingLimitHoldsAcrossAResume(t *testing.T) {
	server := llmtest.Start(t, llmtest.Sequence(llmtest.Step(`{"action":"finish","success":false,"confidence":0.5}`)))
	for _, name := range []string{"OPENAI_BASE_URL", "OPENAI_API_KEY"} {
		t.Setenv(name, server.Getenv(name))
	}
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	if err != nil {
		t.Fatal(err)
	}
	// A request of 100 tokens costs a dollar.
	policy := agent.Policy{Version: 1, Agent: "openai/small", Options: map[string]any{"input_price": 10000, "output_price": 0}}
	options := experiments.Options{Tasks: tasks, Trials: 5, Jobs: 1, Screenshots: "none", Out: t.TempDir(), Resume: true}
	for _, stopAfter := range []int{2, 5} {
		if options.Agent, err = New(policy, tasks, 3); err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		options.Progress = func(p experiments.Progress) {
			if p.Done == stopAfter {
				stop()
			}
		}
		if _, err := experiments.Run(ctx, options); err != nil && !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		stop()
	}
	if got := len(server.Requests()); got != 3 {
		t.Errorf("the model got %d requests of a dollar each, under a limit of 3", got)
	}
}
