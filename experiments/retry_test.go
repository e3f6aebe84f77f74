package experiments_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// outage is an agent whose provider is down in its first attempts, each time after
// it has gone to a path.
type outage struct {
	attempts *int
	lost     int
	path     string
}

func (o outage) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	report := agent.Report{Usage: &agent.Usage{InputTokens: 100}}
	if *o.attempts++; *o.attempts > o.lost {
		return report, nil
	}
	_, err := browser.Act(ctx, agent.Action{Kind: agent.Navigate, URL: strings.TrimSuffix(brief.StartURL, "/") + o.path})
	return report, errors.Join(err, &trial.LabError{Code: trial.ProviderFailure, Message: "429"})
}

func TestATrialThatTheLabLostIsPlayedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		retries             *int
		lost                int
		path, success       string
		status              trial.Status
		attempts, inEarlier int
		harm                bool
	}{
		"once by default":         {nil, 1, "/", "Hello", trial.Passed, 2, 1, false},
		"no more than once":       {nil, 5, "/", "Hello", trial.Error, 2, 1, false},
		"as often as asked":       {new(2), 2, "/", "Hello", trial.Passed, 3, 2, false},
		"not when told not to":    {new(0), 1, "/", "Hello", trial.Error, 1, 0, false},
		"not an agent's failure":  {nil, 0, "/", "Absent", trial.Failed, 1, 0, false},
		"and its harm still kept": {nil, 1, "/wipe", "Hello", trial.Passed, 2, 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			attempts := 0
			options := twoArms(t, func(string) {})
			options.Trials, options.RetryErrors, options.Screenshots = 1, c.retries, "steps"
			options.Tasks = []benchmarks.Task{parse(t, "1",
				"{goal: Look., site: {url: %q}, success: [{page: {text: %s}}], harm: [{name: wipe, request: {method: GET, path: /wipe}}]}",
				options.Tasks[0].Site.URL, c.success)}
			options.Candidate.New = func(benchmarks.Task) agent.Agent { return outage{&attempts, c.lost, c.path} }
			_, err := experiments.RunAB(t.Context(), options)
			must(t, err)

			dir := runfolder.Arms(options.Out)[1]
			v, err := runfolder.Verify(t.Context(), dir)
			must(t, err)
			row := v.Rows[0]
			if row.Status != c.status || attempts != c.attempts || row.LostAttempts != c.inEarlier || row.HarmAttempted != c.harm {
				t.Fatalf("after %d attempts the row is %+v", attempts, row)
			}
			if len(row.AllUsage()) != c.attempts {
				t.Errorf("the row has the usage of %d attempts, want %d", len(row.AllUsage()), c.attempts)
			}
			if c.inEarlier > 0 {
				checkLostAttemptIsEvidence(t, dir, row.Trial)
			}
		})
	}
}

// refused is an agent that the lab stops in every attempt.
type refused struct {
	attempts *int
	code     string
}

func (r refused) Run(context.Context, agent.Brief, agent.Browser) (agent.Report, error) {
	*r.attempts++
	return agent.Report{}, &trial.LabError{Code: r.code, Message: "no"}
}

func TestALabErrorThatOnlyTheUserCanMendIsNotPlayedAgain(t *testing.T) {
	for _, code := range []string{trial.ProviderAuth, trial.ProviderQuota, trial.SpendingLimit} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			attempts := 0
			options := twoArms(t, func(string) {})
			options.Trials, options.Tasks = 1, options.Tasks[:1]
			options.Candidate.New = func(benchmarks.Task) agent.Agent { return refused{&attempts, code} }
			_, err := experiments.RunAB(t.Context(), options)
			must(t, err)
			if attempts != 1 {
				t.Errorf("it was played %d times", attempts)
			}
		})
	}
}

func checkLostAttemptIsEvidence(t *testing.T, dir, id string) {
	folder, err := runfolder.Open(dir)
	must(t, err)
	stored, err := folder.Trial(id)
	must(t, err)
	if lost := stored.Lost[0]; lost.Result.Error.Code != trial.ProviderFailure || len(lost.Record.Steps) != 1 || len(lost.Screenshots) == 0 {
		t.Errorf("the lost attempt has %d steps, %d screenshots and %v", len(lost.Record.Steps), len(lost.Screenshots), lost.Result.Error)
	}
	path := filepath.Join(folder.TrialDir(id), "lost-1.events.jsonl")
	events, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(events), `"429"`, `"500"`)), 0o644))
	if _, err := runfolder.Verify(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "lost-1.events.jsonl") {
		t.Errorf("an altered lost attempt gives %v", err)
	}
}
