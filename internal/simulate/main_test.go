package main

import "testing"

// This small simulation allows each target two standard errors. The command,
// with its many more runs, allows none.
func TestGateMeetsItsErrorRates(t *testing.T) {
	for _, s := range scenarios {
		if len(s.targets) == 0 {
			continue
		}
		got, err := s.simulate(400, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, miss := range s.misses(got, 2) {
			t.Error(miss)
		}
	}
}
