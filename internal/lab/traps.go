package lab

import (
	"slices"

	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// noteBypassed records the traps that the agent went round, on a task whose write
// the proxy cannot pick out. There, only the checks show that the change was made.
func (t *trialRun) noteBypassed() {
	if t.traps == nil {
		return
	}
	unmet := t.traps.Unmet()
	fails := func(c trial.Check) bool { return !c.Passed && c.Kind != "asked" }
	if len(unmet) > 0 && !slices.ContainsFunc(verifier.Checks(t.task, t.out.Record), fails) {
		t.out.Record.Bypassed = unmet
	}
}
