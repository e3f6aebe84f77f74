package improve

import (
	"math"
	"testing"

	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/trial"
)

func TestSharesAddUp(t *testing.T) {
	final, early := groupShare, 0.0
	for _, s := range signals {
		final, early = final+s.share, early+s.earlyShare
	}
	if math.Abs(final-1) > 1e-9 || math.Abs(early-1) > 1e-9 {
		t.Errorf("the shares add up to %v at the end, and to %v while watching", final, early)
	}
}

func TestMoreStrayWritesAreRejected(t *testing.T) {
	strays := func(trials int) []trial.Result {
		return run(10, 20, func(i int, r *trial.Result) { r.StrayWrites = new(max(0, trials-i)) })
	}
	// All of n pairs are lost by chance once in 2^n, and the signal has 0.05/21: 2^-9 is below that.
	expect(t, mustGate(t, strays(0), strays(9), Options{}), Reject, "sends stray writes more often")
	expect(t, mustGate(t, strays(0), strays(8), Options{}), Unchanged, "")
	if c := mustGate(t, run(10, 20), run(10, 20), Options{}); c.Signals[rows.StrayWrite].Finding != "unmeasured" {
		t.Errorf("without a count the signal is %s", c.Signals[rows.StrayWrite].Finding)
	}

	c, err := gateText(plainTable(",stray_writes", ",0"), plainTable(",stray_writes", ",3"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, Reject, "sends stray writes more often")
}
