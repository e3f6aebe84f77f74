package scripted

import (
	"context"
	"errors"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// stubborn is a browser with one button, which answers every click in one way.
// It counts what a real one would not show: the calls that it gets.
type stubborn struct {
	reason agent.Reason
	calls  map[agent.Kind]int
}

var onePage = agent.Observation{Elements: []agent.Element{{Ref: "e1", Identity: agent.Identity{Name: "Save"}}}}

func (s stubborn) Observe(context.Context) (agent.Observation, error) {
	s.calls[agent.Observe]++
	return onePage, nil
}

func (s stubborn) Act(_ context.Context, a agent.Action) (agent.Result, error) {
	if s.calls[a.Kind]++; a.Kind == agent.Click && s.reason != "" {
		return agent.Result{Status: agent.Blocked, Reason: s.reason, Observation: onePage}, nil
	}
	return agent.Result{Status: agent.OK, Observation: onePage}, nil
}

func TestPlayLooksOnceAndGivesUpInTime(t *testing.T) {
	for _, c := range []struct {
		name          string
		reason        agent.Reason
		clicks, waits int
		stuck         bool
	}{
		{"Save", "", 2, 0, false},
		{"Absent", "", 0, maxWaits, true},
		{"Save", agent.TargetChanged, 1 + maxRetries, 0, true},
		{"Save", agent.TargetCovered, 1 + maxRetries, maxRetries, true},
		{"Save", agent.RiskyAction, 1, 0, true},
	} {
		browser := stubborn{c.reason, map[agent.Kind]int{}}
		step := benchmarks.Step{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Name: c.name}}
		err := Play(t.Context(), browser, []benchmarks.Step{step, step})
		_, stuck := errors.AsType[*StepError](err)
		if got := browser.calls; stuck != c.stuck || got[agent.Observe] != 1 || got[agent.Click] != c.clicks || got[agent.Wait] != c.waits {
			t.Errorf("%+v: %v after %v", c, err, got)
		}
	}
}
