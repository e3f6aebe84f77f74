//go:build all

package cdp_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/cdp"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/sandbox"
)

const examplesPython = "../../../.tools/examples-venv/bin/python"

func running(t *testing.T, args ...string) experiments.Agent {
	program, err := cdp.New(sandbox.Command{Args: args})
	if err != nil {
		t.Fatal(err)
	}
	return experiments.Agent{
		Policy: agent.Policy{Version: 1, Agent: "cdp"},
		New:    func(benchmarks.Task) agent.Agent { return program },
	}
}

func pagesForEveryClient() []lookPage {
	return slices.DeleteFunc(lookPages(), func(page lookPage) bool { return !page.EveryClient })
}

func TestAllPlaywrightRefsAreComparedWithTheirSnapshot(t *testing.T) {
	t.Parallel()
	pages := slices.DeleteFunc(lookPages(), func(page lookPage) bool { return !page.EveryClient && page.name != "looked-again" })
	args := []string{"node", "testdata/refs.mjs"}
	for _, page := range pages {
		args = append(args, page.name)
	}
	site := newLookApp()
	played := agenttest.Play(t, running(t, args...), site, map[string]string{"refs": "goal: Continue.\n" + lookTask})
	checkLookPages(t, site, pages, played["refs"])
}

func TestAllBrowserUseIsComparedWithWhatItsModelSaw(t *testing.T) {
	t.Parallel()
	site, pages := newLookApp(), pagesForEveryClient()
	var origin atomic.Value
	var calls atomic.Int32
	continueButton := regexp.MustCompile(`\[(\d+)\]<button[^\[]*?/>\s*Continue`)
	// Each answer clicks on one page, which changes while the model thinks, and goes to the next.
	model := llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
		next := int(calls.Add(1)) - 1
		var actions []string
		if found := continueButton.FindStringSubmatch(strings.Join(r.Turns, "\n")); found != nil && next <= len(pages) {
			site.change(pages[next-1].name, t.Context().Done())
			actions = append(actions, `{"click": {"index": `+found[1]+`}}`)
		}
		if next < len(pages) {
			actions = append(actions, fmt.Sprintf(`{"navigate": {"url": "%s/page/%s"}}`, origin.Load(), pages[next].name))
		} else if len(actions) == 0 {
			actions = append(actions, `{"done": {"text": "Done.", "success": true}}`)
		}
		const reasoning = `"evaluation_previous_goal": "", "memory": "", "next_goal": ""`
		return llmtest.Reply{Content: `{` + reasoning + `, "action": [` + strings.Join(actions, ",") + `]}`}
	})
	browserUse := running(t, "env", "OPENAI_BASE_URL="+model.Getenv("OPENAI_BASE_URL"), "OPENAI_API_KEY="+model.Getenv("OPENAI_API_KEY"),
		examplesPython, "../../../examples/python/browser_use_agent.py", "{goal}")
	serve := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin.Store("http://" + r.Host)
		site.ServeHTTP(w, r)
	})
	played := agenttest.Play(t, browserUse, serve, map[string]string{"pages": "goal: Continue.\n" + lookTask})
	checkLookPages(t, site, pages, played["pages"])
}
