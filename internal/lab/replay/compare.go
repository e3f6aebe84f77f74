package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// Divergence is the first place at which a replay differs from its trial.
type Divergence struct {
	// Step is the recorded step. It is 0 if the replay differs from the start, or
	// only in its result.
	Step    int    `json:"step"`
	Problem string `json:"problem"`
}

// Diverged returns the first of the kept steps that went otherwise in the replay,
// or nil. Both records are as evidence holds them.
func Diverged(recorded trial.Record, keep int, replayed trial.Record, trace Trace) *Divergence {
	for i, step := range recorded.Steps[:keep] {
		if i >= len(trace.Steps) || trace.Steps[i] > len(replayed.Steps) {
			problem := trace.Lost
			if replayed.Error != nil {
				problem = "the lab failed: " + replayed.Error.Error()
			} else if problem == "" {
				problem = "the replay ended before it: " + string(replayed.Ending)
			}
			return &Divergence{Step: step.N, Problem: problem}
		}
		again := replayed.Steps[trace.Steps[i]-1]
		// The last step of a trial that was cut short has no outcome to compare.
		if i == len(recorded.Steps)-1 && (recorded.Ending == trial.OutOfTime || recorded.Ending == trial.LabFailed) {
			break
		}
		if problem := difference(recorded, step, replayed, again); problem != "" {
			return &Divergence{Step: step.N, Problem: problem}
		}
	}
	return nil
}

func difference(recorded trial.Record, step trial.Step, replayed trial.Record, again trial.Step) string {
	if was, is := outcome(step), outcome(again); was != is {
		return fmt.Sprintf("it was %s in the trial, and %s in the replay", was, is)
	}
	// A write may arrive a step late, so only its answer is held against a step.
	for _, was := range recorded.Requests {
		if was.Step != step.N || was.Status == 0 {
			continue
		}
		i := slices.IndexFunc(replayed.Requests, func(r trial.Request) bool {
			return r.Step == again.N && r.Method == was.Method && r.Path == was.Path
		})
		if i < 0 {
			continue
		}
		if is := replayed.Requests[i].Status; is != 0 && (was.Status >= 400) != (is >= 400) {
			return fmt.Sprintf("%s %s was answered %d in the trial, and %d in the replay", was.Method, was.Path, was.Status, is)
		}
	}
	// A CDP client that is refused a page is shown the reason on one of forge's own.
	shownRefusal := step.Status == agent.Blocked && strings.HasPrefix(recorded.Page(step.After).URL, "data:")
	after := replayed.Page(again.After)
	was, is := pathOf(recorded.Page(step.After).URL), pathOf(after.URL)
	if !alike(was, is) && !shownRefusal && !inOtherTab(recorded, step, after) {
		return fmt.Sprintf("it led to %s in the trial, and to %s in the replay", was, is)
	}
	return ""
}

func outcome(step trial.Step) string {
	if step.Reason == "" {
		return string(step.Status)
	}
	return fmt.Sprintf("%s (%s)", step.Status, step.Reason)
}
