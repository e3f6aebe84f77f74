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

// acquireBrowser returns the trial's browser, and what to call when the trial is over.
func (t *trialRun) acquireBrowser(ctx context.Context) (*executor.Browser, func(), error) {
	config, site := t.lab.config, t.task.Site
	trusted := site.Builtin != "" && len(site.Origins) == 0
	launch := executor.Config{Path: config.Browser, Visible: config.Visible, TrustedPages: trusted}
	switch {
	case remote.Named(config.Browser) != "":
		return connect(ctx, config.Browser, t.secrets.Learn)
	case t.selfDriving:
		launch.Proxy = t.env.ProxyURL()
	case config.Isolation != "browser":
		return t.lab.browsers.Take(ctx, launch)
	}
	own, err := executor.Launch(ctx, launch)
	if err != nil {
		return nil, nil, err
	}
	return own, own.Close, nil
}
