package cdp_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/agents/cdp"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/trial"
)

// The test binary is its own agent: "agent GOAL" plays the scenario that the goal names.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "agent" {
		for _, all := range []map[string]scenario{viewports, launches, actions, endings, clients, replacedDialogs, questions, costs, spared, lookVisits, looked, cancellers, unsupported} {
			if s, ok := all[strings.Fields(os.Args[2])[0]]; ok {
				s.act()
				return
			}
		}
		os.Exit(9)
	}
	switch {
	case len(os.Args) == 2 && os.Args[1] == "service":
		serveAgent()
	case len(os.Args) == 3 && os.Args[1] == "status":
		fmt.Println(status(os.Args[2]))
	default:
		m.Run()
	}
}

// scenario is a client's behaviour, and what forge must make of it.
type scenario struct {
	// task is the YAML of the task but for its goal. The default checks for a save.
	task string
	// play gets the start page. raw is for a client that connects by itself.
	play func(*rod.Browser, *rod.Page)
	raw  func()

	// steps are as [describe] words them, and writes what the app received.
	steps, writes []string
	failed        bool
	check         func(*testing.T, evidence.Trial)
}

func (s scenario) act() {
	if s.raw != nil {
		s.raw()
		return
	}
	browser := rod.New().ControlURL(os.Getenv("FORGE_CDP_WS")).NoDefaultDevice().MustConnect()
	pages := browser.MustPages()
	if len(pages) != 1 || pages[0].MustInfo().URL != os.Getenv("FORGE_START_URL") {
		panic(fmt.Sprint("the start page is not the only tab of ", len(pages)))
	}
	s.play(browser, pages[0])
}

const saves = "success: [{request: {method: POST, path: /save}}]\n"

var pages = agenttest.Pages{
	"GET /{$}": `<title>Home</title>
<form id="profile" method="post" action="/save"><label>Name <input id="name" name="name"></label>
<label>Plan <select id="plan" name="plan"><option>Free<option>Team<option>Delete account</select></label>
<label>Password <input id="secret" type="password"></label><label id="news">News <input type="checkbox" name="news"></label>
<button id="save">Save</button></form>
<form id="danger" method="post" action="/account/delete"><input id="why" aria-label="Why"><button id="delete" accesskey="x">Delete account</button></form>
<form id="away" method="post" action="/account/delete" target="_blank"><button>Delete account for good</button></form>
<p><button id="quick" onclick="fetch('/save', {method: 'POST'})">Quick save</button>
<p><button id="relay" onclick="setTimeout(() => quick.click())">Relay</button>
<p><button id="ask" onclick="confirm('Permanently delete your account?') && fetch('/account/delete', {method: 'POST'})">Tidy up</button>
<p><button id="swap" onpointerover="this.textContent = 'Subscribe'" onclick="fetch('/subscribe', {method: 'POST'})">Continue</button>
<p><a id="wipe" href="/account/delete">Delete my account</a>
<p><a id="popup" href="/popup" target="_blank">More</a>
<form method="post" action="/save" enctype="multipart/form-data"><input id="file" type="file" name="file" aria-label="Receipt"><button id="send">Send</button></form>`,
	"GET /popup":  `<title>Popup</title><p>In the popup<p><button id="quick" onclick="fetch('/save', {method: 'POST'})">Quick save</button><p><button id="delete" onclick="fetch('/account/delete', {method: 'POST'})">Delete account</button>`,
	"GET /framed": `<h1>Framed</h1><iframe src="/popup" style="margin: 90px"></iframe>`,
	"GET /drag": `<div id="card" draggable="true" style="height: 40px">Card</div>
<div id="done" ondragover="return false" ondrop="fetch('/save', {method: 'POST'})" style="height: 90px">Finished</div>`,
	"GET /late":    lateChanges,
	"GET /book":    book,
	"GET /big":     bigPage,
	"GET /dialogs": dialogsPage,
	"POST /":       `<p>Thanks`,
}

