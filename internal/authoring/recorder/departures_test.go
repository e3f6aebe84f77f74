package recorder

import (
	"slices"
	"testing"

	"github.com/forge/forge/trial"
)

func TestWriteThatOvertookItsClickBelongsToTheClick(t *testing.T) {
	var sent sentWrites
	sent.add("POST", "http://wiki.test/save?draft=1", 2)
	sent.add("POST", "http://wiki.test/save", 3)
	sent.add("POST", "http://wiki.test/unlock", 7)
	var steps []int
	for _, r := range sent.attribute([]trial.Request{
		{Method: "POST", Path: "/save", Step: 2},
		{Method: "POST", Path: "/save", Step: 2},
		// A worker's request is not announced, and must not pass for a later one.
		{Method: "POST", Path: "/unlock", Step: 3},
	}) {
		steps = append(steps, r.Step)
	}
	if want := []int{2, 3, 3}; !slices.Equal(steps, want) {
		t.Errorf("got the steps %v, want %v", steps, want)
	}
}

func TestWriteThatOvertookAClickInAnotherTabBelongsToTheClick(t *testing.T) {
	var sent sentWrites
	// The change of tab is step 8, and the click step 9.
	sent.add("POST", "http://claims.test/close", 9)
	if got := sent.attribute([]trial.Request{{Method: "POST", Path: "/close", Step: 7}}); got[0].Step != 9 {
		t.Errorf("got step %d, want 9", got[0].Step)
	}
}
