package lab

import (
	"context"
	"math"
	"sync"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/browser/remote"
)

// unfinishedKey holds a func() int in the context of a trial that [Each] plays: how many
// items of the list are being played, or are yet to be.
type unfinishedKey struct{}

// usesSpare says that the trial gets a local browser that no other trial has had.
func (t *trialRun) usesSpare() bool {
	return t.selfDriving && remote.Named(t.lab.config.Browser) == ""
}

func (t *trialRun) openInSpare(ctx context.Context, options executor.Options) error {
	session, release, err := t.lab.spares.Open(ctx, t.launchConfig(), options)
	if err != nil {
		return err
	}
	t.session, t.releaseBrowser = session, sync.OnceFunc(release)
	t.closers = append(t.closers, t.releaseBrowser, session.Close)
	t.out.Browser = session.BrowserVersion()
	return nil
}

// prepareSpare starts the browser of a later trial, if there may be one. It is called once the
// start page is shown, which it would slow down; an agent mostly waits for its model.
func (t *trialRun) prepareSpare(ctx context.Context) {
	trials := math.MaxInt
	if unfinished, known := ctx.Value(unfinishedKey{}).(func() int); known {
		trials = unfinished()
	}
	// A window that opens ahead would hide the one that is being watched.
	if t.usesSpare() && !t.lab.config.Visible {
		t.lab.spares.Prepare(t.launchConfig(), trials)
	}
}
