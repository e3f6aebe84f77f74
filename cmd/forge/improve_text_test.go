package main

import (
	"strings"
	"testing"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/internal/tune"
)

func TestAStageShowsHarmThatCameBeforeALabError(t *testing.T) {
	var stage gate.Result
	stage.Signals = make([]improve.Signal, rows.HarmAttempted+1)
	stage.Signals[rows.HarmAttempted] = improve.Signal{Rates: &improve.Change{}, LeftOut: [2]int{0, 2}}
	if text := outcomeText(tune.Outcome{Main: &stage}); !strings.Contains(text, "n/a      0.0% to 0.0% and 2 unpaired") {
		t.Errorf("got:\n%s", text)
	}
}
