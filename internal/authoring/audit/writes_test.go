package audit

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/agents/agenttest"
)

func TestTheProposedWritesLeaveTheReferenceNoStrayWrite(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(agenttest.Pages{
		"GET /{$}": `<button onclick="fetch('/star', {method: 'POST'})">Star</button>
			<script>onpagehide = () => navigator.sendBeacon('/notes/7/seen')</script>`,
		"POST /": `Done.`,
	}.Handler())
	defer app.Close()
	audit := func(keys string) (Pair, string) {
		task, err := benchmarks.Parse("star.yaml", []byte("goal: Star it.\nsite: {url: '"+app.URL+"'}\n"+
			"success: [request: {method: POST, path: /star}]\nsolution: [click: Star]\n"+keys))
		if err != nil {
			t.Fatal(err)
		}
		report := run(t, []benchmarks.Task{task}, "none")
		var printed strings.Builder
		if err := report.Write(&printed); err != nil {
			t.Fatal(err)
		}
		return report.Pairs[0], printed.String()
	}
	const rule = `- {method: POST, path: /notes/*/seen}`
	if p, printed := audit("writes: []"); p.Status != Failed || !strings.Contains(printed, "  writes:\n    "+rule) {
		t.Errorf("without the rule it is %s:\n%s", p.Status, printed)
	}
	if p, printed := audit("writes:\n  " + rule); p.Status != Passed || len(p.Writes) > 0 {
		t.Errorf("with the rule it is %s:\n%s", p.Status, printed)
	}
}
