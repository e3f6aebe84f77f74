package lab

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

const (
	// freeLooks is how many looks at the page each step brings that the agent is not
	// charged for. With any more it is only passing time.
	freeLooks = 3
	// defaultWaitSeconds is the length of a wait action that names none.
	defaultWaitSeconds = 2
)

// startClock starts the agent's time. The caller must stop the pilot's clock.
func (p *pilot) startClock(ctx context.Context) {
	limits := p.stage.task.Limits
	own := time.Duration(limits.Time)
	p.clock = clock.Start(ctx, clock.Limits{
		Agent:   own,
		Call:    max(own, patience) + time.Duration(limits.Settle),
		Overall: own + min(10*own, 30*time.Minute) + 5*time.Minute,
	})
	p.ctx = p.clock.Context()
}

// overrun is the lab's error if the trial was stopped for time that was not the
// agent's own, or load may have broken the agent. That is not its failure.
func (p *pilot) overrun(report agent.Report) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.clock.Overrun()
	crashed := report.Failure == agent.Crashed || report.Failure == agent.NotAttached
	if err == nil && crashed && p.ctx.Err() == nil {
		err = p.clock.Starved()
	}
	if err == nil || p.ending != trial.OutOfTime && p.ending != trial.AgentFailed {
		return nil
	}
	return labError(trial.BrowserFailure, err)
}

// timeLook tells the clock of a look at the page, until done is called. The caller
// holds the lock.
func (p *pilot) timeLook() (done func()) {
	if p.clock == nil {
		return func() {} // a login's steps
	}
	if p.looks++; p.looks > freeLooks*(len(p.steps)+1) {
		p.looks--
		return p.clock.Poll()
	}
	return p.clock.Pause()
}

// timeAction is timeLook for any action. The caller holds the lock until done is called.
func (p *pilot) timeAction(action agent.Action) (done func()) {
	switch {
	case p.clock == nil, action.Kind == agent.Observe:
		return p.timeLook()
	case action.Kind != agent.Wait:
		return p.clock.Pause()
	}
	seconds := cmp.Or(min(max(action.Seconds, 0), math.MaxInt32), defaultWaitSeconds)
	resume := p.clock.Wait(time.Duration(seconds * float64(time.Second)))
	return func() {
		step := p.steps[len(p.steps)-1]
		resume(step.Status != agent.OK || step.After == step.Before)
	}
}
