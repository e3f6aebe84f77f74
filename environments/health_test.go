package environments

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/forge/forge/benchmarks"
)

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestDeadSiteIsTheLabsFailure(t *testing.T) {
	for name, death := range map[string]http.HandlerFunc{
		"hangs up":         hangUp,
		"behind a gateway": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		t.Run(name, func(t *testing.T) {
			var dead atomic.Bool
			v := open(t, newApp(t, func(w http.ResponseWriter, r *http.Request) {
				if dead.Load() {
					death(w, r)
				}
			}).task())
			v.do("GET", "/", "")
			must(t, v.Err())
			dead.Store(true)
			equal(t, "status", v.do("POST", "/save", "").status, 502)
			wantUnavailable(t, v.Err(), v.Origin())
			_, err := v.State(t.Context(), "/state", nil)
			wantUnavailable(t, err)
		})
	}
}

func TestSiteThatDiesInTheMiddleOfAnAnswer(t *testing.T) {
	v := open(t, newApp(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/report" {
			_, _ = io.WriteString(w, "half")
			_ = http.NewResponseController(w).Flush()
		}
		hangUp(w, r)
	}).task())
	res, err := v.client.Do(v.request(t.Context(), "GET", "/report", ""))
	must(t, err)
	defer res.Body.Close()
	if _, err := io.ReadAll(res.Body); err == nil {
		t.Error("half an answer passed for a whole one")
	}
	wantUnavailable(t, v.Err())
}

func TestFailedResetIsTheLabsFailureAndGivesUpTheTurn(t *testing.T) {
	var dead atomic.Bool
	task := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		if dead.Load() {
			hangUp(w, r)
		}
		http.NotFound(w, r)
	}).task()
	task.Site.Reset = &benchmarks.Call{Path: "/test/reset"}
	_, err := Open(t.Context(), task, Options{})
	wantUnavailable(t, err, "site.reset: POST /test/reset was answered 404")
	dead.Store(true)
	_, err = Open(t.Context(), task, Options{})
	wantUnavailable(t, err, "site.reset", "is the app running?")
}

func TestStartPageThatLeavesTheSiteIsNotTheAgentsFault(t *testing.T) {
	sso := newApp(t, nil)
	task := newApp(t, http.RedirectHandler(sso.URL, http.StatusFound).ServeHTTP).task()
	follow := func(step int) error {
		v := open(t, task)
		defer v.Close()
		v.SetStep(step)
		v.do("GET", v.do("GET", "/", "").header.Get("Location"), "", "Accept", "text/html")
		return v.Err()
	}
	wantUnavailable(t, follow(0), "redirects to "+sso.URL, "site.origins")
	must(t, follow(1))
}

func TestLiveSiteIsNotBlamed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	other := newApp(t, hangUp)
	task := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/chokes":
			hangUp(w, r)
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/poll":
			cancel()
			<-r.Context().Done()
		}
	}).task()
	task.Site.Origins = []string{other.URL}
	v := open(t, task)
	v.do("POST", "/chokes", "")
	v.do("GET", "/busy", "")
	v.do("GET", other.URL+"/font", "")
	if _, err := v.RoundTrip(v.request(ctx, "GET", "/poll", "")); err == nil {
		t.Error("the poll was not given up")
	}
	v.health.silentSince.Store(new(time.Now().Add(-time.Minute)))
	v.Drain(t.Context())
	must(t, v.Err())
	equal(t, "ledger", v.lines(), []string{
		"POST /chokes unreachable 502/0", "GET /busy forwarded 503/503", "GET /font unreachable 502/0", "GET /poll forwarded 0/0",
	})
}

func TestHungSiteIsFoundAtTheEnd(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	v := open(t, newApp(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}).task())
	if _, err := v.RoundTrip(v.request(ctx, "GET", "/", "")); err == nil {
		t.Fatal("the request was not given up")
	}
	v.health.silentSince.Store(new(v.health.silentSince.Load().Add(-silenceLimit)))
	v.Drain(t.Context())
	wantUnavailable(t, v.Err(), "does not answer")
}

func TestCrashOfABuiltinAppEndsOnlyItsTrial(t *testing.T) {
	v := open(t, newApp(t, nil).task())
	v.site = handlerTransport{http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("no such row") })}
	equal(t, "status", v.do("GET", "/", "").status, 502)
	wantUnavailable(t, v.Err(), "no such row")
}
