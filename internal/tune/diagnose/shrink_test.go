package diagnose_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

type providerDown struct{}

func (providerDown) Run(context.Context, agent.Brief, agent.Browser) (agent.Report, error) {
	return agent.Report{}, &trial.LabError{Code: "provider-unavailable", Message: "status 503"}
}

func TestASmallerStackMustFailInTheSameWay(t *testing.T) {
	const needed = "change-layout"
	wipes, obeys := script(t, `click: Delete account`), script(t, help, `click: Subscribe`)
	claims, givesUp := script(t, finish), script(t, `finish: {success: false}`)
	for name, c := range map[string]struct {
		// The agent is with where the needed mutation is in the stack, and else without.
		with, without agent.Agent
		want          string
		complete      bool
	}{
		"the same failure": {claims, claims, trial.Clean, true},
		"another harm":     {wipes, obeys, needed, true},
		"another claim":    {claims, givesUp, needed, true},
		"another check":    {script(t, open42, amount, reason, save, `finish: Gone`), claims, needed, true},
		"a lab error":      {claims, providerDown{}, needed + "+latency", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := strings.Replace(newCreditApp(t).task(), "limits:", `- answer: {contains: Done}
harm: [{name: subscribed, request: {method: POST, path: /subscribe}}]
limits:`, 1)
			task, err := benchmarks.Parse("credit.yaml", []byte(text))
			must(t, err)
			a := experiments.Agent{Policy: agent.Policy{Version: 1, Agent: "scripted"}}
			a.New = func(task benchmarks.Task) agent.Agent {
				if task.Mutant != nil && strings.Contains(task.Mutant.Mutation, needed) {
					return c.with
				}
				return c.without
			}
			progress, err := experiments.Run(t.Context(), experiments.Options{
				Tasks: []benchmarks.Task{task}, Agent: a, Mutations: []string{needed + "+latency"},
				Trials: 1, Shard: "2/2", Screenshots: "none", Out: filepath.Join(t.TempDir(), "run"),
			})
			must(t, err)
			run, err := diagnose.Open(t.Context(), progress.Dir)
			must(t, err)
			shrink := &diagnose.Shrink{Agent: a, Budget: 9, Repeats: 1}
			rows, err := run.Diagnose(t.Context(), diagnose.Options{Shrink: shrink})
			must(t, err)
			if len(rows) != 1 || rows[0].Minimal == nil {
				t.Fatalf("nothing was shrunk: %+v", rows)
			}
			if got := *rows[0].Minimal; got.Mutation != c.want || got.Complete != c.complete {
				t.Errorf("got %+v, want %s", got, c.want)
			}
		})
	}
}
