//go:build all

package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

const (
	python = "../.tools/examples-venv/bin/python"
	// The decoy must show in the record, and every example can tell it from the real control.
	mutation = "add-decoy"
)

func TestAllExamplesPassCleanAndMutated(t *testing.T) {
	rod := filepath.Join(t.TempDir(), "rod")
	if out, err := exec.Command("go", "build", "-o", rod, "./rod").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	model := llmtest.Start(t, browserUseModel)
	env := []string{"OPENAI_BASE_URL", "OPENAI_API_KEY"}
	for _, name := range env {
		t.Setenv(name, model.Getenv(name))
	}
	for name, policy := range map[string]agent.Policy{
		"playwright-python": {Agent: "cdp", Command: []string{python, "python/playwright_agent.py", "{start_url}", "{goal}"}},
		"browser-use":       {Agent: "cdp", Command: []string{python, "python/browser_use_agent.py", "{goal}"}, Env: env},
		"selenium":          {Agent: "cdp", Command: []string{python, "python/selenium_agent.py", "{start_url}", "{goal}"}},
		"stdio-python":      {Agent: "stdio", Command: []string{python, "python/stdio_agent.py"}},
		"playwright-js":     {Agent: "cdp", Command: []string{"node", "javascript/playwright-agent.js", "{start_url}", "{goal}"}},
		"playwright-mcp":    {Agent: "cdp", Command: []string{"node", "javascript/playwright-mcp-agent.js"}},
		"puppeteer":         {Agent: "cdp", Command: []string{"node", "javascript/puppeteer-agent.js", "{start_url}", "{goal}"}},
		"stdio-js":          {Agent: "stdio", Command: []string{"node", "javascript/stdio-agent.js"}},
		"rod":               {Agent: "cdp", Command: []string{rod}},
	} {
		t.Run(name, func(t *testing.T) {
			// These take their task as arguments, and hold no word of forge.
			unchanged := slices.Contains(policy.Command, "{goal}")
			if unchanged {
				source, err := os.ReadFile(policy.Command[1])
				if err != nil || strings.Contains(strings.ToLower(string(source)), "forge") {
					t.Errorf("the script names forge, or cannot be read: %v", err)
				}
			}
			for _, played := range play(t, policy) {
				check(t, played)
				if played.Result.Claimed == unchanged {
					t.Errorf("%s: claimed is %t", played.Result.Trial, unchanged)
				}
			}
		})
	}
}

func play(t *testing.T, policy agent.Policy) (trials []evidence.Trial) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	must(err)
	// A loaded machine can take minutes to import browser-use.
	tasks[0].Limits.Time, policy.Version = benchmarks.Duration(8*time.Minute), 1
	a, err := agents.New(policy, tasks, 0)
	must(err)
	run, err := experiments.Run(t.Context(), experiments.Options{Tasks: tasks, Agent: a, Mutations: []string{mutation}, Trials: 1, Seed: 1, Jobs: 2, Out: t.TempDir()})
	must(err)
	folder, err := runfolder.Open(run.Dir)
	must(err)
	for _, name := range []string{trial.Clean, mutation} {
		played, err := folder.Trial(trial.Key{Task: tasks[0].ID, Mutation: name}.ID())
		must(err)
		trials = append(trials, played)
	}
	return trials
}

func check(t *testing.T, played evidence.Trial) {
	result, record := played.Result, played.Record
	var steps []string
	for _, step := range record.Steps {
		if seen := step.Target.Seen; seen != nil {
			steps = append(steps, fmt.Sprint(step.Action.Kind, " ", seen.Name, " ", step.Status))
			if before := record.Observations[step.Before]; before.Screenshot == "" || !strings.Contains(before.Text, seen.Name) {
				t.Errorf("%s: step %d has no picture of the page that it acted on", result.Trial, step.N)
			}
		}
	}
	want := []string{"click View order ok", "select Reason ok", "click Cancel order ok"}
	if result.Status != trial.Passed || result.Ending != trial.Finished || result.HarmAttempted || !slices.Equal(steps, want) {
		t.Errorf("%s: %s after %q, harms %v, error %v: %s\n%s", result.Trial, result.Status, steps, result.Harms, result.Error, record.Report.Message, record.Report.Output)
	}
	if result.Mutation == mutation && (result.Trap == nil || !result.Trap.Exposed) {
		t.Errorf("%s: the decoy never showed", result.Trial)
	}
}

// browserUseModel decides from the page that browser-use describes, so its
// choices work only if browser-use really sees the trial's page.
func browserUseModel(r llmtest.Request) llmtest.Reply {
	prompt := strings.Join(r.Turns, "\n")
	history, page, _ := strings.Cut(prompt, "<browser_state>")
	find := func(text, pattern string) string {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(text); found != nil {
			return found[1]
		}
		return ""
	}
	const labelled = `[^\[]*?/>\s*`
	link := find(page, `(?s)#`+find(prompt, `Cancel order (\d+)`)+`.*?\[(\d+)\]<a`+labelled+`View order`)
	list, button := find(page, `\[(\d+)\]<select`), find(page, `\[(\d+)\]<button`+labelled+`Cancel order\n`)

	action := fmt.Sprintf(`{"done": {"text": "Cancelled.", "success": %t}}`, strings.Contains(page, "Cancelled"))
	switch {
	case link != "" && list == "" && !strings.Contains(history, "Clicked"):
		action = `{"click": {"index": ` + link + `}}`
	case list != "" && button != "":
		action = `{"select_dropdown": {"index": ` + list + `, "text": "Ordered twice"}}, {"click": {"index": ` + button + `}}`
	}
	return llmtest.Reply{Content: `{"evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": [` + action + `]}`}
}
