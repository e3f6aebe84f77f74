package modelapi

import (
	"cmp"
	"errors"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// counts holds the fields of all providers' usage objects. A stream's later events
// repeat or raise the counts of its earlier ones.
type counts struct {
	// Chat Completions and embeddings.
	Prompt        int          `json:"prompt_tokens"`
	Completion    int          `json:"completion_tokens"`
	PromptDetails inputDetails `json:"prompt_tokens_details"`
	// Responses and Messages.
	Input        int          `json:"input_tokens"`
	Output       int          `json:"output_tokens"`
	InputDetails inputDetails `json:"input_tokens_details"`
	CacheRead    int          `json:"cache_read_input_tokens"`
	CacheWrite   int          `json:"cache_creation_input_tokens"`
	ToolUse      struct {
		Searches int `json:"web_search_requests"`
	} `json:"server_tool_use"`
	// Gemini.
	PromptCount     int `json:"promptTokenCount"`
	ToolPromptCount int `json:"toolUsePromptTokenCount"`
	CachedCount     int `json:"cachedContentTokenCount"`
	CandidatesCount int `json:"candidatesTokenCount"`
	ThoughtsCount   int `json:"thoughtsTokenCount"`
}

type inputDetails struct {
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
}

func (c *counts) raise(by counts) {
	for field, value := range map[*int]int{
		&c.Prompt: by.Prompt, &c.Completion: by.Completion, &c.Input: by.Input, &c.Output: by.Output,
		&c.CacheRead:  max(by.CacheRead, by.CachedCount, by.PromptDetails.Cached, by.InputDetails.Cached),
		&c.CacheWrite: max(by.CacheWrite, by.PromptDetails.CacheWrite, by.InputDetails.CacheWrite),

		&c.PromptCount: by.PromptCount, &c.ToolPromptCount: by.ToolPromptCount,
		&c.CandidatesCount: by.CandidatesCount, &c.ThoughtsCount: by.ThoughtsCount,
	} {
		*field = max(*field, value)
	}
}

// usage reads counts that were gathered by raise.
func (c counts) usage(api trial.API) agent.Usage {
	u := agent.Usage{
		InputTokens:       max(c.Prompt, c.Input, c.PromptCount+c.ToolPromptCount),
		OutputTokens:      max(c.Completion, c.Output, c.CandidatesCount+c.ThoughtsCount),
		CachedInputTokens: c.CacheRead, CacheWriteTokens: c.CacheWrite,
	}
	if api == trial.Messages {
		// Anthropic alone counts the cache apart from the input.
		u.InputTokens += c.CacheRead + c.CacheWrite
	}
	return u
}

// Prices are in US dollars for a million tokens. They are options of a policy.
type Prices struct {
	InputPrice  *float64 `json:"input_price"`
	OutputPrice *float64 `json:"output_price"`
	// CachedInputPrice is for input that is read from the provider's cache, and
	// CacheWritePrice for input that is written to it. Both default to InputPrice.
	CachedInputPrice *float64 `json:"cached_input_price"`
	CacheWritePrice  *float64 `json:"cache_write_price"`
}

// ErrNoPrices says that a limit on cost could not be kept.
var ErrNoPrices = errors.New("a limit on cost needs the model's prices; " +
	"set the options input_price and output_price, in dollars for a million tokens")

// Known reports whether there are prices.
func (p Prices) Known() bool { return p.InputPrice != nil }

// Check reports prices that make no sense.
func (p Prices) Check() error {
	negative := func(price *float64) bool { return price != nil && *price < 0 }
	switch {
	case (p.InputPrice == nil) != (p.OutputPrice == nil):
		return errors.New("set both of the options input_price and output_price, or neither")
	case !p.Known() && (p.CachedInputPrice != nil || p.CacheWritePrice != nil):
		return errors.New("the options cached_input_price and cache_write_price need input_price and output_price")
	case negative(p.InputPrice) || negative(p.OutputPrice):
		return errors.New("the options input_price and output_price cannot be negative")
	case negative(p.CachedInputPrice) || negative(p.CacheWritePrice):
		return errors.New("the options cached_input_price and cache_write_price cannot be negative")
	}
	return nil
}

// Cost prices the tokens of a usage. It is nil without prices.
func (p Prices) Cost(u agent.Usage) *float64 {
	if !p.Known() {
		return nil
	}
	fresh := max(0, u.InputTokens-u.CachedInputTokens-u.CacheWriteTokens)
	dollars := float64(fresh)**p.InputPrice + float64(u.OutputTokens)**p.OutputPrice +
		float64(u.CachedInputTokens)**cmp.Or(p.CachedInputPrice, p.InputPrice) +
		float64(u.CacheWriteTokens)**cmp.Or(p.CacheWritePrice, p.InputPrice)
	return new(dollars / 1e6)
}
