package metrics_test

import (
	"slices"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

func TestPriceKeepsSpentAndSavedApart(t *testing.T) {
	live := agent.Usage{Requests: 4, InputTokens: 900, OutputTokens: 100, Cost: new(0.5)}
	shared := live
	shared.ReusedRequests, shared.ReusedTokens, shared.ReusedCost = 3, 750, 0.375
	rows := []trial.Result{
		{Usage: &live, DurationMS: 60_000},
		{Usage: &shared, DurationMS: 30_000, LostAttempts: 1, LostUsage: []agent.Usage{live}},
	}
	want := []string{
		"Spent on 2 trials: $1.12, for 9 model requests and 2250 tokens.", // 0.5 + 0.125 + 0.5
		"Saved by shared replies: $0.38, for 3 model requests and 750 tokens.",
		"Played again after a lab error: 1 attempt.",
	}
	if got := metrics.PriceOf(rows).Sentences(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	// Ten times the rows, charged in full: 10 × 1.5.
	if f := metrics.ForecastOf(rows, 20); *f.Cost != 15 || f.Tokens != 30_000 || f.Time != 15*time.Minute {
		t.Errorf("the forecast is %+v", f)
	}

	rows = append(rows, trial.Result{Usage: &agent.Usage{Requests: 1, InputTokens: 10}})
	if price := metrics.PriceOf(rows); price.Spent.Cost != nil || price.Saved.Cost != nil {
		t.Errorf("with a price missing, a part passes for the bill: %q", price.Sentences())
	}
	if got := metrics.PriceOf([]trial.Result{{}}).Sentences(); got != nil {
		t.Errorf("an agent without a model gets %q", got)
	}
}
