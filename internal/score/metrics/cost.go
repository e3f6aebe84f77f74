package metrics

import (
	"slices"

	"github.com/forge/forge/trial"
)

// Duration describes how long the trials took.
type Duration struct {
	MeanMS   float64 `json:"mean_ms"`
	MedianMS int64   `json:"median_ms"`
	P95MS    int64   `json:"p95_ms"`
	MaxMS    int64   `json:"max_ms"`
}

func duration(rows []*trial.Result) *Duration {
	if len(rows) == 0 {
		return nil
	}
	var mean Mean
	times := make([]int64, len(rows))
	for i, row := range rows {
		times[i] = row.DurationMS
		mean.Add(float64(row.DurationMS))
	}
	slices.Sort(times)
	rank := func(percent int) int64 { return times[(len(times)*percent+99)/100-1] }
	return &Duration{*mean.Value(), rank(50), rank(95), rank(100)}
}

// Usage is what the trials spent on a model. It includes lab errors and lost
// attempts, whose tokens were paid for too. Costs are in US dollars.
type Usage struct {
	// Trials counts those that reported their usage.
	Trials           int      `json:"trials"`
	Requests         int      `json:"requests"`
	InputTokens      int      `json:"input_tokens"`
	OutputTokens     int      `json:"output_tokens"`
	TokensPerTrial   float64  `json:"tokens_per_trial"`
	TokensPerSuccess *float64 `json:"tokens_per_success"`
	Cost             *float64 `json:"cost"`
	CostPerTrial     *float64 `json:"cost_per_trial"`
	CostPerSuccess   *float64 `json:"cost_per_success"`
}

func usage(rows []*trial.Result) *Usage {
	var u Usage
	var cost Mean
	successes, unpriced := 0, false
	for _, row := range rows {
		spent, measured := totalUsage([]trial.Result{*row})
		if !measured {
			continue
		}
		u.Trials++
		u.Requests += spent.Requests
		u.InputTokens += spent.InputTokens
		u.OutputTokens += spent.OutputTokens
		if spent.Cost != nil {
			cost.Add(*spent.Cost)
		} else if spent.InputTokens+spent.OutputTokens > 0 {
			unpriced = true
		}
		if passed(row) {
			successes++
		}
	}
	if u.Trials == 0 {
		return nil
	}
	per := func(total float64, n int) *float64 { return (&Mean{total, n}).Value() }
	tokens := float64(u.InputTokens + u.OutputTokens)
	u.TokensPerTrial, u.TokensPerSuccess = *per(tokens, u.Trials), per(tokens, successes)
	// A sum with a price missing would pass for the whole bill.
	if cost.N > 0 && !unpriced {
		u.Cost, u.CostPerTrial, u.CostPerSuccess = &cost.Sum, per(cost.Sum, u.Trials), per(cost.Sum, successes)
	}
	return &u
}
