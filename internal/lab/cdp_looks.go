package lab

import (
	"reflect"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/trial"
)

// noteComparison is told what the next action's target is compared with.
func (r *cdpRecorder) noteComparison(comparison executor.Comparison) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.comparison = comparison
}

// startFromLook makes the page that the client saw the one before a step whose target has
// changed since, as it is for any agent. A replay finds the target by it. The caller holds the lock.
func (r *cdpRecorder) startFromLook(step *trial.Step) {
	seen := r.comparison.Page
	if seen == nil || !step.PageMoved() {
		return
	}
	for i, page := range slices.Backward(r.recorded) {
		if page.URL == seen.URL && page.Text == seen.Text && reflect.DeepEqual(page.Elements, seen.Elements) {
			step.Before = i
			return
		}
	}
	r.unrecordedLooks = append(r.unrecordedLooks, unrecordedLook{step.N, *seen})
}

// unrecordedLook is the page before a step, which no observation shows.
type unrecordedLook struct {
	step int
	page agent.Observation
}

// recordLooks adds those pages to the observations. The caller holds the lock, and records the present page next.
func (r *cdpRecorder) recordLooks() {
	for _, look := range r.unrecordedLooks {
		r.log.pages = append(r.log.pages, look.page)
		r.steps[look.step-1].Before = r.log.pin()
	}
	r.unrecordedLooks = nil
}
