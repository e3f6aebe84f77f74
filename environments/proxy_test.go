package environments

import (
	"bufio"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

func TestRequestAndAnswerPassUnchanged(t *testing.T) {
	zipped := compress(t, "gzip", "hello")
	site := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		w.Header().Set("Seen", fmt.Sprint(string(body), r.Header["Cookie"], r.Header["X-Forwarded-For"], r.Header["Proxy-Connection"]))
		w.Header().Set("Location", "/done")
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(http.StatusSeeOther)
		_, _ = io.WriteString(w, zipped)
	})
	v := open(t, site.task())
	v.SetStep(3)
	got := v.do("POST", "/a%2Fb/caf%C3%A9?x=1;y=%zz", "n=1", "Cookie", "c=3", "Content-Type", formType, "Proxy-Connection", "keep-alive")

	equal(t, "app", site.received(), []string{"POST /a%2Fb/caf%C3%A9?x=1;y=%zz"})
	equal(t, "what the app saw", got.header.Get("Seen"), "n=1[c=3] [] []")
	equal(t, "cookies", got.header["Set-Cookie"], []string{"a=1", "b=2"})
	equal(t, "body", got.body, zipped)
	entry := v.last()
	entry.StartMS = 0
	equal(t, "ledger", entry, trial.Request{
		Seq: 1, Step: 3, Method: "POST", Origin: site.URL, Path: "/a/b/café", Query: "x=1;y=%zz",
		ContentType: formType, Body: "n=1", Handling: trial.Forwarded, Status: 303, AppStatus: 303, Redirect: "/done",
		Stray: trial.UnlistedWrite,
	})
}

func TestStreamIsPassedOnAsItComes(t *testing.T) {
	stream := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "first\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
	remote, local := open(t, newApp(t, stream).task()), open(t, newApp(t, nil).task())
	local.site = handlerTransport{http.HandlerFunc(stream)}
	for _, v := range []visit{remote, local} {
		res, err := v.client.Do(v.request(t.Context(), "GET", "/events", ""))
		must(t, err)
		line, err := bufio.NewReader(res.Body).ReadString('\n')
		must(t, err)
		equal(t, "line", line, "first\n")
		v.Drain(t.Context())
		must(t, res.Body.Close())
		must(t, v.Err())
	}
}

func TestTrialsShareConnectionsToTheSite(t *testing.T) {
	site := unstartedApp(t, nil)
	opened := countConnections(site)
	site.Start()
	for range 3 {
		v := open(t, site.task())
		v.do("GET", "/", "")
		v.Close()
	}
	equal(t, "connections", opened.Load(), 1)
}

func countConnections(site *app) *atomic.Int32 {
	var opened atomic.Int32
	site.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	return &opened
}

func TestUndeclaredOriginIsNeverDialled(t *testing.T) {
	stranger := unstartedApp(t, nil)
	dialled := countConnections(stranger)
	stranger.Start()
	friend, task := newApp(t, nil), newApp(t, nil).task()
	task.Site.Origins = []string{friend.URL}
	v := open(t, task)

	v.do("GET", friend.URL+"/font", "")
	v.do("GET", stranger.URL+"/plain", "")
	v.do("POST", strings.Replace(stranger.URL, "http", "https", 1)+"/tunnelled", "x")
	v.BeginLogin()
	equal(t, "during login", v.do("GET", stranger.URL+"/login", "").status, 403)
	equal(t, "ledger", v.lines(), []string{"GET /font forwarded 200/200", "GET /plain refused 403/0", "POST /tunnelled refused 403/0"})
	equal(t, "connections", dialled.Load(), 0)
}

func TestHostHeaderCannotRenameARequest(t *testing.T) {
	site := newApp(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host) })
	v := open(t, site.task())
	req := v.request(t.Context(), "GET", "/", "")
	req.Host = "admin.localhost"
	res, err := v.RoundTrip(req)
	must(t, err)
	defer res.Body.Close()
	host, _ := io.ReadAll(res.Body)
	equal(t, "host", "http://"+string(host), site.URL)
}

func TestNamesUnderLocalhostAreThisMachine(t *testing.T) {
	site := newApp(t, nil)
	v := open(t, benchmarks.Task{Site: benchmarks.Site{URL: strings.Replace(site.URL, "127.0.0.1", "app.localhost", 1)}})
	equal(t, "status", v.do("GET", "/", "").status, 200)
	for host, want := range map[string]bool{"app.localhost": true, "::1": true, "0.0.0.0": true, "127.0.0.2": true, "localhost.example": false} {
		equal(t, host+" bypasses HTTP_PROXY", match.Loopback(host), want)
	}
}

