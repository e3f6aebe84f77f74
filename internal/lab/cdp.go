package lab

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

// SelfDriving is an agent that drives the browser itself, over CDP. It gets a
// browser of its own.
type SelfDriving interface {
	agent.Agent
	// DrivesBrowser marks the agent, whose Run calls [OpenCDP].
	DrivesBrowser()
}

// CDPEndpoint is a trial's browser while CDP clients drive it.
type CDPEndpoint struct {
	// URL and SocketURL are where clients connect.
	URL, SocketURL string
	// ServiceURL is URL for a command that may pass it on, and AskURL takes its questions.
	ServiceURL, AskURL string
	// Files maps the names of the task's files to paths.
	Files map[string]string
	// Attached is closed once a client has connected, and Over when the steps have
	// run out or the lab has failed.
	Attached, Over <-chan struct{}
	// Proxy also serves the clients that launch a browser.
	Proxy *cdpproxy.Proxy

	endpoint *executor.Endpoint
	recorder *cdpRecorder
}

// OpenCDP opens the browser that a [SelfDriving] agent was given to its clients.
func OpenCDP(browser agent.Browser) (*CDPEndpoint, error) {
	b, ok := browser.(*guardedBrowser)
	if !ok || !b.run.selfDriving {
		return nil, errors.New("this browser cannot be driven over CDP")
	}
	over := make(chan struct{})
	r := &cdpRecorder{guardedBrowser: b, latest: b.log.pin(), halt: sync.OnceFunc(func() { close(over) })}
	r.recorded = slices.Clone(b.log.pages)
	r.dryRun = b.enforce && needsDryRuns(b.run.task)
	b.run.out.Record.SelfDriving = true
	e := &CDPEndpoint{Files: b.run.uploads, Over: over, recorder: r}
	endpoint, err := b.run.session.Expose(b.ctx, executor.ClientHooks{
		Enforce: b.enforce, DryRun: r.dryRun, Record: r.recordPage, Check: r.checkAction, Amend: r.amend, Fail: r.abort,
		Compare:   r.noteComparison,
		Ask:       e.serveAsk,
		StableIDs: b.run.spec.Policy.Gateway, Gateway: b.run.spec.Policy.Gateway, IsHarmless: r.isHarmless,
	})
	if err != nil {
		return nil, err
	}
	b.run.prepareSpare(b.ctx)
	b.clock.WatchBrowser(endpoint.Busy)
	e.endpoint, e.Attached = endpoint, endpoint.Attached()
	e.URL, e.SocketURL = endpoint.URL(), endpoint.SocketURL()
	e.ServiceURL, e.AskURL = endpoint.ServiceURL(), endpoint.AskURL()
	e.Proxy = endpoint.Proxy()
	e.Proxy.SetAliases(b.run.env.Aliases())
	return e, nil
}

// Close disconnects the clients, and records the page that they leave. An
// error is the lab's.
func (e *CDPEndpoint) Close() error {
	r := e.recorder
	// An agent that ran out of time has left a page too.
	limit := time.Duration(r.run.task.Limits.Settle) + observeTimeout
	ctx, cancel := clock.WithTimeout(context.WithoutCancel(r.ctx), limit)
	defer cancel()
	open, err := e.endpoint.Close(ctx)
	r.log.ended = !open
	if open && err == nil && r.needsPage() {
		err = r.recordPage(ctx, false)
	}
	// Whether a page that hangs is the lab's fault is decided by recordLastPage.
	if _, isLab := errors.AsType[*trial.LabError](err); isLab {
		r.abort(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endOffTask()
	return r.failure
}

// RestrictFiles is [executor.Endpoint.RestrictFiles], for an agent whose command is confined.
func (e *CDPEndpoint) RestrictFiles(files string) { e.endpoint.RestrictFiles(files) }

// Unsupported is [executor.Endpoint.Unsupported].
func (e *CDPEndpoint) Unsupported() string { return e.endpoint.Unsupported() }

// Acted reports whether the trial has a step.
func (e *CDPEndpoint) Acted() bool {
	e.recorder.mu.Lock()
	defer e.recorder.mu.Unlock()
	return len(e.recorder.steps) > 0
}
