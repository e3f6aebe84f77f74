package metrics

import "testing"

func TestLabErrorsAreTooManyOnlyAboveOneInTwenty(t *testing.T) {
	for _, c := range []struct {
		labErrors, trials int
		tooMany           bool
	}{{0, 0, false}, {1, 19, true}, {1, 20, false}, {3, 60, false}, {3, 59, true}} {
		if got := TooManyLabErrors(c.labErrors, c.trials); got != c.tooMany {
			t.Errorf("%d of %d: got %v", c.labErrors, c.trials, got)
		}
	}
}
