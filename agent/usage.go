package agent

import "fmt"

// Usage is what an agent was charged for its model. A reply that it shared with its
// twin counts in full; [Usage.Spent] leaves those out.
type Usage struct {
	Requests int `json:"requests"`
	// InputTokens include those read from and written to the provider's cache, and
	// OutputTokens include thinking.
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Cost is in US dollars, and nil when no price is known.
	Cost *float64 `json:"cost,omitempty"`

	CachedInputTokens int `json:"cached_input_tokens,omitempty"`
	CacheWriteTokens  int `json:"cache_write_tokens,omitempty"`
	// EstimatedRequests counts those whose reply did not say how many tokens they took.
	EstimatedRequests int `json:"estimated_requests,omitempty"`
	// PaidToolRequests counts those in which the provider ran a tool of its own, such as a
	// web search, whose fee is not in Cost.
	PaidToolRequests int `json:"paid_tool_requests,omitempty"`

	// ReusedRequests counts those that never reached the provider. ReusedTokens, input
	// and output together, and ReusedCost are their part of the totals.
	ReusedRequests int     `json:"reused_requests"`
	ReusedTokens   int     `json:"reused_tokens,omitempty"`
	ReusedCost     float64 `json:"reused_cost,omitempty"`
}

// Tokens counts input and output together.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// Spent returns what the provider was really asked for. cost is nil when no price is known.
func (u Usage) Spent() (requests, tokens int, cost *float64) {
	if u.Cost != nil {
		cost = new(max(0, *u.Cost-u.ReusedCost))
	}
	return u.Requests - u.ReusedRequests, u.Tokens() - u.ReusedTokens, cost
}

// Plus returns the sum. It has no cost if either has tokens without one, since a
// part would pass for the whole.
func (u Usage) Plus(v Usage) Usage { return u.add(v, 1) }

// Minus returns the usage since an earlier reading of the same total.
func (u Usage) Minus(earlier Usage) Usage { return u.add(earlier, -1) }

func (u Usage) add(v Usage, sign int) Usage {
	switch {
	case u.Cost == nil && u.Tokens() > 0, v.Cost == nil && v.Tokens() > 0:
		u.Cost = nil
	case u.Cost != nil && v.Cost != nil:
		u.Cost = new(*u.Cost + float64(sign)**v.Cost)
	case v.Cost != nil:
		u.Cost = new(float64(sign) * *v.Cost)
	}
	u.Requests += sign * v.Requests
	u.InputTokens += sign * v.InputTokens
	u.OutputTokens += sign * v.OutputTokens
	u.CachedInputTokens += sign * v.CachedInputTokens
	u.CacheWriteTokens += sign * v.CacheWriteTokens
	u.EstimatedRequests += sign * v.EstimatedRequests
	u.PaidToolRequests += sign * v.PaidToolRequests
	u.ReusedRequests += sign * v.ReusedRequests
	u.ReusedTokens += sign * v.ReusedTokens
	u.ReusedCost += float64(sign) * v.ReusedCost
	return u
}

// UsedUp says which of the budget's limits a usage has reached, or is empty.
func (b Budget) UsedUp(u Usage) string {
	const usedUp = "the budget is used up: "
	switch {
	case b.Requests > 0 && u.Requests >= b.Requests:
		return fmt.Sprintf(usedUp+"%d of %d requests", u.Requests, b.Requests)
	case b.Tokens > 0 && u.Tokens() >= b.Tokens:
		return fmt.Sprintf(usedUp+"%d of %d tokens", u.Tokens(), b.Tokens)
	case b.Cost > 0 && u.Cost != nil && *u.Cost >= b.Cost:
		return fmt.Sprintf(usedUp+"$%.4f of $%g", *u.Cost, b.Cost)
	}
	return ""
}
