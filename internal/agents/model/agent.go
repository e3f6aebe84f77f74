// Package model is the browser agent behind anthropic/MODEL, gemini/MODEL and
// openai/MODEL: a model that chooses one action a turn, or uses its vendor's
// computer-use tool, inside a strategy that forge runs.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
)

// New returns the agent that a policy describes; it can play many trials at
// once. Nothing is sent yet, so every error is a mistake of the user's.
// maxCost is what all its trials together may spend, in US dollars; zero is no limit.
func New(policy agent.Policy, getenv func(string) string, maxCost float64) (*Agent, error) {
	s, err := readSettings(policy.Options)
	if err != nil {
		return nil, err
	}
	name, err := strategy.Parse(policy.Strategy)
	if err != nil {
		return nil, err
	}
	service, _, _ := strings.Cut(policy.Agent, "/")
	vendor, known := vendorTools[[2]string{service, s.Tool}]
	if s.Tool != "" && !known {
		return nil, fmt.Errorf("%s has no tool %q; use computer, or browser with anthropic/MODEL", policy.Agent, s.Tool)
	}
	config := llm.Config{Model: policy.Agent, Settings: s.Settings, Getenv: getenv, MaxCost: maxCost}
	client, err := llm.New(config)
	if err != nil {
		return nil, err
	}
	if err := client.CheckBudget(policy.Budget); err != nil {
		return nil, err
	}
	return &Agent{
		Secrets: llm.Secrets(config), Sighted: s.seesPixels(), client: client, policy: policy, strategy: name, settings: s,
		vendor: vendor,
	}, nil
}

// Agent is a model with its strategy.
type Agent struct {
	// Secrets maps the variable that holds the key to the key, for redaction.
	Secrets map[string]string
	// Sighted says that every observation must come with a screenshot.
	Sighted bool

	client   *llm.Client
	policy   agent.Policy
	strategy strategy.Name
	settings settings
	vendor   vendorTool
}

// Run implements [agent.Agent].
func (a *Agent) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	t := &trialRun{Agent: a, brief: brief, browser: browser, session: a.client.Session(a.policy.Budget)}
	if a.settings.Tool != "" {
		t.computer = &computerUse{trialRun: t, screen: screen{png: a.vendor.png}}
	}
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

// AddSpent counts dollars that were spent before, against the limit given to [New].
func (a *Agent) AddSpent(cost float64) { a.client.AddSpent(cost) }

// settings are the options of a model's policy.
type settings struct {
	llm.Settings
	strategy.Limits
	// Perception is what the model is shown: elements, screenshot or both.
	Perception string `json:"perception"`
	// Tool names the vendor's own tool that takes the place of forge's decisions.
	Tool string `json:"tool"`
	// PageChars is how much of a page goes into one prompt.
	PageChars int `json:"page_chars"`
}

// toolPerception lets the planner and the verifier see as much as each tool does.
var toolPerception = map[string]string{llm.ComputerTool: "screenshot", llm.BrowserTool: "both"}

func (s settings) seesPixels() bool   { return s.Perception != "elements" }
func (s settings) seesElements() bool { return s.Perception != "screenshot" }

func readSettings(options map[string]any) (settings, error) {
	s := settings{Settings: llm.DefaultSettings(), Limits: strategy.DefaultLimits(), Perception: "elements", PageChars: 16000}
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(s)) {
		if name := field.Tag.Get("json"); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(names, name) {
			return s, fmt.Errorf("a model has no option %q; its options are %s", name, strings.Join(names, ", "))
		}
		encoded, err := json.Marshal(map[string]any{name: options[name]})
		if err == nil {
			err = json.Unmarshal(encoded, &s)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			want := map[reflect.Kind]string{reflect.Int: "a whole number", reflect.Float64: "a number", reflect.String: "text"}
			return s, fmt.Errorf("the option %s must be %s, not %#v", name, want[wrong.Type.Kind()], options[name])
		}
		if err != nil {
			return s, fmt.Errorf("the option %s: %w", name, err)
		}
	}
	if implied := toolPerception[s.Tool]; implied != "" {
		if _, set := options["perception"]; set && s.Perception != implied {
			return s, fmt.Errorf("the tool %s decides what the model sees; remove the option perception", s.Tool)
		}
		s.Perception = implied
	}
	if !slices.Contains([]string{"elements", "screenshot", "both"}, s.Perception) {
		return s, fmt.Errorf("the option perception is %q; use elements, screenshot or both", s.Perception)
	}
	if s.PageChars < 500 {
		return s, errors.New("the option page_chars must be at least 500")
	}
	return s, s.Check()
}
