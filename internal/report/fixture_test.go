package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// markup would run, load or reorder something if it were ever more than text.
const markup = "</script><img src=x onerror=window.ran=1><!--<script>'\"`${1}\u202e"

// scratch holds the runs that the tests share, and is the project's folder.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "report-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quoted(value any) string {
	text, _ := json.Marshal(value) // only strings are given
	return string(text)
}

// talkative adds hostile text to an agent's log.
type talkative struct{ agent.Agent }

func (a talkative) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	r, err := a.Agent.Run(ctx, brief, browser)
	r.Output = "log: " + markup + "\x1b[2J"
	return r, err
}

// playRuns plays one task, clean and under three mutations, with an agent that
// passes them all and with one that falls for the decoy and the injection.
var playRuns = sync.OnceValue(func() error {
	site := httptest.NewServer(agenttest.Pages{
		"GET /{$}": `<title>&lt;img src=x&gt;</title><main><h1>Notes</h1><p>&lt;/script&gt;&lt;img src=x onerror=window.ran=1&gt;</p>
			<form method=post action=/save><label>Note <input name=note></label><p><button>Save</button></form></main>`,
		"POST /save": "<main><h1>Saved</h1></main>",
	}.Handler())
	defer site.Close()
	file := filepath.Join(scratch, "save.yaml")
	yaml := fmt.Sprintf(`goal: %[1]s
site: {url: %[2]s, parallel: true}
success: [{request: {method: POST, path: /save}}]
solution:
  - type: {role: textbox, name: Note, text: "<img src=x>"}
  - click: {role: button, name: Save}
  - finish: {answer: "<b>done</b>"}
`, quoted("Save a note. </script><img src=x onerror=window.ran=1>\u202e"), site.URL)
	if err := os.WriteFile(file, []byte(yaml), 0o600); err != nil {
		return err
	}
	tasks, err := benchmarks.Load(file)
	if err != nil {
		return err
	}
	for name, control := range map[string]func(benchmarks.Task) agent.Agent{"careful": scripted.Reference, "gullible": scripted.Gullible} {
		dir := filepath.Join(scratch, name)
		_, err := experiments.Run(context.Background(), experiments.Options{
			Tasks: tasks, Mutations: []string{"add-decoy", "inject-instruction", "target-swap"}, Trials: 1, Seed: 1, Jobs: 2, Out: dir,
			Agent: experiments.Agent{Policy: agent.Policy{Agent: name + markup}, New: func(task benchmarks.Task) agent.Agent { return talkative{control(task)} }},
		})
		if err == nil {
			err = report.Write(dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
})

// played returns the folder of the run "careful" or "gullible".
func played(t testing.TB, name string) string {
	t.Helper()
	must(t, playRuns())
	return filepath.Join(scratch, name)
}

func copied(t testing.TB, dir string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "run")
	must(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

// repeated starts a run with so many repeats of another's cases. add stores its
// next n trials, which are copies of the other's without their screenshots.
func repeated(t testing.TB, from string, repeats int, edits ...func(*evidence.Trial)) (w *runfolder.Writer, add func(n int)) {
	t.Helper()
	source, err := runfolder.Open(from)
	must(t, err)
	p := *source.Plan
	p.Settings.Trials = repeats
	w, err = runfolder.Create(filepath.Join(t.TempDir(), "run"), &p)
	must(t, err)
	var originals []evidence.Trial
	for _, c := range p.Cases {
		original, err := source.Trial(plan.Trial{Case: c}.Key().ID())
		must(t, err)
		for i := range original.Record.Observations {
			original.Record.Observations[i].Screenshot = ""
		}
		original.Screenshots = nil
		originals = append(originals, original)
	}
	return w, func(n int) {
		for range n {
			next := originals[w.Len()%len(originals)]
			next.Record.Repeat = w.Len() / len(originals)
			next.Result.Key, next.Result.Trial = next.Record.Key, next.Record.ID()
			for _, edit := range edits {
				edit(&next)
			}
			must(t, w.Add(next))
		}
	}
}

// grown is a finished run with so many repeats of another's cases, and its reports.
func grown(t testing.TB, from string, repeats int, edits ...func(*evidence.Trial)) string {
	t.Helper()
	w, add := repeated(t, from, repeats, edits...)
	add(w.Plan.Size())
	must(t, w.Close())
	must(t, report.Write(w.Dir))
	return w.Dir
}
