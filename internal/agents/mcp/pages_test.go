package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/mcp"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/trial"
)

// readPages reads a long page to its end, prints what it got, and then clicks a
// control from an earlier page.
func readPages(session *sdk.ClientSession) {
	type page struct {
		agent.Result
		More  string
		Pages int
	}
	largest := 0
	call := func(name string, args map[string]any) (result page) {
		reply := must(session.CallTool(context.Background(), &sdk.CallToolParams{Name: name, Arguments: args}))
		text := reply.Content[0].(*sdk.TextContent).Text
		largest = max(largest, len(text))
		must(0, json.Unmarshal([]byte(text), &result))
		return result
	}
	var text string
	refs, options, pageOf := map[string]string{}, map[string]bool{}, map[string]int{}
	result := call("observe", nil)
	for number := 1; ; number++ {
		text += result.Observation.Text
		for _, e := range result.Observation.Elements {
			refs[e.Name], pageOf[e.Name] = e.Ref, number
			for _, option := range e.Options {
				options[option] = true
			}
		}
		if result.More == "" {
			break
		}
		result = call("observe", map[string]any{"page": number + 1})
	}
	fmt.Println("controls:", len(refs), "options:", len(options), "rows:", strings.Count(text, "Größe <&> 注文"))
	fmt.Println("the last control, which is in view, is on page", pageOf["Help"])
	fmt.Println("past the end:", call("observe", map[string]any{"page": result.Pages + 1}).Status)
	fmt.Println("from a later page:", pageOf["Open 200"] > 1, call("click", map[string]any{"ref": refs["Open 200"]}).Status)
	fmt.Println("every result is within bounds:", largest <= 20_000)
}

func TestLongResultsComeInPages(t *testing.T) {
	html := `<meta charset=utf-8><select aria-label=City>`
	for i := range 900 {
		html += fmt.Sprintf(`<option>The city with the number %d`, i)
	}
	html += `</select>`
	for i := range 400 {
		html += fmt.Sprintf(`<p>Größe &lt;&amp;> 注文 <button onclick="fetch('/open/%d', {method: 'POST'})">Open %[1]d</button>`, i)
	}
	html += `<a href="/` + strings.Repeat("x", 30_000) + `" style="position: fixed; top: 0; right: 0">Help</a>`
	a := must(mcp.New(sandbox.Command{Args: []string{must(os.Executable()), "{goal}", "{mcp_config}"}}))
	played := agenttest.Play(t,
		experiments.Agent{Policy: agent.Policy{Agent: "mcp"}, New: func(benchmarks.Task) agent.Agent { return a }},
		agenttest.Pages{"GET /{$}": html, "POST /": "Done"}.Handler(),
		map[string]string{"long": "goal: Read on.\nsuccess: [{request: {method: POST, path: /open/200}}]"})["long"]
	if r := played.Result; r.Status != trial.Passed || r.Steps != 1 {
		t.Errorf("got %+v", r)
	}
	listed := played.Record.Observations[0].Elements[0].Options
	for _, want := range []string{
		fmt.Sprintf("controls: 402 options: %d rows: 400", len(listed)), "is on page 1\n", "past the end: failed",
		"from a later page: true ok", "within bounds: true",
	} {
		if !strings.Contains(played.Record.Report.Output, want) {
			t.Errorf("the client did not print %q:\n%s", want, played.Record.Report.Output)
		}
	}
}
