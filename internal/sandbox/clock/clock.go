// Package clock tells an agent's own time from the lab's. An agent is charged for
// sleeping, thinking, computing and waiting by choice. It is not charged while the
// lab works for it, or while other work keeps it from a core.
package clock

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Limits bound one trial.
type Limits struct {
	// Agent is for the agent's own time.
	Agent time.Duration
	// Call is for one piece of the lab's work, with allowance for load.
	Call time.Duration
	// Overall is for all of it, by the wall clock.
	Overall time.Duration
}

// Clock counts the time of one trial's agent. Its methods are safe for concurrent use.
type Clock struct {
	limits Limits
	ctx    *expiring
	begun  time.Time

	mu sync.Mutex
	// used is what has been charged. unsettled is how long it was the agent's turn between
	// the last tick and mark, some of which may turn out not to be its own time.
	used, unsettled time.Duration
	mark            time.Time
	call            *call
	// called says that a call has begun or ended since the last tick.
	called  bool
	command *command
	// browserBusy says whether the agent has lately waited for a browser that it drives.
	browserBusy func() bool
	overrun     error
}

// call is a piece of the lab's work for the agent.
type call struct {
	// chargeable is how much of it may be charged, and charged how much has been.
	chargeable, charged time.Duration
	// uncharged is how long the rest has lasted, with allowance for load.
	uncharged time.Duration
}

// Start starts a clock, which the caller must stop.
func Start(parent context.Context, limits Limits) *Clock {
	c := &Clock{limits: limits, ctx: newExpiring(parent), begun: time.Now(), mark: time.Now()}
	c.schedule()
	return c
}

// Stop ends the clock and its context.
func (c *Clock) Stop() { c.ctx.cancel(nil) }

// Context ends with [context.DeadlineExceeded] at any of the limits.
func (c *Clock) Context() context.Context { return c.ctx }

// AgentContext is [Clock.Context] for the agent. Its deadline is when the agent's
// time would be up if all were charged from now on.
func (c *Clock) AgentContext() context.Context { return agentContext{c.ctx, c} }

type agentContext struct {
	*expiring
	clock *Clock
}

type clockKey struct{}

func (a agentContext) Deadline() (time.Time, bool) {
	return time.Now().Add(a.clock.limits.Agent - a.clock.Used()), true
}

func (a agentContext) Value(key any) any {
	if key == (clockKey{}) {
		return a.clock
	}
	return a.expiring.Value(key)
}

// Used is the agent's own time so far.
func (c *Clock) Used() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	return c.used + c.unsettled
}

// Charge counts time against the agent with this context, without its passing. It charges
// nothing and returns false if the context might end within that time.
func Charge(ctx context.Context, length time.Duration) bool {
	c, timed := ctx.Value(clockKey{}).(*Clock)
	deadline, bounded := ctx.Deadline()
	// The next tick may be a second away, and must not come too late.
	if !timed || !bounded || time.Until(deadline) < length+time.Second {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used += length
	return true
}

// Overrun says why the context ended, if that was for a limit other than the agent's.
func (c *Clock) Overrun() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.overrun
}

// Pause begins work of the lab that the agent is not charged for. The caller must
// bound how often an agent gets that.
func (c *Clock) Pause() (resume func()) {
	c.enter(&call{})
	return func() { c.enter(nil) }
}

// Poll begins work of the lab that the agent passes its time with, such as one look
// after another. It is charged as long as it would take on a quiet machine.
func (c *Clock) Poll() (resume func()) {
	c.enter(&call{chargeable: c.limits.Agent})
	return func() { c.enter(nil) }
}

// Wait begins a wait for the page, of up to length. It is charged as [Clock.Poll] is,
// but in full if it was in vain, since it would be no shorter on any machine.
func (c *Clock) Wait(length time.Duration) (resume func(inVain bool)) {
	wait := &call{chargeable: length}
	begun := time.Now()
	c.enter(wait)
	return func(inVain bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.advance()
		if inVain && time.Since(begun) >= length {
			c.used += length - wait.charged
		}
		c.call, c.called = nil, true
		if c.used >= c.limits.Agent {
			c.ctx.expire()
		}
	}
}

// WatchBrowser is for an agent that drives a browser itself. busy says whether it
// has waited for that browser at any time since the last call.
func (c *Clock) WatchBrowser(busy func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.browserBusy = busy
}

func (c *Clock) enter(next *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	c.call, c.called = next, true
}

// advance books the time since the mark. The caller holds mu.
func (c *Clock) advance() {
	now := time.Now()
	passed := now.Sub(c.mark)
	c.mark = now
	switch call := c.call; {
	case call != nil && call.chargeable == 0 && passed < shortestTick:
		call.uncharged += passed // too short to be worth a reading of the load
	case call != nil:
		passed = underLoad(passed)
		charge := min(passed, call.chargeable-call.charged)
		c.used += charge
		call.charged += charge
		call.uncharged += passed - charge
	case c.command == nil || c.command.running():
		c.unsettled += passed
	}
}

// schedule sets the next tick. The caller holds mu, or has not yet shared c.
func (c *Clock) schedule() {
	interval := min(max(c.limits.Agent/16, shortestTick), time.Second)
	time.AfterFunc(min(interval, max(c.limits.Agent-c.used, shortestTick/4)), c.tick)
}

func (c *Clock) tick() {
	if c.ctx.Err() != nil {
		return
	}
	c.mu.Lock()
	command, browserBusy, called := c.command, c.browserBusy, c.called
	c.called = false
	c.mu.Unlock()
	// Reading a command's threads takes a while, so it holds up no call.
	own := command.read(browserBusy != nil && browserBusy() || called)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	c.used += own(c.unsettled)
	c.unsettled = 0
	sure := c.used
	if command != nil && command.running() {
		sure -= command.doubtful
	}
	switch {
	case c.ctx.Err() != nil:
		return
	case sure >= c.limits.Agent:
	case c.call != nil && c.call.uncharged >= c.limits.Call:
		c.overrun = fmt.Errorf("the page stopped responding: one action or look took over %v", c.limits.Call)
	case time.Since(c.begun) >= c.limits.Overall:
		c.overrun = fmt.Errorf("the trial was stopped after %v, of which only %v were the agent's own time; "+
			"the machine is overloaded or the site is slow, so lower --jobs", c.limits.Overall, c.used.Round(time.Millisecond))
	default:
		c.schedule()
		return
	}
	c.ctx.expire()
}
