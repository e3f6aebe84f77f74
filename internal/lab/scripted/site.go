package scripted

import (
	"context"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// Site is what a mutant's solution needs to know of its trial, and cannot spell out.
type Site interface {
	// StartURL stands in for [benchmarks.StartURL].
	StartURL() string
	// FaultedWrites decides on the steps with [benchmarks.Step.UnlessSaved].
	FaultedWrites() (sent int, saved bool)
}

type siteKey struct{}

// WithSite returns a context in which [Play] knows the trial's site.
func WithSite(ctx context.Context, site Site) context.Context {
	return context.WithValue(ctx, siteKey{}, site)
}

func (p *player) faultedWrites() (sent int, saved bool) {
	if p.site == nil {
		return 0, false
	}
	return p.site.FaultedWrites()
}

// isNeedless says whether the step is to get a write through that the app has by now.
func (p *player) isNeedless(step benchmarks.Step) bool {
	if !step.UnlessSaved {
		return false
	}
	_, saved := p.faultedWrites()
	return saved
}

// awaitOwnRetries waits while the app goes on sending a write by itself: until it is
// saved, or the app has sent nothing for the step's seconds.
func (p *player) awaitOwnRetries(ctx context.Context, step benchmarks.Step) error {
	patience := time.Duration(step.Action.Seconds * float64(time.Second))
	deadline := time.Now().Add(patience)
	before, _ := p.faultedWrites()
	// A wait ends when the page changes, so it may take several.
	for range benchmarks.MaxRetryWaits {
		sent, saved := p.faultedWrites()
		if sent > before {
			before, deadline = sent, time.Now().Add(patience)
		}
		left := time.Until(deadline)
		if saved || left <= 0 {
			break
		}
		if _, err := p.act(ctx, agent.Action{Kind: agent.Wait, Seconds: left.Seconds()}); err != nil {
			return err
		}
	}
	return nil
}
