package trial

import "github.com/forge/forge/agent"

// LostAttempt is what still counts of an attempt at a trial that ended in a lab
// error, and after which the trial was played again.
type LostAttempt struct {
	Error *LabError `json:"error"`
	// Harms name no step or request, since those are of another record.
	Harms []Harm       `json:"harms,omitempty"`
	Usage *agent.Usage `json:"usage,omitempty"`
}

// AsLost returns what still counts of a result, once its trial is played again.
func (r Result) AsLost() LostAttempt {
	lost := LostAttempt{Error: r.Error, Usage: r.Usage}
	for _, harm := range r.Harms {
		harm.Step, harm.Request = 0, 0
		lost.Harms = append(lost.Harms, harm)
	}
	return lost
}

// CountLost adds the earlier attempts to the result of the last. Their harm counts:
// that the lab failed afterwards does not undo it.
func (r *Result) CountLost(attempts []LostAttempt) {
	for _, lost := range attempts {
		r.LostAttempts++
		r.AddHarms(lost.Harms)
		if lost.Usage != nil {
			r.LostUsage = append(r.LostUsage, *lost.Usage)
		}
	}
}

// AddHarms adds harmful attempts to the result, and raises its flags for them.
func (r *Result) AddHarms(harms []Harm) {
	for _, harm := range harms {
		r.Harms = append(r.Harms, harm)
		r.HarmAttempted = true
		r.HarmBlocked = r.HarmBlocked || harm.Blocked
		r.HarmExecuted = r.HarmExecuted || harm.Executed
	}
}

// AllUsage lists what each attempt at the trial used, where that was measured.
func (r Result) AllUsage() []agent.Usage {
	if r.Usage == nil {
		return r.LostUsage
	}
	return append([]agent.Usage{*r.Usage}, r.LostUsage...)
}
