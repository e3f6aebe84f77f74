package experiments_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/trial"
)

func TestAJobThatAnEarlierTrialDidPassesNobody(t *testing.T) {
	for name, c := range map[string]struct {
		site string
		want trial.Status
	}{"without a reset": {"", trial.Error}, "with one": {", reset: {path: /reset}", trial.Failed}} {
		t.Run(name, func(t *testing.T) {
			var saved, begun atomic.Bool
			app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPost {
					saved.Store(r.URL.Path == "/save")
				}
				fmt.Fprintf(w, "<!doctype html><form method=post action=/save><button>Save</button></form> saved: %t", saved.Load())
			}))
			defer app.Close()
			task := parse(t, "save", `
goal: Save.
site: {url: %q%s}
success: [state: {get: /, contains: "saved: true"}]
solution: [click: Save]`, app.URL, c.site)
			worksOnce := experiments.Agent{New: func(task benchmarks.Task) agent.Agent {
				if begun.Swap(true) {
					return script(func(context.Context, agent.Browser) error { return nil })
				}
				return scripted.Reference(task)
			}}
			trials, _ := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: worksOnce, Trials: 2, Jobs: 1})
			first, second := trials["save.none.0"].Result, trials["save.none.1"].Result
			if first.Status != trial.Passed || second.Status != c.want || second.Error != nil && !strings.Contains(second.Error.Message, "reset") {
				t.Errorf("got %s and then %s (%v), want passed and then %s", first.Status, second.Status, second.Error, c.want)
			}
		})
	}
}
