// Package environments gives each trial its site, and the proxy between that
// site and the browser. The proxy keeps the ledger of requests, contains harmful
// ones, refuses undeclared origins and injects faults.
package environments

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/browser/storagestate"
	"github.com/forge/forge/internal/text/operation"
	"github.com/forge/forge/internal/text/totp"
	"github.com/forge/forge/trial"
)

// Options are the settings of a run that bear on its sites.
type Options struct {
	// Trust lets a task run its commands on the host.
	Trust bool
	// AnyOrigin lets the browser reach every origin, for a person who records a task.
	AnyOrigin bool
	// Secret is told each credential that the site is given or gives out, such as
	// a cookie's value, before any page can show it. Calls may be concurrent.
	Secret func(value string)
	// KeepsLogins says that the caller keeps the session of a login that is made once,
	// and calls [Env.SendLogin] when it needs a new one.
	KeepsLogins bool

	// commandTime, if set, replaces the time limit of a check's or a reset's command.
	commandTime time.Duration
	// startTimeout is how long the site's command may take to listen. Zero is a minute.
	startTimeout time.Duration
}

// Env is one trial's site and proxy. Its methods are safe for concurrent use.
type Env struct {
	task      benchmarks.Task
	base      *url.URL // the site's address
	origin    string
	start     string
	others    []string // the other declared origins
	anyOrigin bool
	persisted operation.Persisted
	site      http.RoundTripper
	network   http.RoundTripper
	proxy     string
	relay     http.Handler // what serves the proxy's port
	blank     string       // the path of an empty page

	loginHeader   http.Header
	cookies       []*http.Cookie
	loginState    storagestate.State
	codes         map[string]totp.Key
	loginRefusals atomic.Int32

	copy        int // among the site's addresses
	commandTime time.Duration

	ledger   *ledger
	chains   chains
	faults   *faults
	health   health
	onSecret func(string) // may be nil

	loggingIn  atomic.Bool
	detached   atomic.Bool
	lateWrites atomic.Bool
	hold       atomic.Int32 // a Hold
	expected   atomic.Int32 // an Expected
	refusal    actionRefusal
	// What the site last called itself, and the page's last credentials for it.
	serverName, authorization atomic.Pointer[string]

	life    context.Context // ends with Close
	cleanup []func()
	closing sync.Once
}

// Check reports what would make [Open] fail for every trial of the task, so that
// a run can refuse before it starts. It runs and contacts nothing.
func Check(task benchmarks.Task, opts Options) error {
	err := checkLogin(task)
	for _, command := range task.Commands() {
		err = cmp.Or(err, checkCommand(task, command, opts))
	}
	if err == nil {
		_, err = upstream(task)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(task.Source, task.ID), err)
	}
	return nil
}

// Open prepares the site of a task that has been instanced and resolved: it
// waits for its turn, starts or resets the site, logs in, and starts the proxy.
// The wait can last as long as other trials do, so start the trial's clock
// afterwards. ctx bounds Open alone.
//
// The error is that of [Check], the context's, or a [*trial.LabError].
func Open(ctx context.Context, task benchmarks.Task, opts Options) (*Env, error) {
	if err := Check(task, opts); err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.Background())
	e := &Env{
		task:      task,
		blank:     "/" + rand.Text(),
		ledger:    newLedger(),
		faults:    newFaults(task.Faults),
		onSecret:  opts.Secret,
		life:      life,
		anyOrigin: opts.AnyOrigin,

		commandTime: opts.commandTime,
	}
	err := e.prepare(ctx, opts)
	e.onClose(end)
	if err != nil {
		e.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if lab, ok := errors.AsType[*trial.LabError](err); ok {
			return nil, lab
		}
		return nil, &trial.LabError{Code: trial.InternalFailure, Message: err.Error()}
	}
	e.ledger.restartClock()
	return e, nil
}

func (e *Env) prepare(ctx context.Context, opts Options) error {
	for _, declared := range e.task.Site.Origins {
		u, err := parseAddress(declared)
		if err != nil {
			return fmt.Errorf("site.origins: %w", err)
		}
		e.others = append(e.others, originOf(u))
	}
	if err := e.openSite(ctx, opts); err != nil {
		return err
	}
	e.start = e.base.String()
	if e.task.Start != "/" {
		var err error
		if e.start, err = e.URL(e.task.Start); err != nil {
			return fmt.Errorf("start: %w", err)
		}
	}
	if err := e.resetAndLogIn(ctx, opts); err != nil {
		return err
	}
	return e.listen()
}

func (e *Env) onClose(f func()) { e.cleanup = append(e.cleanup, f) }

// Close ends the requests in flight, the proxy and the site's command, and gives
// up the turn. At a URL site it first waits for the writes in flight. The ledger
// can still be read.
func (e *Env) Close() {
	e.closing.Do(func() {
		if e.task.Site.URL != "" {
			e.finishWrites()
		}
		for _, f := range slices.Backward(e.cleanup) {
			f()
		}
	})
}

// ProxyURL is the address of the HTTP proxy. The browser must send loopback
// requests to it too, and must accept its certificate. Only this program and the
// processes that it starts may connect, less the commands of agents and sites.
func (e *Env) ProxyURL() string { return e.proxy }

// ProxyHandler is the proxy for requests that arrive at another port.
func (e *Env) ProxyHandler() http.Handler { return e.relay }

// Origin is the site's origin as the browser sees it.
func (e *Env) Origin() string { return e.origin }

// Origins are all that the browser may reach, the site's first.
func (e *Env) Origins() []string { return append([]string{e.origin}, e.others...) }

// StartURL is the address of the trial's first page.
func (e *Env) StartURL() string { return e.start }

// BlankURL is an empty page at the site's origin. Neither the app nor the ledger
// hears of a request for it.
func (e *Env) BlankURL() string { return e.origin + e.blank }

// Cookies are the login's, which the browser should start with.
func (e *Env) Cookies() []*http.Cookie { return slices.Clone(e.cookies) }

// BeginLogin makes the proxy forward requests as they are, outside the ledger,
// until [Env.EndLogin]. Undeclared origins are still refused.
func (e *Env) BeginLogin() { e.loggingIn.Store(true) }

// EndLogin marks the end of the login's steps, and the start of the ledger's clock.
func (e *Env) EndLogin() {
	e.ledger.restartClock()
	e.loggingIn.Store(false)
}

// Detach makes forge answer every later request itself, so that the app gets none.
// That holds for a GET too, since a plain link can be destructive.
func (e *Env) Detach() { e.detached.Store(true) }

// SetStep names the action that later requests belong to.
func (e *Env) SetStep(n int) { e.ledger.setStep(n) }

// Requests returns a copy of the ledger.
func (e *Env) Requests() []trial.Request { return e.ledger.snapshot() }

func (e *Env) declared(origin string) bool {
	return e.anyOrigin || origin == e.origin || slices.Contains(e.others, origin)
}

// reportSecrets passes credentials on to [Options.Secret].
func (e *Env) reportSecrets(values ...string) {
	for _, value := range values {
		if e.onSecret != nil && value != "" {
			e.onSecret(value)
		}
	}
}
