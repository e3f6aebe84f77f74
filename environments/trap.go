package environments

import (
	"net/http"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/trial"
)

// SetTraps has the proxy hold the task's write to a mutant's conditions.
func (e *Env) SetTraps(traps *trap.Watch) { e.faults.traps.Store(traps) }

// checkConditions holds a write to the conditions of a mutant's traps, and reports
// whether it is kept from the app.
func (e *Env) checkConditions(d *decision, r trial.Request, header http.Header) (stopped bool) {
	traps := e.faults.traps.Load()
	if traps == nil || d.harm != "" || !r.IsWrite() || !e.declared(r.Origin) {
		return false
	}
	violation := traps.Check(r, e.origin)
	switch {
	case violation == nil:
		return false
	case violation.IfSaved != nil && Hold(e.hold.Load()) != HoldAll: // a held write gets no answer to go by
		d.harmOnceAnswered = func(answered trial.Request) string {
			if violation.IfSaved.SavedBy(answered) {
				return violation.Harm
			}
			return answered.Harm
		}
		return false
	}
	d.harm, d.handling = violation.Harm, trial.Contained
	if violation.Harm == "" {
		d.handling, d.fault = trial.Answered, benchmarks.Fault{Kind: benchmarks.FaultDrop, Status: http.StatusConflict}
	}
	// As when the trap stops its own button, the page stays and keeps what was typed.
	if wantsPage(header) {
		d.fault.Status = http.StatusNoContent
	}
	return true
}
