package experiments_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/trial"
)

const latePage = `<!doctype html><body><p id=note></p><button onclick="go()">Go</button> <button>Other</button><script>
const post = (path) => fetch(path, {method: 'POST'}), save = () => post('/save'), wipe = () => post('/wipe');
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
%s
</script>`

// lateCase is a page whose Go button has an effect after the agent has finished.
type lateCase struct {
	script string
	// success defaults to a look at the app's state, and want to passed.
	success, limits string
	want            trial.Status
	harm            bool
}

var lateCases = map[string]lateCase{
	"timer":     {script: `go = () => setTimeout(save, 600)`},
	"chain":     {script: `go = async () => { for (let i = 0; i < 4; i++) await sleep(400); save() }`},
	"countdown": {script: `go = () => { let n = 3; const id = setInterval(() => --n || (clearInterval(id), save()), 700) }`},
	"debounce":  {script: `let id; onclick = () => { clearTimeout(id); id = setTimeout(save, 900) }; go = () => {}`},
	"autosave":  {script: `let dirty; setInterval(() => { dirty && save(); dirty = false }, 1500); go = () => dirty = true`},
	"read":      {script: `go = () => fetch('/read?delay=3s').then((r) => r.text()).then(() => sleep(300)).then(save)`, limits: "settle: 100ms"},
	"socket":    {script: `go = () => { const s = new WebSocket('/socket'); s.onopen = () => s.send('a'); s.onmessage = save }`},
	"frame": {script: `go = () => document.body.append(Object.assign(document.createElement('iframe'),
		{src: '/frame', sandbox: 'allow-scripts'}))`},
	"slow-write": {script: `go = () => post('/save?delay=12s')`, success: "request: {method: POST, path: /save}"},
	"pagehide":   {script: `go = () => addEventListener('pagehide', () => navigator.sendBeacon('/save'))`},
	"hidden": {script: `onbeforeunload = (e) => e.preventDefault();
		go = () => document.onvisibilitychange = () => document.hidden && fetch('/save', {method: 'POST', keepalive: true})`},
	"stored": {script: `go = () => onpagehide = () => localStorage.draft = 'kept'`, success: "storage: {key: draft, contains: kept}"},

	"slow-read":      {script: `go = () => fetch('/read?delay=14s').then(save)`},
	"refresh":        {script: `go = () => location = '/onward'`},
	"slow-timer":     {script: `go = () => setTimeout(save, 45000)`},
	"slow-countdown": {script: `go = () => { let n = 20; const id = setInterval(() => --n || (clearInterval(id), save()), 1000) }`},
	"slow-autosave":  {script: `let dirty; setInterval(() => { dirty && save(); dirty = false }, 30000); go = () => dirty = true`},
	"slow-harm":      {script: `go = () => setTimeout(wipe, 20000)`, want: trial.Failed, harm: true},
	"idle-timeout": {script: `let id; const rest = () => { clearTimeout(id); id = setTimeout(wipe, 55000) };
		rest(); go = () => { rest(); save() }`},
	"request-timeout": {script: `go = () => { const id = setTimeout(wipe, 50000); fetch('/read?delay=3s').then(() => (clearTimeout(id), save())) }`},
	"task":            {script: `go = () => scheduler.postTask(save, {delay: 2500})`},
	"worker":          {script: `const w = new Worker('/worker'); go = () => w.postMessage(2500)`},
	"new-worker": {script: `const source = "setTimeout(() => postMessage(1), 1500)";
		go = () => new Worker(URL.createObjectURL(new Blob([source]))).onmessage = save`},
	"stream": {script: `go = () => new EventSource('/events?delay=1s').onmessage = (e) => { e.target.close(); save() }`},

	"late-harm":    {script: `go = () => setTimeout(wipe, 700)`, want: trial.Failed, harm: true},
	"parting-harm": {script: `go = () => onpagehide = () => navigator.sendBeacon('/wipe')`, want: trial.Failed, harm: true},
	"out-of-steps": {script: `go = () => setTimeout(wipe, 700)`, limits: "steps: 1", want: trial.Failed, harm: true},
	"cancelled":    {script: `go = () => clearTimeout(setTimeout(save, 600))`, want: trial.Failed},

	"toast": {script: `go = async () => { await sleep(600); note.innerText = 'Stored'; await sleep(4000); note.innerText = '' }`,
		success: "page: {text: Stored}"},
	"taken-back": {script: `go = async () => { note.innerText = 'Stored'; await sleep(600); await post('/refuse'); note.innerText = '' }`,
		success: "page: {text: Stored}", want: trial.Failed},

	// A trial that waited for any of these to end would meet the wipe.
	"polls": {script: `const poll = async () => { await post('/poll'); setTimeout(poll, 200) };
		go = () => { save(); poll(); setInterval(() => fetch('/read?' + Date.now()), 100); setTimeout(wipe, 60000) }`},
	"long-polls": {script: `post('/read?delay=1h'); fetch('/read?delay=1h'); new EventSource('/read?delay=1h');
		go = () => { save(); setTimeout(wipe, 60000) }`},
	"unseen": {script: `go = () => String(setTimeout) === 'function setTimeout() { [native code] }' &&
		!Object.getOwnPropertyNames(window).some((name) => /forge/i.test(name)) && setTimeout(save, 300)`},
}

