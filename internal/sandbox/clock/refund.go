package clock

import (
	"context"
	"time"
)

// Refund gives the agent with this context back the time that it lost to an outage.
func Refund(ctx context.Context, lost time.Duration) {
	c, timed := ctx.Value(clockKey{}).(*Clock)
	if !timed || lost <= 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	c.used -= min(lost, max(0, c.used+c.unsettled))
}
