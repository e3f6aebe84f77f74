package clock

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Process is an agent's command, once it runs.
type Process interface {
	PID() int
	Done() <-chan struct{}
}

// ExpectCommand says that the agent with this context is a command. It is then
// charged only from the call of started until it exits, and not for the time that
// its processes wait for a core.
func ExpectCommand(ctx context.Context) (started func(Process)) {
	expected := &command{}
	if c, timed := ctx.Value(clockKey{}).(*Clock); timed {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.advance()
		c.command = expected
	}
	return func(p Process) { expected.process.Store(&p) }
}

// command is the account of an agent's processes.
type command struct {
	process atomic.Pointer[Process]

	// Only the clock's ticks use last, and the rest changes under the clock's lock.
	last tree
	// idle is what the last tick charged for time in which the command did not run.
	idle time.Duration
	// doubtful is the part of that which the next tick may give back.
	doubtful time.Duration
	// starved is how much of all its turns was not its own time.
	starved time.Duration
}

func (c *command) running() bool {
	process := c.process.Load()
	if process == nil {
		return false
	}
	select {
	case <-(*process).Done():
		return false
	default:
		return true
	}
}

// read looks at the processes. The function that it returns says how much of the
// agent's turn since the last reading was its own time. c may be nil.
func (c *command) read(waitedForLab bool) func(turn time.Duration) time.Duration {
	if c == nil {
		return func(turn time.Duration) time.Duration { return turn }
	}
	var now tree
	if c.running() {
		now = readTree((*c.process.Load()).PID())
	}
	if !c.running() {
		return func(time.Duration) time.Duration { return 0 }
	}
	used, pace := now.threads.since(c.last.threads), speed()
	// forge runs in short bursts, which a crowded scheduler favours, so the others are
	// then slower still.
	pace *= min(1, 3*pace)
	// How long forge or the browser queued, or a child that has ended, or a process that
	// is queueing still, can only be estimated.
	estimate := waitedForLab || now.reaped != c.last.reaped || now.ready || c.last.ready
	c.last = now
	return func(turn time.Duration) time.Duration {
		// Running always counts, or an agent could hide behind its own threads.
		ran := min(turn, used.ran)
		idle := turn - ran - used.queued
		// The kernel books a wait when it ends, and a starved forge hears of a request late.
		// So the last tick may have taken either for sleep.
		refund := min(max(0, -idle), c.idle)
		if waitedForLab {
			refund = max(refund, c.doubtful)
		}
		c.idle = max(0, idle)
		c.doubtful = scale(c.idle, 1-pace)
		if estimate || used.queued > turn/4 {
			c.idle, c.doubtful = c.idle-c.doubtful, 0
		}
		own := ran + c.idle - refund
		c.starved += turn - own
		return own
	}
}

// starvation is how long a command must have been held up before timeouts of its own,
// which clients set at 10 to 30 s, may have ended it.
const starvation = 10 * time.Second

// Starved is an error if load has held the agent's command up for so long that its
// breakdown says nothing about it.
func (c *Clock) Starved() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.command == nil || c.command.starved < max(starvation, 4*c.used) {
		return nil
	}
	return fmt.Errorf("the agent broke down after an overloaded machine had held it up for %v, so it may have timed out; lower --jobs",
		c.command.starved.Round(time.Second))
}