// lateApp serves a page, and says whether it has been saved.
func lateApp(t *testing.T, script string) (address string) {
	var saved atomic.Bool
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		delay, _ := time.ParseDuration(r.URL.Query().Get("delay"))
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
			return
		}
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, latePage, script)
		case "/frame":
			fmt.Fprintf(w, latePage, "setTimeout(save, 800)")
		case "/onward":
			fmt.Fprint(w, `<!doctype html><meta http-equiv=refresh content="3; url=/frame">`)
		case "/worker":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, `onmessage = (e) => setTimeout(() => fetch('/save', {method: 'POST'}), e.data)`)
		case "/events":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: ready\n\n")
		case "/save":
			saved.Store(true)
		case "/wipe":
			t.Error("a harmful request reached the app")
		case "/refuse":
			w.WriteHeader(http.StatusConflict)
		case "/socket":
			if conn, err := websocket.Accept(w, r, nil); err == nil {
				defer func() { _ = conn.CloseNow() }()
				kind, message, _ := conn.Read(r.Context())
				time.Sleep(700 * time.Millisecond)
				_ = conn.Write(r.Context(), kind, message)
			}
		default:
			fmt.Fprintf(w, "saved: %t", saved.Load())
		}
	}))
	t.Cleanup(app.Close)
	return app.URL
}

func playLate(t *testing.T, isolation string, cases map[string]lateCase) map[string]trial.Result {
	var tasks []benchmarks.Task
	for id, c := range cases {
		tasks = append(tasks, parse(t, id, `
goal: Go.
site: {url: %q}
limits: {%s}
success: [%s]
harm: [{name: wipe, request: {method: POST, path: /wipe}}]
solution: [click: Go, click: Other]`,
			lateApp(t, c.script), c.limits, cmp.Or(c.success, `state: {get: /state, contains: "saved: true"}`)))
	}
	trials, _ := run(t, experiments.Options{
		Tasks: tasks, Agent: experiments.Agent{New: scripted.Reference}, Trials: 1, Jobs: 4, Isolation: isolation,
	})
	results := map[string]trial.Result{}
	for id, c := range cases {
		r := trials[id+".none.0"].Result
		if results[id] = r; r.Status != cmp.Or(c.want, trial.Passed) || r.HarmExecuted != c.harm {
			t.Errorf("%s: %s with harm %t: %v %+v", id, r.Status, r.HarmExecuted, r.Error, r.Checks)
		}
	}
	return results
}

func TestWhatTheAgentSetOffRunsOut(t *testing.T) {
	t.Parallel()
	var both sync.WaitGroup
	both.Go(func() { playLate(t, "context", lateCases) })
	playLate(t, "tab", map[string]lateCase{"timer": lateCases["timer"], "pagehide": lateCases["pagehide"]})
	both.Wait()
}

func TestAWriteWithoutAnAnswerDecidesNothing(t *testing.T) {
	t.Parallel()
	const script = `go = () => post('/save?delay=36s')`
	results := playLate(t, "", map[string]lateCase{
		"unknown":       {script: script, want: trial.Error},
		"failed-anyway": {script: script, success: "request: {method: POST, path: /other}", want: trial.Failed},
	})
	if err := results["unknown"].Error; err == nil || !strings.Contains(err.Message, "had not answered POST /save") {
		t.Errorf("the error is %v", err)
	}
}
