package lab

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

const (
	// freeObservations is how many observations each step brings that the agent is not
	// charged for. With any more it is only passing time.
	freeObservations = 3
	// defaultWaitSeconds is the length of a wait action that names none.
	defaultWaitSeconds = 2
)

// startClock starts the agent's time. The caller must stop b.clock.
func (b *guardedBrowser) startClock(ctx context.Context) {
	limits := b.run.task.Limits
	own := time.Duration(limits.Time)
	b.clock = clock.Start(ctx, clock.Limits{
		Agent:   own,
		Call:    max(own, labTimeout) + time.Duration(limits.Settle),
		Overall: own + min(10*own, 30*time.Minute) + 5*time.Minute,
	})
	b.ctx = b.clock.Context()
}

// overrun is the lab's error if the trial was stopped for time that was not the
// agent's own, or load may have broken the agent. That is not its failure.
func (b *guardedBrowser) overrun(report agent.Report) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.clock.Overrun()
	crashed := report.Failure == agent.Crashed || report.Failure == agent.NotAttached
	if err == nil && crashed && b.ctx.Err() == nil {
		if err = b.clock.Starved(); err != nil {
			err = fmt.Errorf("%w. Its own failure was: %s", err, report.Message)
		}
	}
	if err == nil || b.ending != trial.OutOfTime && b.ending != trial.AgentFailed {
		return nil
	}
	return labError(trial.BrowserFailure, err)
}

// timeObservation tells the clock of an observation, until done is called. The caller
// holds the lock.
func (b *guardedBrowser) timeObservation() (done func()) {
	if b.clock == nil {
		return func() {} // a login's steps
	}
	if b.uncharged >= freeObservations*(len(b.steps)+1) {
		return b.clock.Poll()
	}
	b.uncharged++
	return b.clock.Pause()
}

// timeAction is timeObservation for any action. The caller holds the lock until done is called.
func (b *guardedBrowser) timeAction(action agent.Action) (done func()) {
	switch {
	case b.clock == nil, action.Kind == agent.Observe:
		return b.timeObservation()
	case action.Kind == agent.Press && action.Seconds > 0:
		// Holding a key takes as long on any machine.
		resume := b.clock.Wait(time.Duration(min(action.Seconds, math.MaxInt32) * float64(time.Second)))
		return func() { resume(true) }
	case action.Kind != agent.Wait:
		return b.clock.Pause()
	}
	seconds := cmp.Or(min(max(action.Seconds, 0), math.MaxInt32), defaultWaitSeconds)
	resume := b.clock.Wait(time.Duration(seconds * float64(time.Second)))
	return func() {
		step := b.steps[len(b.steps)-1]
		resume(step.Status != agent.OK || step.After == step.Before)
	}
}
