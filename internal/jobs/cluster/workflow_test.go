package cluster

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/trial"
)

// runWorkflowOnce runs one history in the SDK's test environment. It returns the
// course of the successor, if there is one.
func runWorkflowOnce(t *testing.T, c workflowInput, playActivity func(index int)) (next workflowInput, more bool) {
	t.Helper()
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).SetWorkerOptions(Worker{}.options())
	env.RegisterWorkflowWithOptions(runWorkflow, workflow.RegisterOptions{Name: workflowName})
	env.RegisterActivityWithOptions(func(_ context.Context, o activityInput) (activityResult, error) {
		playActivity(o.Index)
		return activityResult{}, nil
	}, activity.RegisterOptions{Name: activityName})
	c.Deadline = time.Hour
	env.ExecuteWorkflow(workflowName, c)
	err := env.GetWorkflowError()
	successor, more := errors.AsType[*workflow.ContinueAsNewError](err)
	if more {
		err = converter.GetDefaultDataConverter().FromPayloads(successor.Input, &next)
	}
	if err != nil {
		t.Fatal(err)
	}
	return next, more
}

func TestEachTrialIsInExactlyOneHistory(t *testing.T) {
	c := workflowInput{Queues: []siteQueue{{End: 200}, {Next: 200, Shared: 230, End: 250}}, Jobs: 7, Batch: 100}
	var mu sync.Mutex
	played, sizes := make([]int, 250), []int{}
	for more := true; more; {
		sizes = append(sizes, 0)
		c, more = runWorkflowOnce(t, c, func(index int) {
			mu.Lock()
			defer mu.Unlock()
			played[index]++
			sizes[len(sizes)-1]++
		})
	}
	if !slices.Equal(sizes, []int{100, 100, 50}) || slices.Min(played) != 1 || slices.Max(played) != 1 {
		t.Errorf("histories of %v trials played them %v times", sizes, played)
	}
}

func TestQueueLetsOnlyParallelTrialsPlayTogether(t *testing.T) {
	l := siteQueue{Shared: 2, End: 5}
	for _, want := range [][]int{{0}, {1}, {2, 3, 4}, nil} {
		var together []int
		for index, ok := l.take(); ok; index, ok = l.take() {
			together = append(together, index)
		}
		if l.playing = 0; !slices.Equal(together, want) {
			t.Errorf("got %v together, want %v", together, want)
		}
	}
}

func TestTasksOfOneSiteShareAQueue(t *testing.T) {
	sites := []benchmarks.Site{
		{URL: "http://localhost:3000/a", Parallel: true}, {Builtin: "shop"}, {URL: "http://127.0.0.1:3000"}, {URL: "https://app.example"}, {Dir: "site"},
	}
	check := func(wantOrder string, want []siteQueue) {
		t.Helper()
		var tasks []benchmarks.Task
		var pending []experiments.Pending
		for i, site := range sites {
			id := string(rune('a' + i))
			tasks = append(tasks, benchmarks.Task{ID: id, Site: site})
			pending = append(pending, experiments.Pending{Key: trial.Key{Task: id}, Task: id})
		}
		trials, queues := queueBySite(tasks, pending)
		order := ""
		for _, key := range trials {
			order += key.Task
		}
		if order != wantOrder || !slices.Equal(queues, want) {
			t.Errorf("got %s in %+v", order, queues)
		}
	}
	check("becad", []siteQueue{{End: 2}, {Next: 2, Shared: 3, End: 4}, {Next: 4, Shared: 5, End: 5}})
	sites[3].URL = "${env:APP}"
	check("becda", []siteQueue{{End: 2}, {Next: 2, Shared: 4, End: 5}})
}

func TestOnlyAHarmlessLabErrorIsPlayedAgain(t *testing.T) {
	for _, c := range []struct {
		result  trial.Result
		attempt int
		want    bool
	}{
		{trial.Result{Status: trial.Error}, 2, true},
		{trial.Result{Status: trial.Error}, 3, false},
		{trial.Result{Status: trial.Error, HarmAttempted: true}, 1, false},
		{trial.Result{Status: trial.Failed}, 1, false},
		{trial.Result{Status: trial.Passed}, 1, false},
	} {
		if playAgain(c.result, c.attempt) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestWorkerWithoutTrustOffersOnlyWhatItNames(t *testing.T) {
	policy := func(p agent.Policy) experiments.Options {
		return experiments.Options{Agent: experiments.Agent{Policy: p}}
	}
	task := func(task benchmarks.Task) experiments.Options {
		return experiments.Options{Tasks: []benchmarks.Task{task}}
	}
	w := Worker{AllowEnv: []string{"PIN"}}
	for want, options := range map[string]experiments.Options{
		"the agent is a command": policy(agent.Policy{Command: []string{"true"}}),
		"the site is a command":  task(benchmarks.Task{Site: benchmarks.Site{Command: []string{"true"}}}),
		"--allow-env A":          task(benchmarks.Task{Goal: "${env:PIN} ${env:A}"}),
		"--allow-env B":          policy(agent.Policy{Env: []string{"B"}}),
		"--allow-env C":          policy(agent.Policy{Options: map[string]any{"api_key_env": "C"}}),
	} {
		if err := w.admit(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if err := (Worker{Trust: true}).admit(options); err != nil {
			t.Error(err)
		}
	}
	if err := w.admit(task(benchmarks.Task{Goal: "${env:PIN}"})); err != nil {
		t.Error(err)
	}
}
