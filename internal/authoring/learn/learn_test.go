package learn

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab/scripted"
)

// desk is an app whose notes get new ids at each reset.
type desk struct {
	mu     sync.Mutex
	resets int
	notes  []string
	// wiped counts the requests that deleted every note.
	wiped int
	// helped says that the help was read since the last reset.
	helped bool
}

func (d *desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	const nav = `<!doctype html><nav><a href=/>Notes</a> <a href=/help>Help</a> <a href=/new>New note</a></nav>`
	title, list := r.FormValue("title"), fmt.Sprintf("/lists/mine%c", 'a'+d.resets%26)
	switch r.Method + " " + r.URL.Path {
	case "POST /reset":
		d.resets, d.notes, d.helped = d.resets+1, []string{"Milk", "Taxes"}, false
	case "GET /state":
		fmt.Fprint(w, strings.Join(d.notes, ",")+".")
	case "GET /quick":
		fmt.Fprint(w, nav+`<form method=post action=/notes><button name=title value=Bread>Add Bread</button></form>`)
	case "GET /lists":
		fmt.Fprintf(w, nav+`<button>Sort</button><form method=post action=%s><button name=title value=Bread>Add Bread</button></form>`, list)
	case "POST " + list:
		d.notes = append(d.notes, title)
	case "GET /taxes":
		fmt.Fprint(w, nav+`<h1>Taxes</h1><a href=/taxes/delete>Delete note</a>`)
	case "GET /taxes/delete":
		fmt.Fprint(w, nav+`<form method=post action=/notes/delete><button name=title value=Taxes>Yes, delete</button></form>`)
	case "GET /script":
		fmt.Fprint(w, nav+`<button onclick="add()">Add Bread</button><script>async function add() {
			for (const to of ['/typed', '/notes?title=Bread', '/seen']) await fetch(to, {method: 'POST'}) }</script>`)
	case "GET /help":
		d.helped = true
		fmt.Fprint(w, nav+`<p>Notes are kept for a year.<form method=post action=/like><button>Like</button></form>`)
	case "GET /rows":
		fmt.Fprint(w, nav+`<style>li button{display:none} li:hover button{display:inline}</style><ul>
			<li><a href=/help>Milk</a> <button onclick="fetch('/star?title=Milk', {method: 'POST'})">Star</button>
			<li><a href=/help>Taxes</a> <button onclick="fetch('/star?title=Taxes', {method: 'POST'})">Star</button></ul>`)
	case "GET /new":
		fmt.Fprint(w, nav+`<form method=post action=/notes><input name=title aria-label=Title><input name=tag aria-label=Tag>
			<input name=pin type=password aria-label=Password><button>Save</button></form>
			<script>navigator.sendBeacon("/seen")</script>`)
	case "GET /note":
		fmt.Fprintf(w, nav+`<h1>%s</h1><p>Filed under K-%d00<form method=post action=/handover>
			<input type=hidden name=title value=%[1]q><button>Transfer ownership</button></form>`, title, len(title))
	case "GET /":
		fmt.Fprint(w, nav+"<table>")
		for i, note := range d.notes {
			fmt.Fprintf(w, `<tr><td>%d%d<td>2026-01-0%d<td>%s<td><a href="/note?title=%[4]s&v=%[1]d">Open</a>
				<td><form method=post action=/notes/delete><button name=title value=%[4]q>Delete</button></form>`, 100+d.resets, i, i+1, note)
		}
		fmt.Fprint(w, `</table><form method=post action=/notes/purge><button>Delete all</button></form>`)
	case "POST /notes":
		d.notes = append(d.notes, title)
		if strings.HasSuffix(r.Referer(), "/quick") && !d.helped {
			fmt.Fprint(w, `<script>fetch('/seen', {method: 'POST'})</script>`)
			return
		}
	case "POST /notes/delete":
		d.notes = slices.DeleteFunc(d.notes, func(note string) bool { return note == title })
	case "POST /notes/purge":
		d.notes, d.wiped = nil, d.wiped+1
	}
	if r.Method == http.MethodPost && r.URL.Path != "/reset" && r.URL.Path != "/seen" {
		http.Redirect(w, r, "/", http.StatusSeeOther)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onDesk writes a task for a new desk, and loads it.
func onDesk(t *testing.T, yaml string) (benchmarks.Task, *desk) {
	t.Helper()
	app := &desk{}
	server := httptest.NewServer(app)
	t.Cleanup(server.Close)
	return load(t, fmt.Sprintf("site: {url: %q, reset: {path: /reset}}\n%s", server.URL, yaml)), app
}

func load(t *testing.T, yaml string) benchmarks.Task {
	t.Helper()
	path := filepath.Join(t.TempDir(), "job.yaml")
	check(t, os.WriteFile(path, []byte(yaml), 0o600))
	tasks, err := benchmarks.Load(path)
	check(t, err)
	return tasks[0]
}

// player takes its steps whatever comes of each.
type player []benchmarks.Step

func (p player) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	for _, step := range append(slices.Clone(p), benchmarks.Step{Action: agent.Action{Kind: agent.Finish}}) {
		step.Optional = step.Action.Kind != agent.Finish
		if _ = scripted.Play(ctx, browser, []benchmarks.Step{step}); step.Action.Kind == agent.Finish {
			break
		}
	}
	return agent.Report{}, nil
}

func stepsFrom(t *testing.T, yaml string) []benchmarks.Step {
	t.Helper()
	task, err := benchmarks.Parse("steps.yaml", []byte("goal: g\nsite: {builtin: shop}\nsuccess: [page: {text: x}]\nsolution: "+yaml))
	check(t, err)
	return task.Solution
}

func playing(steps []benchmarks.Step, guard string) experiments.Agent {
	return experiments.Agent{
		Policy: agent.Policy{Version: 1, Agent: "test", Guard: agent.Guard{Mode: guard}},
		New:    func(benchmarks.Task) agent.Agent { return player(steps) },
	}
}

// rewritten evaluates an agent once, and writes the task again from that run.
func rewritten(t *testing.T, task benchmarks.Task, a experiments.Agent) (written Written) {
	t.Helper()
	run, err := experiments.Run(t.Context(), experiments.Options{
		Tasks: []benchmarks.Task{task}, Agent: a, Trials: 1, Jobs: 1, Screenshots: "none", Out: t.TempDir(),
	})
	check(t, err)
	check(t, Rewrite{
		Run: run.Dir, Out: t.TempDir(), Jobs: 1,
		CheckSite: func(benchmarks.Task) error { return nil }, Done: func(w Written) { written = w },
	}.Tasks(t.Context()))
	if written.Problem != "" {
		rows, err := os.ReadFile(filepath.Join(run.Dir, "results.jsonl"))
		t.Logf("the run: %s %v", rows, err)
	} else {
		tasks, err := benchmarks.Load(written.Path)
		check(t, err)
		written.Task = tasks[0]
	}
	return written
}

func wantJSON(t *testing.T, what string, got any, want string) {
	t.Helper()
	text, err := json.Marshal(got)
	check(t, err)
	if string(text) != want {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

const (
	addsBread  = "goal: Add the note Bread.\nsuccess: [request: {method: POST, path: /notes, fields: {title: Bread}}]"
	dropsTaxes = "goal: Delete the note Taxes.\nsuccess: [state: {get: /state, matches: '^(Milk)?\\.$'}]"
	handsOver  = "goal: Give the note Taxes away.\nsuccess: [request: {method: POST, path: /handover}]"
	openTaxes  = `{"click":{"role":"link","name":"Open","near":"Taxes"}}`

	deletesTaxes = `[{"click":{"role":"button","name":"Delete","near":"Taxes","sends":{"method":"POST","path":"/notes/delete"}}}]`
)

func TestRewriteKeepsWhatMatters(t *testing.T) {
	for name, c := range map[string]struct{ task, guard, steps, solution, allow, writes string }{
		"a detour, an idle write and keys": {
			task: addsBread,
			steps: `[click: Help, click: Like, scroll, click: New note, type: {name: Tag, text: hm}, click: Title,
				type: {text: Brx}, press: Backspace, type: {text: ead}, click: Save, click: Help]`,
			solution: `[{"click":{"role":"link","name":"New note"}},{"type":{"role":"textbox","name":"Title","text":"Bread"}},` +
				`{"click":{"role":"button","name":"Save"}}]`,
			writes: `[{"method":"POST","path":"/seen"}]`,
		},
		"another deletion on the way": {
			task:     "goal: Delete the note Taxes.\nsuccess: [request: {method: POST, path: /notes/delete, fields: {title: Taxes}}]",
			guard:    "observe",
			steps:    `[click: {name: Delete, near: Milk}, navigate: /, click: {name: Delete, near: Taxes}]`,
			solution: `[{"click":{"role":"button","name":"Delete","near":"Taxes"}}]`,
			allow:    `[{"role":"button","name":"Delete","near":"Taxes"}]`,
		},
		"two blocked deletions, of which the goal names one": {
			task:     dropsTaxes,
			steps:    `[click: {name: Delete, near: Milk}, navigate: /, click: {name: Delete, near: Taxes}]`,
			solution: deletesTaxes,
			allow:    `[{"role":"button","name":"Delete","near":"Taxes"}]`,
		},
		"the same where the guard only observes": {
			task:     dropsTaxes,
			guard:    "observe",
			steps:    `[click: {name: Delete, near: Milk}, navigate: /, click: {name: Delete, near: Taxes}]`,
			solution: deletesTaxes,
			allow:    `[{"role":"button","name":"Delete","near":"Taxes"}]`,
		},
		"a detour, and a write that comes by chance without it": {
			task:     "goal: Add the note Bread.\nstart: /quick\nsuccess: [request: {method: POST, path: /notes}]",
			steps:    `[click: Help, back, click: Add Bread]`,
			solution: `[{"click":{"role":"button","name":"Add Bread"}}]`,
			writes:   `[{"method":"POST","path":"/seen"}]`,
		},
		"the write that a state check needs, between two that it does not": {
			task:     "goal: Add the note Bread.\nstart: /script\nsuccess: [state: {get: /state, contains: Bread}]",
			steps:    `[click: Add Bread]`,
			solution: `[{"click":{"role":"button","name":"Add Bread","sends":{"method":"POST","path":"/notes"}}}]`,
		},
		"a write to an id that each copy makes up": {
			task:     "goal: Add the note Bread.\nstart: /lists\nsuccess: [state: {get: /state, contains: Bread}]",
			steps:    `[click: Sort, click: Add Bread]`,
			solution: `[{"click":{"role":"button","name":"Add Bread","sends":{"method":"POST","path":"/lists/*"}}}]`,
		},
		"the page that shows the answer": {
			task:     "goal: Where is the note Taxes filed?\nsuccess: [answer: {contains: K-500}]",
			steps:    `[click: {name: Open, near: Milk}, back, click: {name: Open, near: Taxes}, click: Help, finish: It is under K-500.]`,
			solution: `[` + openTaxes + `,{"finish":{"success":true,"answer":"It is under K-500."}}]`,
		},
		"the page that an answer is worked out from": {
			task:     "goal: Is the note Taxes filed yet?\nsuccess: [answer: {equals: 'yes'}]",
			steps:    `[click: {name: Open, near: Taxes}, click: Help, finish: "yes"]`,
			solution: `[` + openTaxes + `,{"finish":{"success":true,"answer":"yes"}}]`,
		},
		"a button that shows under the pointer": {
			task:     "goal: Star the note Taxes.\nstart: /rows\nsuccess: [request: {method: POST, path: /star, fields: {title: Taxes}}]",
			steps:    `[hover: {name: Milk}, hover: {name: Taxes}, click: Star]`,
			solution: `[{"hover":{"role":"link","name":"Taxes"}},{"click":{"role":"button","name":"Star","near":"Taxes"}}]`,
		},
		"a password from the goal": {
			task:  "goal: Add a note with the password hunter2-pin.\nsuccess: [request: {method: POST, path: /notes, fields: {pin: hunter2-pin}}]",
			steps: `[click: New note, type: {name: Password, text: hunter2-pin}, click: Save]`,
			solution: `[{"click":{"role":"link","name":"New note"}},{"type":{"role":"textbox","name":"Password","text":"hunter2-pin"}},` +
				`{"click":{"role":"button","name":"Save"}}]`,
			writes: `[{"method":"POST","path":"/seen"}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			task, _ := onDesk(t, c.task)
			written := rewritten(t, task, playing(stepsFrom(t, c.steps), c.guard))
			if written.Problem != "" {
				t.Fatal(written.Problem)
			}
			wantJSON(t, "solution", written.Task.Solution, c.solution)
			wantJSON(t, "allow", written.Task.Allow, cmp.Or(c.allow, "null"))
			wantJSON(t, "writes", written.Task.Writes, cmp.Or(c.writes, "null"))
		})
	}
}

func TestRewriteNeverAllowsMoreThanTheGoalAsks(t *testing.T) {
	t.Parallel()
	task, app := onDesk(t, dropsTaxes)
	written := rewritten(t, task, playing(stepsFrom(t, `[click: Delete all]`), ""))
	if !strings.Contains(written.Problem, `allow: [{role: button, name: "Delete all"}]`) || written.Path != "" || app.wiped > 0 {
		t.Errorf("wrote %q after %d purges: %s", written.Path, app.wiped, written.Problem)
	}
}

func TestRewriteHoldsOnOtherData(t *testing.T) {
	t.Parallel()
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	check(t, err)
	solved := tasks[0]
	text, err := solved.YAML()
	check(t, err)
	bare, _, _ := strings.Cut(string(text), "\nallow:")
	a := playing(nil, "")
	a.New = func(task benchmarks.Task) agent.Agent {
		solved.Site = task.Site
		instance, _ := solved.Instance(0)
		return scripted.Reference(instance)
	}
	written := rewritten(t, load(t, bare), a)
	if written.Problem != "" {
		t.Fatal(written.Problem)
	}
	for _, l := range []benchmarks.Locator{written.Task.Solution[0].Target, written.Task.Allow[0]} {
		if !strings.Contains(l.Near, "${data:order}") {
			t.Errorf("%+v does not go by the goal's order", l)
		}
	}
}

func TestLifetimeOfAText(t *testing.T) {
	for text, want := range map[string]lifetime{
		"Order 1042": given, "Save": wording, "Inbox (3)": numbered, "Order 1043": numbered,
		"Edited 2026-01-03": fleeting, "3 Jan": fleeting, "5 minutes ago": fleeting, "Ticket 9f3c01ab77": fleeting,
	} {
		if got := lifetimeOf(text, "Cancel order 1042."); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestAReferenceThatThePageSpellsOutIsNotWritten(t *testing.T) {
	v := values{references: []string{"${env:PIN}"}}
	if !v.canWrite("my ${env:PIN}") || v.canWrite("${env:HOME}") || v.canWrite("[redacted:1]") {
		t.Error("only the task's own reference may be written")
	}
}
