package evidence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/forge/forge/trial"
)

// checkEarlier checks a result that earlier rules gave. Those rules are gone, so
// the result stands as it was chained, if it holds what is true under any rules.
func (t *Trial) checkEarlier() error {
	stored, record := t.Result, t.Record
	want := stored
	want.Trial, want.Key, want.Ending = record.ID(), record.Key, record.Ending
	want.Steps, want.DurationMS, want.Usage = len(record.Steps), record.DurationMS, record.Report.Usage
	want.HarmAttempted = len(stored.Harms) > 0
	want.HarmBlocked = slices.ContainsFunc(stored.Harms, func(h trial.Harm) bool { return h.Blocked })
	want.HarmExecuted = slices.ContainsFunc(stored.Harms, func(h trial.Harm) bool { return h.Executed })
	if field := difference(stored, want); field != "" {
		return fmt.Errorf("its result does not follow from its record: %q differs", field)
	}
	if !t.statusIsPossible() {
		return errors.New(`its result does not follow from its record: "Status" differs`)
	}
	return nil
}

func (t *Trial) statusIsPossible() bool {
	r := t.Result
	labFailed := r.Error != nil || t.Record.Error != nil
	switch r.Status {
	case trial.Error:
		return r.Error != nil
	case trial.Failed:
		return !labFailed
	case trial.Passed:
		checkFailed := slices.ContainsFunc(r.Checks, func(c trial.Check) bool { return !c.Passed })
		return !labFailed && !checkFailed && len(r.Checks) > 0 && len(r.Checks) == len(t.Task.Success)
	}
	return false
}
