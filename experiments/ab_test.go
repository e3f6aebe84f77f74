package experiments_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// spender quits at once, having spent 100 tokens.
type spender struct{}

func (spender) Run(context.Context, agent.Brief, agent.Browser) (agent.Report, error) {
	return agent.Report{Usage: &agent.Usage{InputTokens: 100}}, nil
}

// twoArms compares two spenders on two tasks, a trial at a time, and calls
// started with the arm and the task of each.
func twoArms(t *testing.T, started func(trial string)) experiments.ABOptions {
	s := serve(t, "Hello")
	arm := func(name string) experiments.Agent {
		return experiments.Agent{Policy: agent.Policy{Agent: name}, New: func(task benchmarks.Task) agent.Agent {
			started(name + task.ID)
			return spender{}
		}}
	}
	options := experiments.ABOptions{Candidate: arm("C"), Options: experiments.Options{
		Agent: arm("B"), Trials: 2, Jobs: 1, Screenshots: "none", Out: filepath.Join(t.TempDir(), "ab"),
	}}
	for _, id := range []string{"1", "2"} {
		options.Tasks = append(options.Tasks, parse(t, id, "{goal: Look., site: {url: %q}, success: [{page: {text: Hello}}]}", s.URL))
	}
	return options
}

func gateArms(t *testing.T, dir string) gate.Result {
	t.Helper()
	result, err := gate.AB(t.Context(), dir, improve.Criteria{SuccessMargin: 0.99, HarmMargin: 0.99})
	must(t, err)
	return result
}

func TestArmsTakeTurnsAndResumeWhereTheyStopped(t *testing.T) {
	var order []string
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options := twoArms(t, func(trial string) { order = append(order, trial) })
	options.Progress = func(p experiments.Progress) {
		if p.Done == 3 {
			interrupt()
		}
	}
	if _, err := experiments.RunAB(ctx, options); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	if r := gateArms(t, options.Out); r.Verdict != improve.Inconclusive || r.Pairs != 1 || r.Stop != runfolder.Interrupted {
		t.Errorf("the interrupted comparison is %s on %d pairs, %s", r.Verdict, r.Pairs, r.Stop)
	}
	options.Resume = true
	_, err := experiments.RunAB(t.Context(), options)
	must(t, err)
	if r := gateArms(t, options.Out); r.Verdict != improve.Unchanged || r.Pairs != 4 || r.Stop != runfolder.Completed {
		t.Errorf("the resumed comparison is %s on %d pairs, %s", r.Verdict, r.Pairs, r.Stop)
	}
	var turns []string
	for pair := range slices.Chunk(order, 2) {
		turns = append(turns, strings.Join(pair, ""))
	}
	if slices.Sort(turns); !slices.Equal(turns, []string{"B1C1", "B2C2", "C1B1", "C2B2"}) {
		t.Errorf("the order was %v, want each arm first once on each task", order)
	}
}

func TestBudgetsStaySpent(t *testing.T) {
	for stop, c := range map[runfolder.Stop]struct {
		limit func(*experiments.ABOptions)
		pairs int
	}{
		runfolder.OutOfTokens: {func(o *experiments.ABOptions) { o.MaxTokens = 599 }, 2},
		runfolder.OutOfTime:   {func(o *experiments.ABOptions) { o.MaxTime = time.Nanosecond }, 0},
	} {
		trials := 0
		options := twoArms(t, func(string) { trials++ })
		c.limit(&options)
		for _, options.Resume = range []bool{false, true} {
			_, err := experiments.RunAB(t.Context(), options)
			must(t, err)
			if r := gateArms(t, options.Out); r.Stop != stop || r.Pairs != c.pairs || trials != 2*c.pairs || r.Verdict.Passes() != (c.pairs > 0) {
				t.Errorf("%s: stopped for %s after %d trials, with %s", stop, r.Stop, trials, r.Verdict)
			}
		}
	}
}

func TestATrialCannotChangeTheNextOnesPolicy(t *testing.T) {
	prompt := filepath.Join(t.TempDir(), "prompt.txt")
	must(t, os.WriteFile(prompt, nil, 0o644))
	options := twoArms(t, func(trial string) {
		if err := os.WriteFile(prompt, []byte(trial), 0o644); err != nil {
			t.Error(err)
		}
	})
	options.Candidate.Policy.Files = []string{prompt}
	if _, err := experiments.RunAB(t.Context(), options); err == nil || !strings.Contains(err.Error(), "prompt.txt\" has changed") {
		t.Errorf("got %v", err)
	}
}

func TestAComparisonRefusesWhatItCannotDo(t *testing.T) {
	delegate := func(context.Context, experiments.Work) error { return nil }
	for _, c := range []struct {
		want string
		edit func(*experiments.ABOptions)
	}{
		{"cannot be split", func(o *experiments.ABOptions) { o.Shard = "1/2" }},
		{"cannot be delegated", func(o *experiments.ABOptions) { o.Delegate = delegate }},
		{"cannot be delegated", func(o *experiments.ABOptions) { o.Delegate, o.Agent.New = delegate, nil }},
		{"no base agent", func(o *experiments.ABOptions) { o.Agent.New = nil }},
		{"no candidate", func(o *experiments.ABOptions) { o.Candidate.New = nil }},
	} {
		options := twoArms(t, func(string) { t.Error("a trial was played") })
		c.edit(&options)
		_, err := experiments.RunAB(t.Context(), options)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if _, err := os.Stat(options.Out); err == nil {
			t.Errorf("%s: a folder was left", c.want)
		}
	}
}

func TestAnAgentThatIsNotMadeIsNoFailureOfItsOwn(t *testing.T) {
	options := twoArms(t, func(string) {})
	options.Candidate.Remake = func(agent.Policy) (experiments.Agent, error) { return experiments.Agent{}, nil }
	if _, err := experiments.RunAB(t.Context(), options); err == nil || !strings.Contains(err.Error(), "no agent to run") {
		t.Errorf("an empty agent from Remake gave %v", err)
	}

	options = twoArms(t, func(string) {})
	options.Tasks, options.Trials = options.Tasks[:1], 1
	options.Candidate.New = func(benchmarks.Task) agent.Agent { return nil }
	_, err := experiments.RunAB(t.Context(), options)
	must(t, err)
	rows, err := runfolder.Rows(runfolder.Arms(options.Out)[1])
	must(t, err)
	if len(rows) != 1 || rows[0].Error == nil || rows[0].Error.Code != trial.AgentNotStarted {
		t.Errorf("a nil agent gave %+v", rows)
	}
}
