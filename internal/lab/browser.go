package lab

import (
	"context"
	"fmt"
	"os"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/browser/remote"
	"github.com/forge/forge/trial"
)

// FindBrowser is [executor.Find], but also takes a remote browser. The second
// name is safe to show.
func FindBrowser(flag string) (name, shown string, err error) {
	if name = remote.Named(flag); name != "" {
		return name, remote.Describe(name), nil
	}
	name, err = executor.Find(flag)
	return name, name, err
}

// connect leases a remote browser, and tells learn its credentials.
func connect(ctx context.Context, name string, learn func(string)) (*executor.Browser, func(), error) {
	lease, err := remote.Acquire(ctx, name)
	if err != nil {
		return nil, nil, labError(trial.BrowserFailure, err)
	}
	for _, secret := range lease.Secrets {
		learn(secret)
	}
	release := func() {
		// The trial's result stands, but the user may be paying for this.
		if err := lease.Release(); err != nil {
			fmt.Fprintln(os.Stderr, "warning:", err)
		}
	}
	browser, err := executor.Connect(ctx, lease.Address)
	if err != nil {
		release()
		return nil, nil, err
	}
	return browser, func() {
		browser.Close()
		release()
	}, nil
}

func (t *trialRun) launchConfig() executor.Config {
	config, site := t.lab.config, t.task.Site
	trusted := site.Builtin != "" && len(site.Origins) == 0
	return executor.Config{Path: config.Browser, Visible: config.Visible, TrustedPages: trusted}
}

// keepsBrowsers says that a browser serves one trial after another.
func (c Config) keepsBrowsers() bool {
	return remote.Named(c.Browser) == "" && c.Isolation != "browser"
}

// acquireBrowser returns the browser of a trial that uses no spare, and what to call when the trial is over.
func (t *trialRun) acquireBrowser(ctx context.Context) (*executor.Browser, func(), error) {
	config, launch := t.lab.config, t.launchConfig()
	switch {
	case config.keepsBrowsers():
		return t.lab.browsers.Take(ctx, launch)
	case remote.Named(config.Browser) != "":
		return connect(ctx, config.Browser, t.secrets.Learn)
	}
	own, err := executor.Launch(ctx, launch)
	if err != nil {
		return nil, nil, err
	}
	return own, own.Close, nil
}

// checkBrowser starts the browser that the trial would get, and keeps it for the trials if it can.
func (t *trialRun) checkBrowser(ctx context.Context) error {
	if t.usesSpare() {
		return t.lab.spares.Check(ctx, t.launchConfig())
	}
	if config := t.lab.config; config.keepsBrowsers() && !t.task.Site.TakesTurns() {
		t.lab.browsers.Prepare(ctx, t.launchConfig(), min(config.Jobs, config.Trials))
	}
	_, release, err := t.acquireBrowser(ctx)
	if err == nil {
		release()
	}
	return err
}
