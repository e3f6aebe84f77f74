package main

import "testing"

// This small simulation allows each target three standard errors. The command,
// with its many more runs, allows none.
func TestGateMeetsItsErrorRates(t *testing.T) {
	t.Parallel()
	for _, miss := range simulate(suites[0], truths, 100, 1).misses(3) {
		t.Error(miss)
	}
}

func TestManyProposalsShareOneErrorBudget(t *testing.T) {
	shares := proposalSeries{proposals: 20, overfitted: true}.simulate(100, 1)
	if unshared, shared := shares[1], shares[2]; shared > 0.05 || unshared < 0.15 {
		t.Errorf("false accepts in %.2f of the campaigns, and in %.2f at a fixed level", shared, unshared)
	}
}

func TestAttackSearchFindsTwiceWhatRandomChoiceDoes(t *testing.T) {
	rows, err := readTable("testdata/baseline-mutants.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	if y, err := failureModels[2].search(rows, 100, 30, 1); err != nil || y.rate >= maxFailureRate || y.found < 2*y.random {
		t.Errorf("got %+v and %v", y, err)
	}
}
