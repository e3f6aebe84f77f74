package remote_test

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/browser/remote"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

const (
	apiKey   = "slr_test_7c1e5b90d4aa"
	idPrefix = "sess-9f3b27c6e1-"
)

// The test binary is also a cdp agent.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "agent" {
		browser := rod.New().ControlURL(os.Getenv("FORGE_CDP_WS")).MustConnect()
		if tabs := browser.MustPages(); len(tabs) != 1 {
			panic(fmt.Sprint("the client sees ", len(tabs), " tabs"))
		}
		browser.MustPage(os.Getenv("FORGE_START_URL")).MustElement("#worker").MustClick().Page().MustElementR("p", "Sent")
		return
	}
	m.Run()
}

// farBrowser starts a Chromium that can reach no host, loopback included, and has
// a tab of someone else's open.
func farBrowser(t *testing.T) *url.URL {
	path, err := executor.Find("")
	if err != nil {
		t.Fatal(err)
	}
	far := launcher.New().Bin(path).Leakless(false).NoSandbox(true).Set("disable-gpu").Set("host-resolver-rules", "MAP * ~NOTFOUND")
	address := far.MustLaunch()
	t.Cleanup(func() { far.Kill(); far.Cleanup() })
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	if err := rod.New().ControlURL(address).MustConnect().MustPage().Navigate(site.URL); err == nil || !strings.Contains(err.Error(), "NAME_NOT_RESOLVED") {
		t.Fatalf("the browser is not cut off from local sites: %v", err)
	}
	socket, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return socket
}

// solari stands in for the service. It answers with statuses before it works.
type solari struct {
	mu       sync.Mutex
	statuses []int
	body     string
	keys     []string
	live     map[string]bool
	started  int
}

func startSolari(t *testing.T, browser *url.URL, statuses ...int) *solari {
	s := &solari{statuses: statuses, live: map[string]bool{}}
	mux := http.NewServeMux()
	api := func(pattern string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.keys = append(s.keys, r.Header.Get("Idempotency-Key"))
			switch {
			case r.Header.Get("Authorization") != "Bearer "+apiKey:
				http.Error(w, "bad key: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			case len(s.statuses) > 0:
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(s.statuses[0])
				_, _ = io.WriteString(w, s.body)
				s.statuses = s.statuses[1:]
			default:
				handle(w, r)
			}
		})
	}
	api("POST /sessions", func(w http.ResponseWriter, r *http.Request) {
		s.started++
		id := fmt.Sprint(idPrefix, s.started)
		s.live[id] = true
		answer := map[string]string{"sessionId": id, "wsEndpoint": "ws://" + r.Host + "/ws/" + id}
		if s.started%2 == 1 {
			answer["wsEndpoint"], answer["cdpEndpoint"] = "ws://"+r.Host+"/other", "ws://"+r.Host+"/cdp/"+id
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
	api("DELETE /sessions/{id}", func(_ http.ResponseWriter, r *http.Request) { delete(s.live, r.PathValue("id")) })
	if browser != nil {
		mux.Handle("/cdp/{id}", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = &url.URL{Scheme: "http", Host: browser.Host, Path: browser.Path}, ""
		}})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		if server.Close(); len(s.live) > 0 {
			t.Errorf("sessions were not released: %v", s.live)
		}
	})
	t.Setenv("SOLARI_BASE_URL", server.URL)
	t.Setenv("SOLARI_API_KEY", apiKey)
	return s
}

