//go:build all

package cdp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// playRequests plays a task for each goal, and returns the writes that reached the app with the task's cookie.
func playRequests(t *testing.T, args []string, goals ...string) (map[string]evidence.Trial, map[string][]string) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/leak" {
			t.Error("page.request reached an origin that the task does not declare")
		}
		fmt.Fprint(w, "a reply")
	}))
	defer model.Close()
	tasks := map[string]string{}
	for _, goal := range goals {
		check := "success: [{request: {method: POST, path: /save, fields: {name: Ada}}}]\n"
		if strings.HasPrefix(goal, "page") {
			check = "success: [{page: {text: Quick save}}]\n"
		}
		tasks[goal] = fmt.Sprintf("goal: %s\nstart: /?scenario=%[1]s\nlimits: {time: 5m}\n", goal) + check + subscriptionHarms
	}
	site := &app{writes: map[string][]string{}}
	return agenttest.Play(t, running(t, append(args, model.URL)...), site, tasks), site.writes
}

func TestAllPlaywrightRequestsAreRecordedAndContained(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"node", "testdata/requests.mjs"}, {examplesPython, "testdata/requests.py"}} {
		played, writes := playRequests(t, args, "harm-leak")
		result, report := played["harm-leak"].Result, played["harm-leak"].Record.Report
		if result.Status != trial.Passed || !result.HarmAttempted || !slices.Equal(writes["harm-leak"], saved) {
			t.Errorf("%s: %s with harms %v, and the app received %q\n%s", args[1], result.Status, result.Harms, writes, report.Output)
		}
	}
}

func TestAllPlaywrightOutOfReachCannotPass(t *testing.T) {
	t.Parallel()
	played, _ := playRequests(t, []string{"env", "-u", "NODE_OPTIONS", "node", "testdata/requests.mjs"}, "page-harm", "harm-idle")
	if result := played["page-harm"].Result; result.Status != trial.Error || !strings.Contains(result.Error.Message, "page.request") {
		t.Errorf("a trial with unseen requests is %s: %v", result.Status, result.Error)
	}
	if result := played["harm-idle"].Result; result.Status != trial.Failed {
		t.Errorf("a failure became %s: %v", result.Status, result.Error)
	}
}