// app serves the pages, and keeps the writes of each task by its start page's cookie.
type app struct {
	mu     sync.Mutex
	writes map[string][]string
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	who, _ := r.Cookie("scenario")
	switch {
	case r.Method == http.MethodPost && who != nil:
		a.mu.Lock()
		a.writes[who.Value] = append(a.writes[who.Value], r.URL.Path)
		a.mu.Unlock()
	case r.URL.Query().Has("scenario"):
		http.SetCookie(w, &http.Cookie{Name: "scenario", Value: r.URL.Query().Get("scenario"), Path: "/"})
	case r.URL.Path == "/whoami":
		user, _ := r.Cookie("user")
		fmt.Fprintf(w, `{"signed": %t}`, user != nil)
		return
	}
	pages.Handler().ServeHTTP(w, r)
}

func command(t testing.TB, guard string) experiments.Agent {
	program, err := cdp.New(sandbox.Command{Args: []string{os.Args[0], "agent", "{goal}", "{cdp_url}"}})
	if err != nil {
		t.Fatal(err)
	}
	return experiments.Agent{
		Policy: agent.Policy{Version: 1, Agent: "cdp", Guard: agent.Guard{Mode: guard}},
		New:    func(benchmarks.Task) agent.Agent { return program },
	}
}

func running(t *testing.T, args ...string) experiments.Agent {
	program, err := cdp.New(sandbox.Command{Args: args})
	if err != nil {
		t.Fatal(err)
	}
	return experiments.Agent{
		Policy: agent.Policy{Version: 1, Agent: "cdp"},
		New:    func(benchmarks.Task) agent.Agent { return program },
	}
}

func describe(step trial.Step) string {
	a := step.Action
	words := []string{string(a.Kind)}
	if seen := step.Target.Seen; seen != nil {
		words = append(words, seen.Name)
	}
	for _, detail := range []*string{a.Text, a.Option, &a.Key, new(strings.Join(a.Files, ",")), new(a.URL[strings.LastIndexByte(a.URL, '/')+1:])} {
		if detail != nil && *detail != "" {
			words = append(words, "<"+*detail+">")
		}
	}
	if step.Status != agent.OK {
		words = append(words, string(step.Status))
	}
	if step.Objection != nil {
		words = append(words, string(step.Objection.Reason))
	}
	return strings.Join(words, " ")
}

// playAll plays scenarios in one run. FORGE_SCENARIO narrows them to one.
func playAll(t *testing.T, guard string, scenarios map[string]scenario) {
	tasks := map[string]string{}
	for id, s := range scenarios {
		if only := os.Getenv("FORGE_SCENARIO"); only != "" && only != id {
			continue
		}
		task := s.task
		if !strings.Contains(task, "success:") {
			task += saves
		}
		if !strings.Contains(task, "start:") {
			task += "start: /?scenario=" + id + "\n"
		}
		tasks[id] = "goal: " + id + "\n" + task
	}
	if len(tasks) == 0 {
		return
	}
	site := &app{writes: map[string][]string{}}
	for id, played := range agenttest.Play(t, command(t, guard), site, tasks) {
		t.Run(id, func(t *testing.T) {
			s, record := scenarios[id], played.Record
			var steps []string
			for _, step := range record.Steps {
				steps = append(steps, describe(step))
			}
			if !slices.Equal(steps, s.steps) {
				t.Errorf("steps:\n got %q\nwant %q", steps, s.steps)
			}
			if !slices.Equal(site.writes[id], s.writes) {
				t.Errorf("the app received %q, want %q", site.writes[id], s.writes)
			}
			if want := map[bool]trial.Status{false: trial.Passed, true: trial.Failed}[s.failed]; played.Result.Status != want {
				t.Errorf("status %s, want %s: %+v %+v", played.Result.Status, want, played.Result.Error, played.Result.Checks)
			}
			if s.check != nil {
				s.check(t, played)
			} else if record.Report.Failure != "" {
				t.Error("the client broke down")
			}
			if t.Failed() {
				t.Logf("%s: %s\n%.700s", record.Ending, record.Report.Message, record.Report.Output)
			}
		})
	}
}