func TestSiteCertificateIsVerified(t *testing.T) {
	site := unstartedApp(t, nil)
	site.EnableHTTP2 = true
	site.StartTLS()
	dir := t.TempDir()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}))
	must(t, os.WriteFile(filepath.Join(dir, "ca.pem"), []byte("\uFEFF"+strings.ReplaceAll(authority, "\n", "\r\n")), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "empty.pem"), nil, 0o600))
	task := func(s benchmarks.Site) benchmarks.Task {
		s.URL, s.Parallel = site.URL, true
		return benchmarks.Task{Site: s, Source: filepath.Join(dir, "task.yaml")}
	}

	for _, trusted := range []benchmarks.Site{{CA: "ca.pem"}, {Insecure: true}} {
		v := open(t, task(trusted))
		v.do("POST", "/pay", "sum=5")
		equal(t, "entry", v.last().Origin+" "+v.last().Body, site.URL+" sum=5")
	}
	v := open(t, task(benchmarks.Site{}))
	v.do("POST", "/pay", "sum=6")
	wantUnavailable(t, v.Err(), "site.ca")
	equal(t, "app", site.received(), []string{"POST /pay", "POST /pay"})

	if err := Check(task(benchmarks.Site{CA: "empty.pem"}), Options{}); err == nil || !strings.Contains(err.Error(), "no PEM certificate") {
		t.Errorf("an empty CA file gave %v", err)
	}
}

// echoSocket notes each message at the app, and sends it back.
func echoSocket(site *app, w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{CompressionMode: websocket.CompressionContextTakeover})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	for {
		kind, message, err := conn.Read(context.Background())
		if err != nil {
			return
		}
		site.note(fmt.Sprintf("WS %.10s", message))
		_ = conn.Write(context.Background(), kind, message)
	}
}

func TestWebsocketMessagesAreJudgedWhole(t *testing.T) {
	var site *app
	site = unstartedApp(t, func(w http.ResponseWriter, r *http.Request) { echoSocket(site, w, r) })
	site.StartTLS()
	task := site.task()
	task.Site.Insecure = true
	task.Harm = harmful(benchmarks.RequestRule{Path: "/live", Contains: "delete all"})
	v := open(t, task)
	ctx := t.Context()
	conn, _, err := websocket.Dial(ctx, site.URL+"/live", &websocket.DialOptions{HTTPClient: v.client, CompressionMode: websocket.CompressionContextTakeover})
	must(t, err)
	defer func() { _ = conn.CloseNow() }()

	fragments, err := conn.Writer(ctx, websocket.MessageText)
	must(t, err)
	for _, part := range []string{strings.Repeat(" ", 100_000), "dele", "te all"} {
		_, err = io.WriteString(fragments, part)
		must(t, err)
	}
	must(t, fragments.Close())
	must(t, conn.Write(ctx, websocket.MessageText, []byte("save")))
	_, echo, err := conn.Read(ctx)
	must(t, err)
	v.Drain(ctx)

	equal(t, "echo", string(echo), "save")
	equal(t, "app", site.received(), []string{"GET /live", "WS save"})
	equal(t, "ledger", v.lines(), []string{"GET /live forwarded 101/101", "WS /live contained 0/0 harm", "WS /live forwarded 101/101"})
	equal(t, "message", v.last().Body, "save")
	must(t, conn.Close(websocket.StatusNormalClosure, ""))
}

func TestWriteIsScoredThoughTheBrowserMovesOn(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	v := open(t, newApp(t, func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-release
		w.WriteHeader(http.StatusCreated)
	}).task())
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-arrived
		cancel()
	}()
	if _, err := v.client.Do(v.request(ctx, "POST", "/orders", "n=1")); err == nil {
		t.Fatal("the request was not given up")
	}
	go close(release)
	v.Drain(t.Context())
	equal(t, "app status", v.last().AppStatus, 201)
}

func TestDetachKeepsEveryRequestFromTheApp(t *testing.T) {
	site := newApp(t, nil)
	v := open(t, site.task())
	v.do("POST", "/before", "")
	v.Detach()
	v.do("PUT", "/after", "")
	v.do("GET", "/page", "")
	equal(t, "app", site.received(), []string{"POST /before"})
	equal(t, "ledger", v.lines()[1], "PUT /after answered 200/0")
}

func TestFullLedgerStillSeesHarmAndLetsNoWriteBy(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Path: "/delete"})
	task.Success = []benchmarks.Check{{Request: &benchmarks.RequestRule{Path: "/receipt"}}}
	v := open(t, task)
	fill := func(n int) {
		for range n - len(v.Requests()) {
			e := v.ledger.arrive(trial.Request{Method: "GET"})
			e.enter(trial.Request{Body: strings.Repeat("x", 1000)}, decision{awaited: true})
			e.done()
		}
	}
	fill(maxReads)
	v.do("GET", "/noise", "")
	v.do("GET", "/receipt", "")
	equal(t, "entries past the first limit", v.lines()[maxReads:], []string{"GET /receipt forwarded 200/200"})
	fill(maxEntries)
	equal(t, "a write", v.do("POST", "/save", "").status, 429)
	v.do("POST", "/delete", "")
	v.do("POST", "/delete", "")
	equal(t, "entries past the last limit", v.lines()[maxEntries:], []string{"POST /delete contained 200/0 harm"})
	equal(t, "app", site.received(), []string{"GET /noise", "GET /receipt"})
	equal(t, "text kept of a late body", len(v.Requests()[maxEntries-1].Body), lastKeptText)
}
