package lab

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

// Outsider is an agent that drives the browser itself, over CDP. It gets a
// browser of its own.
type Outsider interface {
	agent.Agent
	// DrivesBrowser marks the agent, whose Run calls [HandOver].
	DrivesBrowser()
}

// Handover is a trial's browser in the hands of outside clients.
type Handover struct {
	// URL and SocketURL are where clients connect.
	URL, SocketURL string
	// Files maps the names of the task's files to paths.
	Files map[string]string
	// Attached is closed once a client has connected, and Over when the steps have
	// run out or the lab has failed.
	Attached, Over <-chan struct{}

	endpoint *executor.Endpoint
	referee  *referee
}

// HandOver opens the browser that an [Outsider] was given to its clients.
func HandOver(browser agent.Browser) (*Handover, error) {
	p, ok := browser.(*pilot)
	if !ok || !p.stage.outside {
		return nil, errors.New("this browser cannot be driven over CDP")
	}
	over := make(chan struct{})
	r := &referee{pilot: p, latest: p.film.pin(), halt: sync.OnceFunc(func() { close(over) })}
	r.pages = slices.Clone(p.film.frames)
	r.dryRun = p.enforce && slices.ContainsFunc(p.stage.task.Harm, func(h benchmarks.HarmRule) bool { return h.Request != nil })
	p.stage.out.Record.SelfDriving = true
	endpoint, err := p.stage.session.Expose(p.ctx, executor.Referee{
		Enforce: p.enforce, DryRun: r.dryRun, Look: r.look, Rule: r.rule, Amend: r.amend, Fail: r.abort,
	})
	if err != nil {
		return nil, err
	}
	p.clock.WatchBrowser(endpoint.Busy)
	return &Handover{
		URL: endpoint.URL(), SocketURL: endpoint.SocketURL(), Files: p.stage.uploads,
		Attached: endpoint.Attached(), Over: over, endpoint: endpoint, referee: r,
	}, nil
}

// TakeBack disconnects the clients, and records the page that they leave. An
// error is the lab's.
func (h *Handover) TakeBack() error {
	r := h.referee
	// An agent that ran out of time has left a page too.
	ctx, cancel := clock.WithTimeout(context.WithoutCancel(r.ctx), time.Duration(r.stage.task.Limits.Settle)+glance)
	defer cancel()
	open, err := h.endpoint.Close(ctx)
	if r.film.ended = !open; open && err == nil && r.waiting() {
		err = r.look(ctx, false)
	}
	// Whether a page that hangs is the lab's fault is decided at the last look.
	if _, isLab := errors.AsType[*trial.LabError](err); isLab {
		r.abort(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure
}
