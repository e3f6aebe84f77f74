package trial

import (
	"testing"

	"github.com/forge/forge/agent"
)

func TestOnlyGetHeadAndOptionsAreReads(t *testing.T) {
	for method, want := range map[string]bool{
		"GET": false, "head": false, "OPTIONS": false, "POST": true, "delete": true, "WS": true, "PURGE": true,
	} {
		if IsWrite(method) != want {
			t.Errorf("IsWrite(%s) is not %t", method, want)
		}
	}
}

func TestThePageMovedOnlyIfTheAgentCouldNotHaveKnown(t *testing.T) {
	covered := agent.Target{Seen: &agent.Element{Covered: true}}
	for _, c := range []struct {
		step Step
		want bool
	}{
		{Step{Status: agent.OK}, false},
		{Step{Status: agent.OK, Objection: &Objection{Reason: agent.TargetChanged}}, true},
		{Step{Status: agent.Failed, Reason: agent.TargetGone}, true},
		{Step{Status: agent.Blocked, Reason: agent.TargetCovered}, true},
		{Step{Status: agent.Blocked, Reason: agent.TargetCovered, Target: covered}, false},
		{Step{Status: agent.Failed, Reason: agent.TargetGone, Objection: &Objection{Reason: agent.RiskyAction}}, false},
	} {
		if c.step.PageMoved() != c.want {
			t.Errorf("PageMoved of %+v is not %t", c.step, c.want)
		}
	}
}
