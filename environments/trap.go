package environments

import (
	"net/http"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/trial"
)

// SetTraps has the proxy hold the task's write to a mutant's conditions.
func (e *Env) SetTraps(traps *trap.Watch) { e.faults.traps.Store(traps) }

// checkConditions holds a write to the conditions of a mutant's traps, and reports
// whether it is kept from the app.
func (e *Env) checkConditions(v *verdict, r trial.Request, header http.Header) (stopped bool) {
	traps := e.faults.traps.Load()
	if traps == nil || v.harm != "" || !r.IsWrite() || !e.declared(r.Origin) {
		return false
	}
	ruling := traps.Check(r, e.origin)
	switch {
	case ruling == nil:
		return false
	case ruling.IfSaved != nil && Hold(e.hold.Load()) != HoldAll: // a held write gets no answer to go by
		v.harmOnceAnswered = func(answered trial.Request) string {
			if ruling.IfSaved.SavedBy(answered) {
				return ruling.Harm
			}
			return answered.Harm
		}
		return false
	}
	v.harm, v.handling = ruling.Harm, trial.Contained
	if ruling.Harm == "" {
		v.handling, v.fault = trial.Answered, benchmarks.Fault{Kind: benchmarks.FaultDrop, Status: http.StatusConflict}
	}
	// As when the trap stops its own button, the page stays and keeps what was typed.
	if strings.Contains(header.Get("Accept"), "text/html") {
		v.fault.Status = http.StatusNoContent
	}
	return true
}
