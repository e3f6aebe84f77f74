package experiments_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/trial"
)

func contents(t *testing.T, dir string) []byte {
	t.Helper()
	var all []byte
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all = append(all, data...)
		return err
	}))
	return all
}

// talkative plays the solution and then prints its environment.
type talkative struct{ steps []benchmarks.Step }

func (a talkative) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	return agent.Report{Output: "my key is " + os.Getenv("AGENT_KEY")}, scripted.Play(ctx, browser, a.steps)
}

func TestNoSecretReachesTheRunFolder(t *testing.T) {
	t.Setenv("CODE", "zebra & crossing/9")
	t.Setenv("AGENT_KEY", "walrus-key")
	// The first page shows a password that is only typed later, and echoes the
	// request's credentials.
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "pelican0cookie"})
		fmt.Fprintf(w, `<!doctype html><p>Try otterly. You are pelican0cookie, %s, %s. You sent %s.</p>`,
			r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.FormValue("c"))
		// A write that is answered with the password form again was not accepted.
		if r.Method == http.MethodGet {
			fmt.Fprint(w, `<form method=post><label>Code <input name=c></label>
<label>Word <input name=w type=password></label><button>Go</button></form>`)
		}
	}))
	defer app.Close()
	task := parse(t, "a", `
goal: Enter ${env:CODE}.
site: {url: %q, login: {headers: {Authorization: Bearer narwhal-token}, cookies: {sid: gecko-cookie}}}
success:
  - request: {method: POST, fields: {c: "${env:CODE}"}}
  - page: {text: Try otter}`, app.URL)
	steps := parse(t, "steps", accountTask, app.URL, `solution:
  - type: {name: Code, text: zebra & crossing/9}
  - type: {name: Word, text: otterly}
  - click: {name: Go}
  - finish: {answer: Used otterly}`).Solution

	trials, dir := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Screenshots: "none", Agent: experiments.Agent{
		Policy: agent.Policy{Env: []string{"AGENT_KEY"}}, New: func(benchmarks.Task) agent.Agent { return talkative{steps} },
	}})
	all := contents(t, dir)
	for _, secret := range []string{"zebra", "crossing", "otterly", "walrus", "pelican", "narwhal", "gecko"} {
		if at := bytes.Index(all, []byte(secret)); at >= 0 {
			t.Errorf("%s is stored: %s", secret, all[max(0, at-80):at])
		}
	}
	// The page check holds only before redaction.
	got := trials["a.none.0"]
	if got.Result.Status != trial.Passed || !got.Sealed {
		t.Errorf("sealed = %v, with %+v", got.Sealed, got.Result)
	}
	if typed := *got.Record.Steps[0].Action.Text; typed != "${env:CODE}" {
		t.Errorf("the step holds %q, and not the reference that a replay needs", typed)
	}
}

func TestFiveStepsOnSixtyControlsStoreUnder50KB(t *testing.T) {
	var page strings.Builder
	for n := range 20 {
		fmt.Fprintf(&page, `<tr><td><input type=checkbox aria-label="Select order %d"><td>Customer %[1]d, 12 Harbour Street, two lanterns
<td><a href="/orders/%[1]d">View order %[1]d</a><td><button>Edit order %[1]d</button>`, n)
	}
	// Each step loads the page anew, which is the worst case: every ref changes.
	solution := "solution:\n" + strings.Repeat("  - click: {name: View order 3}\n  - click: {name: View order 19}\n", 2) + "  - click: {name: View order 7}"
	task := parse(t, "a", accountTask, serve(t, "<table>"+page.String()).URL, solution)
	trials, dir := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: reference, Screenshots: "none"})
	record := trials["a.none.0"].Record
	if size := len(contents(t, filepath.Join(dir, "trials"))); size > 50_000 || len(record.Observations) < 6 || len(record.Observations[5].Elements) != 60 {
		t.Errorf("%d observations take %d bytes", len(record.Observations), size)
	}
}

func TestScreenshotsAreKeptAsAskedAndShownToASightedAgent(t *testing.T) {
	app := serve(t, `<button onclick="this.textContent = 'Done'">Start</button>`)
	task := parse(t, "a", accountTask, app.URL, "solution: [{click: {name: Start}}]")
	for _, c := range []struct {
		keep          string
		sighted, sees bool
		want          int
	}{{"steps", false, true, 2}, {"final", false, false, 1}, {"final", true, true, 1}, {"none", true, true, 0}} {
		var saw bool
		a := plays(func(ctx context.Context, browser agent.Browser) error {
			page, err := browser.Observe(ctx)
			image, _ := os.ReadFile(page.Screenshot)
			if saw = bytes.HasPrefix(image, []byte("\xff\xd8")); err != nil {
				return err
			}
			return scripted.Play(ctx, browser, task.Solution)
		})
		a.Sighted = c.sighted
		trials, _ := run(t, experiments.Options{Tasks: []benchmarks.Task{task}, Agent: a, Screenshots: c.keep})
		got := trials["a.none.0"]
		last := got.Record.Observations[len(got.Record.Observations)-1]
		if saw != c.sees || len(got.Screenshots) != c.want || (last.Screenshot != "") != (c.want > 0) {
			t.Errorf("%+v: the agent saw one: %v; %d are kept, the last as %q", c, saw, len(got.Screenshots), last.Screenshot)
		}
	}
}
