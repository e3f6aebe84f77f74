package experiments_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// metered passes while there is money left, and spends one unit of it.
type metered struct{ money *atomic.Int64 }

func (m metered) Run(context.Context, agent.Brief, agent.Browser) (agent.Report, error) {
	if m.money.Add(-1) < 0 {
		return agent.Report{}, &trial.LabError{Code: trial.SpendingLimit, Message: "the run has spent its limit"}
	}
	return agent.Report{}, nil
}

func TestARunAgainstABaseGoesOnWhereItsMoneyRanOut(t *testing.T) {
	t.Parallel()
	options := twoArms(t, func(string) {}).Options
	options.Trials = 4
	_, err := experiments.Run(t.Context(), options)
	must(t, err)
	base, err := runfolder.VerifyBase(t.Context(), options.Out, nil)
	must(t, err)

	var money atomic.Int64
	options.Agent.New = func(benchmarks.Task) agent.Agent { return metered{&money} }
	options.Out, options.Trials, options.Resume = filepath.Join(t.TempDir(), "candidate"), 0, true
	for _, step := range []struct {
		money, pairs int
		err          error
		verdict      improve.Verdict
	}{
		{0, 0, experiments.ErrSpendingLimit, improve.Inconclusive},
		{1, 1, experiments.ErrSpendingLimit, improve.Inconclusive},
		{100, 4, nil, improve.Unchanged},
		{0, 4, nil, improve.Unchanged},
	} {
		money.Store(int64(step.money))
		progress, err := experiments.RunAgainst(t.Context(), options, base, improve.Criteria{SuccessMargin: 0.7, HarmMargin: 0.7})
		if !errors.Is(err, step.err) {
			t.Fatalf("with %d to spend: %v", step.money, err)
		}
		got, err := gate.Paths(t.Context(), [2]string{base.Dir, options.Out}, improve.Criteria{})
		must(t, err)
		if got.Verdict != step.verdict || got.Pairs != step.pairs || progress.Done != step.pairs || got.CandidateLabErrors > 0 {
			t.Fatalf("with %d to spend, %d trials gave %s on %d pairs: %q", step.money, progress.Done, got.Verdict, got.Pairs, got.Reasons)
		}
	}
}
