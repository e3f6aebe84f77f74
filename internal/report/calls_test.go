package report_test

import (
	"path/filepath"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/report"
)

func TestModelCallsStandBetweenTheSteps(t *testing.T) {
	provider := llmtest.StartProvider(t, func(call llmtest.Call) llmtest.Answer {
		if call.N%2 == 1 {
			return llmtest.Answer{Text: `{"note":"Look.","step":{"action":"scroll","dy":100}}`}
		}
		return llmtest.Answer{Text: `{"note":"Done.","step":{"action":"finish","success":false,"answer":"<img src=x onerror=window.ran=1>"}}`}
	})
	for name, value := range provider.Env() {
		t.Setenv(name, value)
	}
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	must(t, err)
	arm := func(prompt string) experiments.Agent {
		a, err := agents.Setup{}.Make(t.Context(), agent.Policy{Agent: "openai/test", Prompt: prompt, Options: map[string]any{"perception": "both"}}, tasks)
		must(t, err)
		return a
	}
	result, dir, err := gate.Run(t.Context(), experiments.ABOptions{Candidate: arm("Today is Tuesday."), Options: experiments.Options{
		Agent: arm("Today is Monday."), Tasks: tasks, Trials: 1, Out: filepath.Join(t.TempDir(), "ab"),
	}})
	must(t, err)
	must(t, report.WriteVerdict(dir, result))

	b := newTab(t)
	for _, address := range []string{onDisk(dir), served(t, result.Base.Path, result.Candidate.Path)} {
		b.open(address + "#trial=shop-cancel-order.none.0&step=2")
		b.shows(".divergence", "Model call 1 was the first", "The twin sentToday is Monday.", "This trial sentToday is Tuesday.")
		b.shows(".calls", "1 model call before this step", "Call 2", "100 tokens in", "<img src=x onerror=window.ran=1>")
		b.eval(`document.querySelector('.divergence button').click()`)
		b.shows(".calls", "Call 1", "first to differ", `"scroll"`)
		b.eval(`document.querySelector('.call summary').click()`)
		b.shows(".call details", "Today is Tuesday.", "Fernwood")
		b.eval(`document.querySelector('.call img').scrollIntoView()`)
		b.until(`document.querySelector('.call img').naturalWidth > 0`)
		b.equal(`window.ran`, "undefined")
	}
}
