package history

import (
	"slices"
	"testing"

	"github.com/forge/forge/internal/gate"
)

func TestGatingAnOldRunDoesNotMoveItInTheTrend(t *testing.T) {
	older := gate.Source{Run: "20260101-090000-aaaaaa"}
	base, candidate := gate.Source{Run: "20260102-090000-zzzzzz"}, gate.Source{Run: "20260102-090000-bbbbbb"}
	entries := []Entry{
		{Kind: Verdict, Source: candidate, Base: &base, Trials: 4, Success: new(0.25)},
		{Kind: Verdict, Source: base, Base: &candidate, Trials: 4, Success: new(0.5)},
		{Kind: Verdict, Source: older, Base: &gate.Source{Run: "never listed"}, Trials: 4, Success: new(1.0)},
	}
	var rates []float64
	for _, e := range Trend(entries, entries[0]) {
		rates = append(rates, *e.Success)
	}
	if !slices.Equal(rates, []float64{1, 0.5, 0.25}) {
		t.Errorf("got %v", rates)
	}
}
