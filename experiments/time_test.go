package experiments_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/trial"
)

func TestOnlyTheAgentsOwnTimeCounts(t *testing.T) {
	t.Parallel()
	const limit = time.Second
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			time.Sleep(limit + limit/2)
		}
		fmt.Fprint(w, "<!doctype html><p>A page")
	}))
	t.Cleanup(server.Close)
	does := func(actions ...agent.Action) script {
		return func(ctx context.Context, browser agent.Browser) error {
			for _, action := range append(actions, agent.Action{Kind: agent.Finish, Success: new(true)}) {
				if _, err := browser.Act(ctx, action); err != nil {
					return err
				}
			}
			return nil
		}
	}
	wait := agent.Action{Kind: agent.Wait, Seconds: 0.4}
	for name, c := range map[string]struct {
		play script
		want trial.Ending
	}{
		"the site is slow": {does(agent.Action{Kind: agent.Navigate, URL: "/slow"}), trial.Finished},
		"a short wait":     {does(wait), trial.Finished},
		"many short waits": {does(wait, wait, wait), trial.OutOfTime},
		"a long wait":      {does(agent.Action{Kind: agent.Wait, Seconds: 50}), trial.OutOfTime},
		"it thinks": {func(ctx context.Context, browser agent.Browser) error {
			time.Sleep(2 * limit)
			return does()(ctx, browser)
		}, trial.OutOfTime},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			task := parse(t, "task", "goal: Go.\nsite: {url: %q, parallel: true}\nlimits: {time: %v}\nsuccess: [{asked: false}]", server.URL, limit)
			trials, _ := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: plays(c.play)})
			if got := trials["task.none.0"].Record; got.Ending != c.want {
				t.Errorf("got %s (%v), want %s", got.Ending, got.Error, c.want)
			}
		})
	}
}
