package describe

import (
	"testing"

	"github.com/forge/forge/agent"
)

func TestNearestListsLikeNamesAndTheRowsOfNamesakes(t *testing.T) {
	var page agent.Observation
	for _, id := range []agent.Identity{
		{Role: "link", Name: "Help"},
		{Role: "button", Name: "Delete", Subject: "Dune"},
		{Role: "button", Name: "Delete", Subject: "Emma"},
		{Role: "link", Name: "Saved"},
		{Role: "button", Name: "Save changes"},
	} {
		page.Elements = append(page.Elements, agent.Element{Identity: id})
	}
	for name, want := range map[string]string{
		"Save":   `; the nearest: button "Save changes", link "Saved", button "Delete"`,
		"Delete": `; the nearest: button "Delete" near "Dune", button "Delete" near "Emma", button "Save changes"`,
	} {
		if got := Nearest(page, "button", name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if got := Nearest(agent.Observation{}, "", "Save"); got != "" {
		t.Errorf("on an empty page: %s", got)
	}
}
