package metrics

import "testing"

func TestARateReadsAlikeHoweverItWasWorkedOut(t *testing.T) {
	for of := 1.0; of <= 400; of++ {
		for count := 0.0; count <= of; count++ {
			if direct, roundabout := Percent(count/of), Percent(1-(of-count)/of); direct != roundabout {
				t.Fatalf("%g of %g reads %s and %s", count, of, direct, roundabout)
			}
		}
	}
	for rate, want := range map[float64]string{0.0625: "6.3", -0.0625: "-6.3", -0.0001: "0.0", 1: "100.0"} {
		if got := Points(rate); got != want {
			t.Errorf("%g is %s, want %s", rate, got, want)
		}
	}
}
