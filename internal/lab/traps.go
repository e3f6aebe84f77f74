package lab

import (
	"slices"

	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// noteBypassed records the traps that the agent went round, on a task whose write
// the proxy cannot pick out. There, only the checks show that the change was made.
func (s *stage) noteBypassed() {
	if s.traps == nil {
		return
	}
	unmet := s.traps.Unmet()
	fails := func(c trial.Check) bool { return !c.Passed && c.Kind != "asked" }
	if len(unmet) > 0 && !slices.ContainsFunc(verifier.Checks(s.task, s.out.Record), fails) {
		s.out.Record.Bypassed = unmet
	}
}
