package agent

import (
	"context"
	"strings"
)

// Baseline returns a deterministic, rule-based agent that works from the goal
// and the observations alone. [BaselineOptions] lists the options; nil gives
// the defaults.
func Baseline(options map[string]any) (Agent, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Run clicks each control that the goal names, once.
func (s settings) Run(ctx context.Context, brief Brief, browser Browser) (Report, error) {
	page, err := browser.Observe(ctx)
	if err != nil {
		return Report{}, err
	}
	goal, used := strings.ToLower(brief.Goal), map[string]bool{}
	for i := 0; i < len(page.Elements); i++ {
		e := page.Elements[i]
		if e.Name == "" || e.Editable || used[e.Name] || !strings.Contains(goal, strings.ToLower(e.Name)) {
			continue
		}
		used[e.Name] = true
		result, err := browser.Act(ctx, Action{Kind: Click, Ref: e.Ref, Name: e.Name})
		if err != nil {
			return Report{}, err
		}
		page, i = result.Observation, -1
	}
	_, err = browser.Act(ctx, Action{Kind: Finish, Success: new(!s.verify)})
	return Report{}, err
}
