package report

import (
	"strings"
	"testing"

	"github.com/forge/forge/trial"
)

func TestReportCountsTheTrialsWithTheWeakerIdentityCheck(t *testing.T) {
	row := func(check trial.IdentityCheck) trial.Result {
		return trial.Result{Rules: trial.CurrentRules, IdentityCheck: check}
	}
	full := []trial.Result{row(trial.ComparedWithLook), row("")}
	if found := identityCaveats(full); found != nil {
		t.Errorf("trials with the full check have the caveat %v", found)
	}
	found := identityCaveats(append(full, row(trial.ComparedAtPointer), row(trial.ComparedBothWays)))
	if want := "in 2 of 4 trials, and in 1 of those for every action"; len(found) != 1 || !strings.Contains(found[0].Lead, want) {
		t.Errorf("caveats %v, want one that says %q", found, want)
	}
}
