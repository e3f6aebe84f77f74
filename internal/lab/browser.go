package lab

import (
	"context"
	"fmt"
	"os"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/remote"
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

// browser returns the trial's browser, and what to call when the trial is over.
func (s *stage) browser(ctx context.Context) (*executor.Browser, func(), error) {
	config := s.lab.config
	switch {
	case remote.Named(config.Browser) != "":
		return connect(ctx, config.Browser, s.secrets.Learn)
	case s.outside:
		own, err := executor.Launch(ctx, executor.Config{Path: config.Browser, Visible: config.Visible, Proxy: s.env.ProxyURL()})
		if err != nil {
			return nil, nil, err
		}
		return own, own.Close, nil
	}
	return s.lab.browser(ctx)
}
