// Package model is the browser agent behind openai/MODEL and gemini/MODEL:
// a model that chooses one action a turn, inside a strategy that forge runs.
package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// Options are what a run gives a model agent besides its policy.
type Options struct {
	Getenv func(string) string
	// MaxCost is what all of the agent's trials together may spend, in US
	// dollars. Zero is no limit.
	MaxCost float64
}

// New returns the agent that a policy describes; it can play many trials at
// once. Nothing is sent yet, so every error is a mistake of the user's.
func New(policy agent.Policy, options Options) (*Agent, error) {
	s, err := readSettings(policy.Options)
	if err != nil {
		return nil, err
	}
	name, err := strategy.Parse(policy.Strategy)
	if err != nil {
		return nil, err
	}
	client, err := llm.New(llm.Config{Model: policy.Agent, Settings: s.Settings, Getenv: options.Getenv, MaxCost: options.MaxCost})
	if err != nil {
		return nil, err
	}
	if err := client.CheckBudget(policy.Budget); err != nil {
		return nil, err
	}
	return &Agent{client: client, policy: policy, strategy: name, settings: s}, nil
}

// Secrets maps the variable that holds a policy's key to the key, for redaction.
// The policy must be one that [New] accepts.
func Secrets(policy agent.Policy, getenv func(string) string) map[string]string {
	s, _ := readSettings(policy.Options) // New reports the error.
	return llm.Secrets(llm.Config{Model: policy.Agent, Settings: s.Settings, Getenv: getenv})
}

// NeedsScreenshots reports whether every observation must come with one.
func NeedsScreenshots(policy agent.Policy) bool {
	s, err := readSettings(policy.Options)
	return err == nil && llm.Handles(policy.Agent) && s.seesPixels()
}

// Agent is a model with its strategy.
type Agent struct {
	client   *llm.Client
	policy   agent.Policy
	strategy strategy.Name
	settings settings
}

// Run implements [agent.Agent].
func (a *Agent) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	t := &trialRun{Agent: a, brief: brief, browser: browser, session: a.client.Session(a.policy.Budget)}
	timeline, err := t.play(ctx)
	report := agent.Report{Output: t.log.String(), Usage: new(t.session.Usage()), Phases: timeline}
	if failure, ok := errors.AsType[*llm.Failure](err); ok {
		report.Failure, report.Message = failure.Kind, failure.Message
		return report, nil
	}
	if outage := t.session.Outage(); outage != nil && err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return report, outage
	}
	return report, err
}

func (t *trialRun) play(ctx context.Context) ([]agent.Phase, error) {
	if err := t.look(ctx); err != nil {
		return nil, err
	}
	workflow := strategy.Workflow{Strategy: t.strategy, Limits: t.settings.Limits, Take: t.take, Usage: t.session.Usage}
	result, err := workflow.Run(ctx)
	if err != nil {
		return result.Timeline, err
	}
	if result.Work == nil {
		message := fmt.Sprintf("the model did not finish in %d turns (max_turns)", t.settings.MaxTurns)
		return result.Timeline, &llm.Failure{Kind: agent.OutOfBudget, Message: message}
	}
	if *t.finish.Success != result.Success {
		// The confidence belonged to a claim that is now withdrawn.
		t.finish.Success, t.finish.Confidence = &result.Success, nil
	}
	_, err = t.browser.Act(ctx, t.finish)
	return result.Timeline, err
}

// AddSpent counts dollars that were spent before, against [Options.MaxCost].
func (a *Agent) AddSpent(cost float64) { a.client.AddSpent(cost) }
