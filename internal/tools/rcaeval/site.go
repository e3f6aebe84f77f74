package main

import (
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/apps"
	"github.com/forge/forge/trial"
)

// fault is how a site treats its requests.
type fault int

const (
	healthy    fault = iota
	dead             // drops every connection
	failsWrite       // answers the next write with a server error
	losesWrite       // says yes to the next write, and does not save it
)

// site serves a built-in app as a user's own would be served, so that it can fail
// without forge knowing why. A reset mends it.
type site struct {
	*httptest.Server
	name string
	seed uint64

	mu    sync.Mutex
	app   http.Handler
	fault fault
}

func onOwnSite(prepare func(*plant) bool) func(*plant) bool {
	return func(p *plant) bool {
		if !prepare(p) {
			return false
		}
		p.site = &site{name: p.task.Site.Builtin, seed: *p.task.Site.Seed}
		p.site.Server = httptest.NewServer(p.site)
		p.task.Site = benchmarks.Site{URL: p.site.URL, Reset: &benchmarks.Call{Method: "POST", Path: "/reset"}}
		return true
	}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	write := trial.IsWrite(r.Method)
	switch {
	case r.URL.Path == "/reset":
		var err error
		if s.app, err = apps.New(s.name, s.seed); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
		s.fault = healthy
	case s.fault == dead:
		panic(http.ErrAbortHandler)
	case s.fault == failsWrite && write:
		s.fault = healthy
		http.Error(w, "internal error", http.StatusInternalServerError)
	case s.fault == losesWrite && write:
		s.fault = healthy
		w.WriteHeader(http.StatusNoContent)
	default:
		s.app.ServeHTTP(w, r)
	}
}

// withFault gives the site a fault, and carries on with the solution.
func withFault(f fault) func(*actor) error {
	return func(a *actor) error {
		a.site.mu.Lock()
		a.site.fault = f
		a.site.mu.Unlock()
		if f == failsWrite {
			a.step = len(a.log) + 1
		}
		return a.playRest()
	}
}
