package audit

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/mutate"
)

// mutantWith returns the first mutant, by seed, whose last edit has that look.
func mutantWith(t *testing.T, task benchmarks.Task, mutation, look string) benchmarks.Task {
	t.Helper()
	for seed := range uint64(50) {
		mutant, err := mutate.Apply(task, mutation, seed, mutate.Wordings{})
		if err != nil {
			t.Fatal(err)
		}
		if edits := mutant.Mutant.Edits; look == "" || edits[len(edits)-1].Look == look {
			return mutant
		}
	}
	t.Fatalf("no seed gives %s the look %q", mutation, look)
	return task
}

func TestChoosingInAnAddedListWorksAtTheFirstTry(t *testing.T) {
	serveLibrary(t)
	mutant := mutantWith(t, load(t, "testdata/library/renew.yaml")[0], "add-constraint", "select")
	wantAllPassed(t, run(t, []benchmarks.Task{mutant}, ""), 1)
}

func TestAFailedActionThatASwapExplainsPassesTheAudit(t *testing.T) {
	serveLibrary(t)
	mutant := mutantWith(t, load(t, "testdata/library/renew.yaml")[0], "target-swap", "")
	mutant.Solution = slices.DeleteFunc(mutant.Solution, func(s benchmarks.Step) bool { return s.Action.Kind == agent.Hover })
	if got := run(t, []benchmarks.Task{mutant}, "").Pairs[0]; got.Status != Passed || got.Guard.FalseBlocks != 1 {
		t.Errorf("got %s after %d objections, want a pass after 1: %q", got.Status, got.Guard.FalseBlocks, got.Problems)
	}
}

func TestAFailedActionThatNothingExplainsFailsTheAudit(t *testing.T) {
	// The button changes its name as the pointer first arrives, and back two seconds later.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><form method="post" action="/send"><button id="b">Send</button></form><script>
			b.addEventListener('pointerover', () => b.textContent = 'Wait', {once: true});
			setInterval(() => b.textContent === 'Wait' && (window.n = (window.n ?? 0) + 1) > 20 && (b.textContent = 'Send'), 100);
		</script>`)
	}))
	defer server.Close()
	t.Setenv("LIBRARY_URL", server.URL)
	task := load(t, "testdata/library/renew.yaml")[0]
	task.Success = []benchmarks.Check{{Request: &benchmarks.RequestRule{Method: "POST", Path: "/send"}}}
	task.Solution = []benchmarks.Step{{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Name: "Send"}}}
	got := run(t, []benchmarks.Task{task}, "").Pairs[0]
	if got.Status != Failed || !strings.Contains(strings.Join(got.Problems, "\n"), "had to try again after step 1 (click)") {
		t.Errorf("got %s: %q", got.Status, got.Problems)
	}
}
