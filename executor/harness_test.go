package executor_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/validator"
)

var browser *executor.Browser

func TestMain(m *testing.M) {
	var err error
	if browser, err = launch(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer browser.Close()
	m.Run()
}

// launch starts a browser that puts each site in a process of its own, as full
// Chromium does and the headless shell by itself does not. Its pages can collect
// garbage, in the way of a browser that forge did not launch.
func launch() (*executor.Browser, error) {
	path, err := executor.Find("")
	if err != nil {
		return nil, err
	}
	return executor.Launch(context.Background(), executor.Config{Path: path, Flags: []string{"--site-per-process", "--js-flags=--expose-gc"}})
}

const (
	origin      = "http://site.localhost"
	otherOrigin = "http://other.localhost"
)

// Pages call hit to tell the server what was activated, and give onSignal a
// change to make between the agent's look and its action.
const prelude = `<!doctype html><meta charset="utf-8"><title>Case</title><link rel="icon" href="data:,"><script>
var hit = what => fetch('/hit/' + encodeURIComponent(what), {method: 'POST'});
var $ = id => document.getElementById(id);
function onSignal(change) {
  const source = new EventSource('/events');
  source.onmessage = () => { source.close(); change(); fetch('/ack', {method: 'POST'}); };
}
</script>`

// site is a session's proxy, and answers for every origin itself.
type site struct {
	pages             map[string]string
	signalled, passed chan struct{}

	mu   sync.Mutex
	hits []string
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	page, isPage := s.pages[r.URL.Path]
	switch what, isHit := strings.CutPrefix(r.URL.Path, "/hit/"); {
	case isHit:
		s.mu.Lock()
		s.hits = append(s.hits, what)
		s.mu.Unlock()
	case isPage && strings.HasSuffix(r.URL.Path, ".js"):
		w.Header().Set("Content-Type", "text/javascript")
		w.Header().Set("Cache-Control", "max-age=999")
		_, _ = io.WriteString(w, page)
	case isPage:
		_, _ = io.WriteString(w, prelude+strings.ReplaceAll(page, "{{other}}", otherOrigin))
	case r.URL.Path == "/events":
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		select {
		case <-s.signalled:
			_, _ = io.WriteString(w, "data: now\n\n")
		case <-r.Context().Done():
		}
	case r.URL.Path == "/ack":
		close(s.passed)
	case r.URL.Path == "/slow":
		time.Sleep(300 * time.Millisecond)
	case r.URL.Path == "/never":
		<-r.Context().Done()
	case r.URL.Path == "/report.csv":
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("Content-Type", "text/csv")
		_, _ = io.WriteString(w, "a,b")
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *site) received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.hits)
}

// visit is a session on a test page.
type visit struct {
	*executor.Session
	t       testing.TB
	ctx     context.Context
	site    *site
	page    agent.Observation
	enforce bool
}

var routeMark = regexp.MustCompile(`<!-- route (\S+) -->`)

func open(t testing.TB, html string, options executor.Options) *visit {
	t.Helper()
	return openIn(t, browser, html, options)
}

func openIn(t testing.TB, b *executor.Browser, html string, options executor.Options) *visit {
	t.Helper()
	bodies := routeMark.Split(html, -1)
	s := &site{pages: map[string]string{"/": bodies[0]}, signalled: make(chan struct{}), passed: make(chan struct{})}
	for i, mark := range routeMark.FindAllStringSubmatch(html, -1) {
		s.pages[mark[1]] = bodies[i+1]
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)

	options.Proxy, options.Origin = server.URL, origin
	if options.Settle == 0 {
		// Long enough for a busy machine. A page that never settles makes its test slow.
		options.Settle = 10 * time.Second
	}
	session, err := b.Open(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	v := &visit{Session: session, t: t, ctx: ctx, site: s, enforce: true}
	v.must(agent.Action{Kind: agent.Navigate, URL: "/"})
	return v
}

// act takes an action as a trial does: aim, validate, do, observe.
func (v *visit) act(action agent.Action) executor.Effect {
	v.t.Helper()
	target, err := v.Aim(v.ctx, action)
	if err != nil {
		v.t.Fatal(err)
	}
	decision := validator.Check(validator.Policy{Origins: []string{origin, otherOrigin}}, action, target)
	effect := executor.Effect{Status: agent.Blocked, Reason: decision.Reason, Message: decision.Message}
	if decision.Allowed || !v.enforce {
		if effect, err = v.Do(v.ctx, action, v.enforce); err != nil {
			v.t.Fatal(err)
		}
	}
	if v.page, err = v.Observe(v.ctx); err != nil {
		v.t.Fatal(err)
	}
	return effect
}

func (v *visit) must(action agent.Action) {
	v.t.Helper()
	if effect := v.act(action); effect.Status != agent.OK {
		v.t.Fatalf("%s: %+v", action.Kind, effect)
	}
}

func (v *visit) find(name string) (agent.Element, bool) {
	i := slices.IndexFunc(v.page.Elements, func(e agent.Element) bool { return e.Name == name })
	if i < 0 {
		return agent.Element{}, false
	}
	return v.page.Elements[i], true
}

func (v *visit) element(name string) agent.Element {
	v.t.Helper()
	element, ok := v.find(name)
	if !ok {
		v.t.Fatalf("no element %q among %q", name, v.names())
	}
	return element
}

func (v *visit) names() []string {
	var names []string
	for _, e := range v.page.Elements {
		names = append(names, e.Name)
	}
	return names
}

func (v *visit) signal() {
	v.t.Helper()
	close(v.site.signalled)
	select {
	case <-v.site.passed:
	case <-v.ctx.Done():
		v.t.Fatal("the page never made its change")
	}
}

func (v *visit) wantHits(want ...string) {
	v.t.Helper()
	if got := v.site.received(); !slices.Equal(got, want) {
		v.t.Errorf("the server got %q, want %q", got, want)
	}
}