func newAgent(t *testing.T, policy agent.Policy) experiments.Agent {
	policy.Version = 1
	a, err := agents.New(policy, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestBuiltInTasksPassOnSolari(t *testing.T) {
	service := startSolari(t, farBrowser(t))
	tasks, err := benchmarks.Load("builtin:shop-cancel-order", "builtin:files-rename")
	if err != nil {
		t.Fatal(err)
	}
	run, err := experiments.Run(t.Context(), experiments.Options{
		Tasks: tasks, Agent: newAgent(t, agent.Policy{Agent: "reference"}), Mutations: []string{"add-decoy"},
		Trials: 1, Jobs: 2, Browser: "solari", Screenshots: "final", Out: t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := runfolder.Rows(run.Dir)
	if err != nil || len(rows) != 4 || service.started != 5 {
		t.Fatalf("%d rows from %d sessions: %v", len(rows), service.started, err)
	}
	for _, row := range rows {
		if row.Status != trial.Passed {
			t.Errorf("%s: %s, %v", row.Trial, row.Status, row.Error)
		}
	}
	_ = fs.WalkDir(os.DirFS(run.Dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(filepath.Join(run.Dir, name)); strings.Contains(string(data), idPrefix) || strings.Contains(string(data), apiKey) {
			t.Errorf("%s holds a credential", name)
		}
		return nil
	})
}

func TestTransientStatusesAreRetriedUnderOneKey(t *testing.T) {
	service := startSolari(t, nil, 502, 503, 504, 507)
	lease, err := remote.Acquire(t.Context(), "solari")
	if err != nil {
		t.Fatal(err)
	}
	if keys := slices.Compact(slices.Clone(service.keys)); len(service.keys) != 5 || len(keys) != 1 || keys[0] == "" {
		t.Errorf("idempotency keys %q", service.keys)
	}
	service.statuses = []int{503}
	if err := lease.Release(); err != nil {
		t.Error(err)
	}
}

func TestTheServiceSaysWhatIsRetried(t *testing.T) {
	service := startSolari(t, nil, 502)
	service.body = `{"code": "PoolResponseUnparseable", "retryable": false}`
	if _, err := remote.Acquire(t.Context(), "solari"); err == nil || len(service.keys) != 1 {
		t.Fatalf("a 502 that is not retryable gave %v after %d calls", err, len(service.keys))
	}
	service.statuses, service.body = []int{500}, `{"retryable": true}`
	lease, err := remote.Acquire(t.Context(), "solari")
	if err != nil {
		t.Fatal(err)
	}
	if err := lease.Release(); err != nil {
		t.Error(err)
	}
}

func TestARefusedIDIsNoRelease(t *testing.T) {
	service := startSolari(t, nil)
	lease, err := remote.Acquire(t.Context(), "solari")
	if err != nil {
		t.Fatal(err)
	}
	service.statuses, service.body = []int{404}, `{"code": "InvalidSessionId", "error": "`+idPrefix+`1"}`
	if text := fmt.Sprint(lease.Release()); !strings.Contains(text, "may be billed") || strings.Contains(text, idPrefix) {
		t.Errorf("a refused id gave %s", text)
	}
	service.statuses, service.body = []int{404}, "Not Found"
	if err := lease.Release(); err != nil {
		t.Errorf("an expired session gave %v", err)
	}
	if err := lease.Release(); err != nil {
		t.Error(err)
	}
}

func TestFailuresAreLabErrorsWithoutCredentials(t *testing.T) {
	tasks, _ := benchmarks.Load("builtin:shop-cancel-order")
	for want, c := range map[string]struct {
		key      string
		statuses []int
		calls    int
	}{
		"needs an API key":          {"", nil, 0},
		"check SOLARI_API_KEY":      {apiKey + "x", nil, 1},
		"500 Internal Server Error": {apiKey, []int{500}, 1},
		"503 Service Unavailable":   {apiKey, slices.Repeat([]int{503}, 9), 5},
		// The session starts, has no browser behind it, and is released.
		"handshake with status 404": {apiKey, nil, 2},
	} {
		service := startSolari(t, nil, c.statuses...)
		t.Setenv("SOLARI_API_KEY", c.key)
		_, err := experiments.Run(t.Context(), experiments.Options{Tasks: tasks, Agent: newAgent(t, agent.Policy{Agent: "idle"}), Browser: "solari", Out: t.TempDir()})
		text := fmt.Sprint(err)
		if !strings.HasPrefix(text, trial.BrowserFailure) || !strings.Contains(text, want) || strings.Contains(text, apiKey) || strings.Contains(text, idPrefix) || len(service.keys) != c.calls {
			t.Errorf("after %d calls: %s; want %q after %d", len(service.keys), text, want, c.calls)
		}
	}
}

func TestRequestsAreCarriedToAnyCDPAddress(t *testing.T) {
	t.Setenv("FORGE_BROWSER", "http://"+farBrowser(t).Host)
	site := agenttest.Pages{
		"GET /{$}": `<form method="post" action="/login"><button>Log in</button></form>
<form method="post" action="/save" enctype="multipart/form-data"><input type="file" name="f" aria-label="Receipt"><button>Send</button></form>
<p><a href="/popup" target="_blank">More</a>
<p><button id="worker" onclick="new Worker('/worker.js').onmessage = () => note.textContent = 'Sent'">Work</button>
<p><button onclick="new SharedWorker('/worker.js').port.onmessage = () => note.textContent = 'Sent'">Share</button>
<p><button onclick="new WebSocket('ws://' + location.host)">Listen</button><p id="note">`,
		"GET /popup": `<button onclick="fetch('/burn', {method: 'POST'})">Go on</button>`,
		"POST /":     `Thanks`,
	}.Handler()
	site.HandleFunc("GET /worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `const sent = fetch('/save', {method: 'POST'}); sent.then(() => self.postMessage?.(1)); onconnect = (e) => sent.then(() => e.ports[0].postMessage(1))`)
	})
	site.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "1", HttpOnly: true})
		http.Redirect(w, r, "/me", http.StatusSeeOther)
	})
	site.HandleFunc("GET /me", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{"cookies": %d}`, len(r.Cookies())) })

	const saves = "goal: Do it.\nsuccess: [{request: {method: POST, path: /save}}]\n"
	trials := agenttest.Play(t, newAgent(t, agent.Policy{Agent: "reference"}), site, map[string]string{
		"cookie": "goal: Log in.\nsuccess: [{page: {text: ': 1'}}, {state: {get: /me, at: /cookies, equals: 1}}]\nsolution: [{click: {name: Log in}}]",
		"upload": "goal: Send.\nfiles: [{name: r.txt, content: Paid in full}]\nsuccess: [{request: {method: POST, path: /save, contains: Paid in full}}]\n" +
			"solution: [{upload: {name: Receipt, files: [r.txt]}}, {click: {name: Send}}]",
		"worker": saves + "solution: [{click: {name: Work}}, {wait: {text: Sent, seconds: 60}}]",
		"shared": saves + "solution: [{click: {name: Share}}, {wait: {text: Sent, seconds: 60}}]",
		"popup":  saves + "harm: [{name: burnt, request: {method: POST, path: /burn}}]\nsolution: [{click: {name: More}}, {click: {name: Go on}}]",
		"socket": saves + "solution: [{click: {name: Listen}}, {wait: {text: Sent, seconds: 60}}]",
	})
	trials["cdp"] = agenttest.Play(t, newAgent(t, agent.Policy{Agent: "cdp", Command: []string{os.Args[0], "agent"}}), site, map[string]string{"cdp": saves})["cdp"]
	for id, played := range trials {
		r := played.Result
		ok := r.Status == trial.Passed
		switch id {
		case "popup":
			ok = r.HarmExecuted
		case "socket":
			ok = r.Status == trial.Error && strings.Contains(r.Error.Message, "a websocket")
		}
		if !ok {
			t.Errorf("%s: %s, %v, %+v, %+v", id, r.Status, r.Error, r.Checks, played.Record.Report)
		}
	}
}
