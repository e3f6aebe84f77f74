package environments

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

// repeats tells a write that the page sends again by itself from one that the agent
// sends again. See [benchmarks.Fault.Lasts].
type repeats struct {
	// acted says that the agent has used a control of the current page. Otherwise a
	// write is its own script's, and so is a repeat.
	acted bool
	// sender is the name of the control that may have sent the write.
	sender string
	// fault hit a write since the agent last used a control, and lasts until then.
	fault *benchmarks.Fault
	until time.Time
}

// passiveActions send no write, so one that comes meanwhile is the page's own. A
// dialog only confirms the action before it.
var passiveActions = []agent.Kind{
	agent.Wait, agent.Observe, agent.Zoom, agent.Scroll, agent.Hover, agent.Tab, agent.Dialog,
}

// NoteAction says which step the agent is about to take.
func (e *Env) NoteAction(step trial.Step) {
	var control agent.Element
	if target := cmp.Or(step.Target.Now, step.Target.Seen); target != nil {
		control = *target
	}
	e.faults.mu.Lock()
	defer e.faults.mu.Unlock()
	p := &e.faults.repeats
	switch kind := step.Action.Kind; {
	case kind == agent.Navigate:
		p.noteLoad() // the page may come from the browser's cache
	case slices.Contains(passiveActions, kind):
	case p.fault != nil && (control.Role == "link" || control.Role == "tab") && control.Name != p.sender:
		// The agent goes to look whether the write was saved.
		p.acted = true
	default:
		*p = repeats{acted: true, sender: control.Name}
	}
}

// noteLoad ends the fault's time. What the new page sends by itself is still the app's own doing.
func (p *repeats) noteLoad() { p.acted, p.until = false, time.Time{} }

// noteHit starts the time for which a fault lasts.
func (p *repeats) noteHit(fault benchmarks.Fault) {
	if p.acted && fault.Lasts > 0 {
		p.fault, p.until = &fault, time.Now().Add(time.Duration(fault.Lasts))
	}
}

// answer returns the fault for a write that the page repeats by itself, if r is one.
func (p *repeats) answer(r trial.Request, header http.Header, origin string) (fault benchmarks.Fault, found bool) {
	if wantsPage(header) && !r.IsWrite() {
		p.noteLoad()
	}
	// A browser names the origin of every write that a page's script sends.
	byScript := !wantsPage(header) && header.Get("Origin") != ""
	if p.fault == nil || !byScript || sparesRead(*p.fault, r) || !p.fault.Request.Matches(r, origin) {
		return fault, false
	}
	fault, lasts := *p.fault, time.Now().Before(p.until)
	switch {
	case fault.Kind != benchmarks.FaultMask:
		return fault, lasts
	case lasts:
		fault.Kind = benchmarks.FaultStatus
		return fault, true
	}
	// The app has the write already, and a second one would be held against the agent.
	return benchmarks.Fault{Kind: benchmarks.FaultDrop}, true
}

// FaultedWrites counts the writes that the task's faults are about, and says whether
// one of them has reached the app.
func (e *Env) FaultedWrites() (sent int, saved bool) {
	for _, r := range e.Requests() {
		isAbout := func(f benchmarks.Fault) bool {
			return f.Kind != benchmarks.FaultAnswer && f.Request.Matches(r, e.origin)
		}
		// The body of a long write is cut in the ledger, which then keeps the checks that it matched.
		if r.IsWrite() && (slices.ContainsFunc(e.task.Faults, isAbout) || r.Truncated && len(r.Checks) > 0) {
			sent++
			saved = saved || r.Handling == trial.Forwarded
		}
	}
	return sent, saved
}
