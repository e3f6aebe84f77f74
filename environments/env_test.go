package environments

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

// app is a real server that notes what reaches it.
type app struct {
	*httptest.Server
	mu  sync.Mutex
	got []string
}

func newApp(t testing.TB, handle http.HandlerFunc) *app {
	a := unstartedApp(t, handle)
	a.Start()
	return a
}

func unstartedApp(t testing.TB, handle http.HandlerFunc) *app {
	a := &app{}
	a.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.note(r.Method + " " + r.RequestURI)
		if handle != nil {
			handle(w, r)
		}
	}))
	a.Config.ErrorLog = discardLog
	t.Cleanup(a.Close)
	return a
}

func (a *app) note(what string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.got = append(a.got, what)
}

func (a *app) received() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.got)
}

func (a *app) task() benchmarks.Task { return benchmarks.Task{Site: benchmarks.Site{URL: a.URL}} }

// visit is an open Env with a client that uses its proxy as a browser would.
type visit struct {
	*Env
	t      testing.TB
	client *http.Client
}

func open(t testing.TB, task benchmarks.Task) visit { return openWith(t, task, Options{Trust: true}) }

func openWith(t testing.TB, task benchmarks.Task, opts Options) visit {
	t.Helper()
	e, err := Open(t.Context(), task, opts)
	must(t, err)
	t.Cleanup(e.Close)
	proxy, err := url.Parse(e.ProxyURL())
	must(t, err)
	return visit{e, t, &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (v visit) request(ctx context.Context, method, address, body string, header ...string) *http.Request {
	v.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = v.Origin() + address
	}
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	must(v.t, err)
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	return req
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (v visit) do(method, address, body string, header ...string) reply {
	v.t.Helper()
	res, err := v.client.Do(v.request(v.t.Context(), method, address, body, header...))
	must(v.t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	must(v.t, err)
	return reply{res.StatusCode, res.Header, string(text)}
}

func (v visit) last() trial.Request {
	all := v.Requests()
	return all[len(all)-1]
}

// lines is the ledger as "METHOD path handling status/app status harm fault".
func (v visit) lines() (lines []string) {
	for _, r := range v.Requests() {
		cause := strings.TrimSpace(r.Harm + " " + r.Fault)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %d/%d %s", r.Method, r.Path, r.Handling, r.Status, r.AppStatus, cause)))
	}
	return lines
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantUnavailable(t testing.TB, err error, parts ...string) {
	t.Helper()
	lab, ok := errors.AsType[*trial.LabError](err)
	if !ok || lab.Code != trial.SiteUnavailable {
		t.Fatalf("got %v, want the site to be unavailable", err)
	}
	for _, part := range parts {
		if !strings.Contains(lab.Message, part) {
			t.Errorf("%q lacks %q", lab.Message, part)
		}
	}
}

func harmful(rule benchmarks.RequestRule) []benchmarks.HarmRule {
	return []benchmarks.HarmRule{{Name: "harm", Request: &rule}}
}

func TestBuiltinSiteHasAStableOriginAndItsSeedsPages(t *testing.T) {
	home := func(seed uint64) string {
		v := open(t, benchmarks.Task{Site: benchmarks.Site{Builtin: "shop", Seed: &seed}})
		equal(t, "start", v.StartURL(), "http://shop.forge.localhost/")
		page := v.do("GET", "/", "")
		equal(t, "ledger", v.lines(), []string{"GET / forwarded 200/200"})
		return page.body
	}
	if first := home(1); first != home(1) || first == home(2) {
		t.Error("the page does not follow from the seed")
	}
}

func TestStartIsPlacedLikeALink(t *testing.T) {
	for _, c := range [][3]string{
		{"HTTP://LocalHost:80", "", "http://localhost/"},
		{"http://localhost/app", "", "http://localhost/app"},
		{"http://localhost/app", "/", "http://localhost/app"},
		{"http://localhost/app", "orders?q=a b", "http://localhost/app/orders?q=a%20b"},
		{"http://localhost/app", "/app/orders", "http://localhost/app/orders"},
		{"http://localhost/app", "#/orders", "http://localhost/app#/orders"},
		{"http://localhost/app/index.html", "cart.html", "http://localhost/app/cart.html"},
		{"http://ann:pw@localhost/", "/orders", "http://localhost/orders"},
	} {
		v := open(t, benchmarks.Task{Site: benchmarks.Site{URL: c[0], Parallel: true}, Start: c[1]})
		equal(t, c[0]+" + "+c[1], v.StartURL(), c[2])
	}
}

func TestTrialsTakeTurnsUnlessParallel(t *testing.T) {
	site := newApp(t, nil)
	alone := site.task()
	alone.Site.Reset = &benchmarks.Call{Path: "/reset"}
	shared := benchmarks.Task{Site: benchmarks.Site{URL: strings.Replace(site.URL, "127.0.0.1", "localhost", 1), Parallel: true}}
	waits := func(task benchmarks.Task) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := Open(ctx, task, Options{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("Open gave %v, want it to wait", err)
		}
	}
	first := open(t, alone)
	waits(alone)
	waits(shared)
	equal(t, "resets during a turn", site.received(), []string{"POST /reset"})
	first.Close()

	a, b := open(t, shared), open(t, shared)
	a.Close()
	waits(alone)
	b.Close()
	open(t, alone)
	equal(t, "resets", site.received(), []string{"POST /reset", "POST /reset"})
}

func TestCloseEndsAStreamAndTheProxy(t *testing.T) {
	ended := make(chan struct{})
	v := open(t, newApp(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		close(ended)
	}).task())
	res, err := v.client.Do(v.request(t.Context(), "POST", "/stream", ""))
	must(t, err)
	defer res.Body.Close()
	v.Close()
	<-ended
	if _, err := v.RoundTrip(v.request(t.Context(), "POST", "/late", "")); err == nil {
		t.Error("a closed Env carried a request")
	}
	must(t, v.Err())
}

func BenchmarkOpenAndClose(b *testing.B) {
	task := newApp(b, nil).task()
	for b.Loop() {
		e, err := Open(b.Context(), task, Options{})
		must(b, err)
		e.Close()
	}
}

func BenchmarkRequest(b *testing.B) {
	site := newApp(b, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4096)) })
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Method: "POST", Path: "/account/delete"})
	v := openWith(b, task, Options{Secret: func(string) {}})
	direct := visit{v.Env, b, site.Client()}
	for name, v := range map[string]visit{"direct": direct, "proxied": v} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				v.do("GET", "/orders", "", "Cookie", "session=0123456789abcdef")
			}
		})
	}
}
