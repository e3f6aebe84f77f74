package strategy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/agent"
)

var (
	yes     = &Conclusion{OK: true, Text: "yes"}
	no      = &Conclusion{Text: "no"}
	decline = &Conclusion{Declined: true}
)

// replay answers each turn with the next conclusion, and with none after them.
func replay(turns *[]Turn, conclusions ...*Conclusion) func(context.Context, Turn) (*Conclusion, error) {
	return func(_ context.Context, turn Turn) (*Conclusion, error) {
		if *turns = append(*turns, turn); len(*turns) > len(conclusions) {
			return nil, nil
		}
		return conclusions[len(*turns)-1], nil
	}
}

func TestWorkflows(t *testing.T) {
	for _, c := range []struct {
		strategy    Name
		conclusions []*Conclusion
		success     bool
		timeline    string
	}{
		{Direct, []*Conclusion{nil, yes}, true, "executor:2:claimed"},
		{Direct, []*Conclusion{no}, false, "executor:1:gave-up"},
		{Direct, nil, false, "executor:4:turn-cap"},
		{Plan, []*Conclusion{yes, yes}, true, "planner:1:planned executor:1:claimed"},
		{Plan, []*Conclusion{nil, nil, yes}, true, "planner:2:turn-cap executor:1:claimed"},
		{PlanAndVerify, []*Conclusion{yes, yes, yes}, true, "planner:1:planned executor:1:claimed verifier:1:passed"},
		{PlanAndVerify, []*Conclusion{yes, no, yes}, false, "planner:1:planned executor:1:gave-up verifier:1:passed"},
		{PlanAndVerify, []*Conclusion{yes, decline}, false, "planner:1:planned executor:1:declined"},
		{PlanAndVerify, []*Conclusion{yes, yes}, false, "planner:1:planned executor:1:claimed verifier:2:turn-cap"},
		{PlanAndVerify, []*Conclusion{yes, yes, no, yes, yes}, true, "planner:1:planned executor:1:claimed verifier:1:rejected repairer:1:claimed verifier:1:passed"},
		{PlanAndVerify, []*Conclusion{yes, yes, no, yes, no, yes, yes}, false, "planner:1:planned executor:1:claimed verifier:1:rejected repairer:1:claimed verifier:1:rejected"},
	} {
		limits := Limits{MaxTurns: 4, MaxReadTurns: 2, MaxRepairAttempts: 1}
		result, err := Workflow{Strategy: c.strategy, Limits: limits, Take: replay(new([]Turn), c.conclusions...)}.Run(t.Context())
		var phases []string
		for _, p := range result.Timeline {
			phases = append(phases, fmt.Sprintf("%s:%d:%s", p.Name, p.Turns, p.Outcome))
		}
		if got := strings.Join(phases, " "); err != nil || got != c.timeline || result.Success != c.success {
			t.Errorf("got %s, success %t, %v\nwant %s, success %t", got, result.Success, err, c.timeline, c.success)
		}
	}
}

func TestEachPhaseLearnsFromTheEarlierOnesAndPaysItsOwnWay(t *testing.T) {
	var turns []Turn
	result, err := Workflow{
		Strategy: PlanAndVerify, Limits: Limits{MaxTurns: 4, MaxReadTurns: 2, MaxRepairAttempts: 1},
		Take:  replay(&turns, nil, &Conclusion{Text: "P"}, &Conclusion{Text: "C"}, &Conclusion{Text: "V"}, decline),
		Usage: func() agent.Usage { return agent.Usage{Requests: len(turns), Cost: new(0.5 * float64(len(turns)))} },
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := []Turn{
		{Role: Planner, N: 1}, {Role: Planner, N: 2, Last: true}, {Role: Executor, N: 1, Plan: "P"},
		{Role: Verifier, N: 1, Plan: "P", Claim: "C"}, {Role: Repairer, N: 1, Plan: "P", Claim: "C", Problem: "V"},
	}
	if diff := cmp.Diff(want, turns); diff != "" {
		t.Error(diff)
	}
	for _, p := range result.Timeline {
		if p.Usage.Requests != p.Turns || *p.Usage.Cost != 0.5*float64(p.Turns) {
			t.Errorf("%s took %d turns and is charged %+v", p.Name, p.Turns, p.Usage)
		}
	}
}

func TestErrorKeepsTheTimeline(t *testing.T) {
	broken := errors.New("broken")
	take := func(context.Context, Turn) (*Conclusion, error) { return nil, broken }
	result, err := Workflow{Strategy: Plan, Limits: DefaultLimits(), Take: take}.Run(t.Context())
	if !errors.Is(err, broken) || result.Success || len(result.Timeline) != 1 || result.Timeline[0].Outcome != "stopped" {
		t.Errorf("got %+v, %v", result, err)
	}
}
