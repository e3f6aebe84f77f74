package metrics

import (
	"testing"

	"github.com/forge/forge/trial"
)

func TestTimestampsCountAsOneDifference(t *testing.T) {
	const where = "messages[1].content"
	rows := []trial.Result{
		{Diverged: &trial.Divergence{Call: 3, Where: where, Twin: "Total $5", Own: "Total $7"}},
		{Diverged: &trial.Divergence{Call: 1, Where: where, Twin: "It is now 10:00:01", Own: "It is now 10:00:04"}},
		{},
		{Diverged: &trial.Divergence{Call: 1, Where: where, Twin: "It is now 10:00:59", Own: "It is now 10:01:02"}},
	}
	want := `3 pairs diverged. The commonest first difference, in 2: at call 1, ` +
		`messages[1].content had "It is now 10:00:04" for the twin's "It is now 10:00:01".`
	if got := PriceOf(rows).Sentences(); len(got) != 1 || got[0] != want {
		t.Errorf("got %q", got)
	}
}
