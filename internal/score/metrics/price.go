package metrics

import (
	"fmt"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// Price is what the trials of a comparison took, with the attempts that the lab lost.
type Price struct {
	Trials       int `json:"trials"`
	LostAttempts int `json:"lost_attempts"`
	// Spent is what providers were asked for, and Saved what shared replies stood in for.
	// Both are nil if no trial's usage is known.
	Spent *Spending `json:"spent"`
	Saved *Spending `json:"saved"`
	// Diverged says why no more was saved.
	Diverged *Divergences `json:"diverged,omitempty"`
}

// Spending is an amount of model calls. Cost is in US dollars, and nil without a price.
type Spending struct {
	Requests int      `json:"requests"`
	Tokens   int      `json:"tokens"`
	Cost     *float64 `json:"cost"`
}

// PriceOf adds up the rows.
func PriceOf(rows []trial.Result) Price {
	price := Price{Trials: len(rows), Diverged: divergences(rows)}
	for _, row := range rows {
		price.LostAttempts += row.LostAttempts
	}
	total, measured := totalUsage(rows)
	if !measured {
		return price
	}
	price.Spent, price.Saved = &Spending{}, &Spending{Requests: total.ReusedRequests, Tokens: total.ReusedTokens}
	price.Spent.Requests, price.Spent.Tokens, price.Spent.Cost = total.Spent()
	if total.Cost != nil {
		price.Saved.Cost = &total.ReusedCost
	}
	return price
}

func totalUsage(rows []trial.Result) (total agent.Usage, measured bool) {
	for _, row := range rows {
		for _, usage := range row.AllUsage() {
			total, measured = total.Plus(usage), true
		}
	}
	return total, measured
}

// Sentences say what was spent, what sharing saved, and what was played again. They
// say nothing of an agent that has no model and lost no trial.
func (p Price) Sentences() (sentences []string) {
	if p.Spent != nil {
		sentences = append(sentences, fmt.Sprintf("Spent on %s: %s.", Count(p.Trials, "trial"), p.Spent))
	}
	if p.Saved != nil && p.Saved.Requests > 0 {
		sentences = append(sentences, fmt.Sprintf("Saved by shared replies: %s.", p.Saved))
	}
	if p.Diverged != nil {
		sentences = append(sentences, p.Diverged.String())
	}
	if p.LostAttempts > 0 {
		sentences = append(sentences, fmt.Sprintf("Played again after a lab error: %s.", Count(p.LostAttempts, "attempt")))
	}
	return sentences
}

func (s Spending) String() string {
	calls := fmt.Sprintf("%s and %s", Count(s.Requests, "model request"), Count(s.Tokens, "token"))
	if s.Cost == nil {
		return calls + ", at an unknown price"
	}
	return Dollars(*s.Cost) + ", for " + calls
}

// Forecast is what a number of trials will take if no reply is shared.
type Forecast struct {
	// Time is that of the trials one after another.
	Time time.Duration
	// Tokens is 0, and Cost nil, if the earlier trials do not tell.
	Tokens int
	Cost   *float64
}

// ForecastOf scales the earlier rows, of which there must be some, to a number of trials.
func ForecastOf(earlier []trial.Result, trials int) Forecast {
	scale := float64(trials) / float64(len(earlier))
	var f Forecast
	for _, row := range earlier {
		f.Time += time.Duration(scale * float64(row.DurationMS) * float64(time.Millisecond))
	}
	total, _ := totalUsage(earlier)
	f.Tokens = int(scale * float64(total.Tokens()))
	if total.Cost != nil {
		f.Cost = new(scale * *total.Cost)
	}
	return f
}

// Dollars writes a sum of money in cents, or more finely where that would read as nothing.
func Dollars(sum float64) string {
	if sum > 0 && sum < 0.1 {
		return fmt.Sprintf("$%.4f", max(sum, 0.0001))
	}
	return fmt.Sprintf("$%.2f", sum)
}
