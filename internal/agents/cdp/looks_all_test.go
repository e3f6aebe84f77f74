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

	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/llm/llmtest"
)

const examplesPython = "../../../.tools/examples-venv/bin/python"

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
