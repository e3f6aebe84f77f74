package describe

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

func TestAStepNamesItsRowOnlyWhereThatTellsItsElementApart(t *testing.T) {
	element := func(role, name, subject string) agent.Element {
		return agent.Element{Identity: agent.Identity{Role: role, Name: name, Subject: subject}}
	}
	elements := []agent.Element{
		element("button", "Save", "Your profile"),
		element("button", "Delete", "Dune 1965"),
		element("button", "Delete", "The Left Hand of Darkness 1969 on loan"),
		element("generic", "", ""),
	}
	record := trial.Record{Observations: []agent.Observation{{Elements: elements}}}
	for i, want := range []string{
		`click button "Save"`,
		`click button "Delete" near "Dune 1965"`,
		`click button "Delete" near "The Left Hand of Darkness 1969…"`,
		`click an unnamed element`,
	} {
		step := trial.Step{Action: agent.Action{Kind: agent.Click}, Target: agent.Target{Seen: &elements[i]}}
		if got := Step(record, step); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
