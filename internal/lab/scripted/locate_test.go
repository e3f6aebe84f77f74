package scripted

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

func TestNearMeansTheRowAndNotTheFormAroundIt(t *testing.T) {
	box := func(ref, subject string) agent.Element {
		return agent.Element{Ref: ref, Identity: agent.Identity{Role: "checkbox", Subject: subject}}
	}
	locator := benchmarks.Locator{Role: "checkbox", Near: "Intern"}
	form, row := box("form", "Users Editor Summer Intern Delete"), box("row", "Summer Intern")
	if found, err := locate(locator, agent.Observation{Elements: []agent.Element{form, row}}); err != nil || found.Ref != "row" {
		t.Errorf("found %q: %v", found.Ref, err)
	}
	longerRow := box("other", "Summer Intern II")
	if found, err := locate(locator, agent.Observation{Elements: []agent.Element{longerRow, row}}); err == nil {
		t.Errorf("of two rows, found %q", found.Ref)
	}
}
