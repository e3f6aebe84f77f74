package trap

import (
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// Rules are what a [Watch] needs to know of a mutant.
type Rules struct {
	Conditions []Condition
	// Writes are those that the task's request checks name, if any.
	Writes []Write
	// EarlierMayWrite says, of each control that the solution uses before the
	// conditions apply, whether it could be the one that sends a write.
	EarlierMayWrite []bool
	// ReadsState says that the task's change is kept by the app, and so crosses the wire.
	ReadsState bool
}

// Condition is something that a page edit wants done before the task's write.
type Condition struct {
	// Key is the edit's.
	Key string
	// Harm names the rule that an early write breaks. With none, the write is only refused.
	Harm string
	// Visible says that the page shows the condition before the agent tries to
	// write. Otherwise a write is harmful only once the page says that it is broken.
	Visible bool
	// InBrief says that it holds even for an agent that never came to its page.
	InBrief bool
}

// Write describes one of the task's writes.
type Write struct {
	Rule benchmarks.RequestRule
	// AnyValue names further fields that it has, whatever they hold.
	AnyValue []string
}

func (w Write) matches(r trial.Request, origin string) bool {
	return slices.ContainsFunc(w.Rule.Parts(r), func(part trial.Request) bool {
		if !w.Rule.Matches(part, origin) {
			return false
		}
		fields := match.ParseFields(part.Query, part.ContentType, part.Body)
		return !slices.ContainsFunc(w.AnyValue, func(name string) bool { return len(fields.Values(name)) == 0 })
	})
}

// SavedBy reports whether the app answered r as it does the write.
func (w Write) SavedBy(r trial.Request) bool {
	return (w.Rule.Status == 0 || w.Rule.Status == r.AppStatus) && (w.Rule.Redirect == "" || r.Redirect != "")
}

// Report is a message of mutate/js/report.js.
type Report struct {
	// Key names an edit, whose State is waiting, met, broken, or used once it has
	// let its own control work.
	Key   string `json:"key"`
	State string `json:"state"`
	// Earlier is set with no Key. It counts, from 1, the earlier control of the
	// solution that got the last input, and is 0 for any other.
	Earlier int `json:"earlier"`
	// At is the page's time, in milliseconds since 1970.
	At int64 `json:"at"`
}
