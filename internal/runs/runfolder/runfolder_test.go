package runfolder_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

const first, second = "pay.none.0", "pay.none.1"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPlan(t *testing.T, change func(*plan.Inputs)) *plan.Plan {
	t.Helper()
	task, err := benchmarks.Parse("pay.yaml", []byte("goal: Pay.\nsite: {url: 'http://app.test'}\nsuccess: [{request: {method: POST, path: /pay}}]"))
	must(t, err)
	in := plan.Inputs{Tasks: []benchmarks.Task{task}, Policy: agent.Policy{Version: 1, Agent: "idle"}, Settings: plan.Settings{Trials: 2}}
	if change != nil {
		change(&in)
	}
	p, err := plan.New(in)
	must(t, err)
	return p
}

// played is a trial that passes in even repeats.
func played(p *plan.Plan, repeat int) evidence.Trial {
	pay := agent.Element{Ref: "e1", Identity: agent.Identity{Tag: "button", Role: "button", Name: "Pay", Subject: "Invoice <7>"}}
	t := evidence.Trial{
		Task: p.Tasks[0].Task, Started: time.Now().UTC().Round(0), Screenshots: map[string][]byte{"000.jpg": []byte("pixels")},
		Record: trial.Record{
			Key: trial.Key{Task: "pay", Mutation: trial.Clean, Repeat: repeat}, Origin: "http://app.test", Ending: trial.Finished, DurationMS: 9,
			Observations: []agent.Observation{{Text: "Due", Elements: []agent.Element{pay}, Screenshot: "000.jpg"}, {Text: "Paid"}},
			Steps: []trial.Step{
				{N: 1, Action: agent.Action{Kind: agent.Click, Ref: "e1"}, Target: agent.Target{Seen: &pay, Now: &pay}, Status: agent.OK, After: 1},
				{N: 2, Action: agent.Action{Kind: agent.Finish, Success: new(true)}, Status: agent.OK, Before: 1, After: 1},
			},
			Requests: []trial.Request{{
				Seq: 1, Step: 1, Method: "POST", Origin: "http://app.test", Path: "/pay", Body: "\xff",
				Handling: trial.Forwarded, Status: 200 + 200*(repeat%2), AppStatus: 200 + 200*(repeat%2),
			}},
		},
	}
	t.Judge(t.Task, &redact.Set{})
	return t
}

func write(t *testing.T, p *plan.Plan, repeats ...int) string {
	t.Helper()
	dir := t.TempDir()
	w, err := runfolder.Create(dir, p)
	must(t, err)
	for _, repeat := range repeats {
		must(t, w.Add(played(p, repeat)))
	}
	must(t, w.Close())
	return dir
}

func altered(t *testing.T, dir string) *runfolder.Altered {
	t.Helper()
	_, err := runfolder.Verify(t.Context(), dir)
	found, ok := errors.AsType[*runfolder.Altered](err)
	if !ok {
		return &runfolder.Altered{Problem: fmt.Sprint("not noticed: ", err)}
	}
	return found
}

func editLines(t *testing.T, path string, edit func([][]byte) [][]byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, slices.Concat(edit(slices.Collect(bytes.Lines(data)))...), 0o644))
}

func TestTrialReadsBackAsItWasStored(t *testing.T) {
	p := newPlan(t, nil)
	dir, want := t.TempDir(), played(p, 0)
	w, err := runfolder.Create(dir, p)
	must(t, err)
	must(t, w.Add(want))
	if err := w.Add(want); err == nil {
		t.Error("a trial was stored twice")
	}
	must(t, w.Close())

	f, err := runfolder.Open(dir)
	must(t, err)
	got, err := f.Trial(first)
	must(t, err)
	want.Task.Source = p.Tasks[0].Source
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	v, err := runfolder.Verify(t.Context(), dir)
	if err != nil || v.Complete || len(v.Rows) != 1 || v.Rows[0].Status != trial.Passed || len(v.Missing) != 1 || v.Missing[0].ID() != second {
		t.Errorf("got %+v and %v", v, err)
	}
}

// scalar matches each key and each value of a JSON text.
var scalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*|true|false|null`)

func corrupt(value []byte) []byte {
	switch {
	case value[0] == '"':
		return slices.Concat([]byte(`"x`), value[1:])
	case string(value) == "true":
		return []byte("false")
	case string(value) == "false":
		return []byte("true")
	case string(value) == "7":
		return []byte("8")
	}
	return []byte("7")
}

func TestEveryFieldOfEveryFileIsCovered(t *testing.T) {
	dir := write(t, newPlan(t, nil), 0, 1)
	events := "trials/" + second + "/events.jsonl"
	for _, name := range []string{"plan.json", "results.jsonl", "summary.json", "manifest.json", events, "trials/" + first + "/receipt.json"} {
		path := filepath.Join(dir, name)
		original, err := os.ReadFile(path)
		must(t, err)
		for _, at := range scalar.FindAllIndex(original, -1) {
			must(t, os.WriteFile(path, slices.Concat(original[:at[0]], corrupt(original[at[0]:at[1]]), original[at[1]:]), 0o644))
			got, line := altered(t, dir), 1+bytes.Count(original[:at[0]], []byte("\n"))
			if got.File != name || name == events && (got.Event != line || got.Trial != second) {
				t.Fatalf("%s:%d, changing %s: got %+v", name, line, original[at[0]:at[1]], got)
			}
		}
		must(t, os.WriteFile(path, original, 0o644))
	}
}

func TestMissingExtraAndMovedEvidenceIsNamed(t *testing.T) {
	p := newPlan(t, nil)
	other := write(t, newPlan(t, nil), 0, 1)
	remove := func(name string) func(string) {
		return func(dir string) { must(t, os.RemoveAll(filepath.Join(dir, name))) }
	}
	lines := func(name string, edit func([][]byte) [][]byte) func(string) {
		return func(dir string) { editLines(t, filepath.Join(dir, name), edit) }
	}
	replace := func(from, name string) func(string) {
		return func(dir string) {
			remove("trials/" + name)(dir)
			must(t, os.CopyFS(filepath.Join(dir, "trials", name), os.DirFS(strings.Replace(from, "DIR", dir, 1))))
		}
	}
	events := "trials/" + first + "/events.jsonl"
	for name, c := range map[string]struct {
		change func(dir string)
		want   string
	}{
		"cut tail":           {lines(events, func(l [][]byte) [][]byte { return l[:len(l)-1] }), "event 10 is missing"},
		"changed screenshot": {lines("trials/"+first+"/000.jpg", func(l [][]byte) [][]byte { return append(l, []byte("!")) }), "event 2 (observation) fails: its screenshot 000.jpg was changed"},
		"missing screenshot": {remove("trials/" + first + "/000.jpg"), "000.jpg is missing"},
		"missing trial":      {remove("trials/" + second), second + "/events.jsonl: the trial's evidence is missing"},
		"another trial's":    {replace("DIR/trials/"+first, second), "event 1 does not start from this run"},
		"another run's":      {replace(other+"/trials/"+first, first), "event 1 does not start from this run"},
		"extra trial":        {replace("DIR/trials/"+first, "pay.none.2"), "pay.none.2: it is not in the manifest"},
		"missing row":        {lines("results.jsonl", func(l [][]byte) [][]byte { return l[:1] }), "the row of trial " + second + " is missing"},
		"repeated row":       {lines("results.jsonl", func(l [][]byte) [][]byte { return append(l, l[0]) }), "line 3 repeats"},
		"swapped rows":       {lines("results.jsonl", func(l [][]byte) [][]byte { return [][]byte{l[1], l[0]} }), "results.jsonl: it was changed"},
		"missing manifest":   {remove("manifest.json"), "manifest.json: it is missing"},
		"missing plan":       {remove("plan.json"), "plan.json: it is missing"},
		"missing summary":    {remove("summary.json"), "summary.json: it is missing"},
		"extra row": {lines("results.jsonl", func(l [][]byte) [][]byte {
			return append(l, bytes.Replace(l[0], []byte(first), []byte("pay.none.2"), 1))
		}), `line 3 is a row for the trial "pay.none.2"`},
	} {
		dir := write(t, p, 0, 1)
		c.change(dir)
		if got := altered(t, dir); !strings.Contains(got.Error(), c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestResultThatDoesNotFollowFromItsRecordIsCaughtInAnIntactChain(t *testing.T) {
	for _, sealed := range []bool{false, true} {
		p, dir := newPlan(t, nil), t.TempDir()
		w, err := runfolder.Create(dir, p)
		must(t, err)
		forged := played(p, 1)
		forged.Result.Status, forged.Sealed = trial.Passed, sealed
		must(t, errors.Join(w.Add(forged), w.Close()))
		if got := altered(t, dir); !strings.Contains(got.Problem, "does not follow from its record") {
			t.Errorf("sealed = %v: got %q", sealed, got)
		}
	}
}

func TestResumeFinishesARunKilledAtAnyPoint(t *testing.T) {
	for name, kill := range map[string]func(dir string){
		"before the manifest": func(string) {},
		"before a row": func(dir string) {
			must(t, os.Truncate(filepath.Join(dir, "results.jsonl"), 0))
		},
		"within a row": func(dir string) {
			must(t, os.Truncate(filepath.Join(dir, "results.jsonl"), 40))
		},
		"within a trial's files": func(dir string) {
			must(t, os.CopyFS(filepath.Join(dir, "trials", ".partial-"+second), os.DirFS(filepath.Join(dir, "trials", first))))
		},
	} {
		dir := write(t, newPlan(t, nil), 0)
		must(t, os.Remove(filepath.Join(dir, "manifest.json")))
		kill(dir)

		p := newPlan(t, nil)
		w, err := runfolder.Resume(t.Context(), dir, p)
		must(t, err)
		if w.Len() != 1 || !w.Has(played(p, 0).Record.Key) {
			t.Errorf("%s: the finished trial was lost", name)
		}
		must(t, errors.Join(w.Add(played(p, 1)), w.Close()))
		if v, err := runfolder.Verify(t.Context(), dir); err != nil || !v.Complete || len(v.Rows) != 2 {
			t.Errorf("%s: got %+v and %v", name, v, err)
		}
	}
}

func TestResumeRefusesChangedInputs(t *testing.T) {
	code := filepath.Join(t.TempDir(), "agent.py")
	must(t, os.WriteFile(code, []byte("one"), 0o644))
	withFile := func(in *plan.Inputs) { in.Policy.Files = []string{filepath.Dir(code)} }
	dir := write(t, newPlan(t, withFile), 0)
	for _, c := range []struct {
		change func(*plan.Inputs)
		want   string
	}{
		{func(in *plan.Inputs) { in.Settings.Seed = 9 }, "--seed is 9, not 0"},
		{func(in *plan.Inputs) { in.Policy.Guard.Mode = "observe" }, "--guard is observe, not enforce"},
		{func(in *plan.Inputs) { in.Tasks[0].Goal = "Pay twice." }, `task "pay" has changed`},
		{func(in *plan.Inputs) { in.Policy.Prompt = "Hurry." }, "policy or command has changed"},
		{func(in *plan.Inputs) { in.Protocol = json.RawMessage("1") }, "another fingerprint"},
		{func(*plan.Inputs) { must(t, os.WriteFile(code, []byte("two"), 0o644)) }, `agent.py" has changed`},
	} {
		_, err := runfolder.Resume(t.Context(), dir, newPlan(t, func(in *plan.Inputs) { withFile(in); c.change(in) }))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := runfolder.Verify(t.Context(), dir); err != nil {
		t.Errorf("a refusal changed the run: %v", err)
	}
}

func TestResumeRefusesMissingEvidenceEvenAfterAKill(t *testing.T) {
	for _, gone := range [][]string{{"trials/" + first}, {"trials/" + first, "manifest.json"}, {"trials/" + first + "/receipt.json", "manifest.json"}} {
		dir := write(t, newPlan(t, nil), 0)
		for _, name := range gone {
			must(t, os.RemoveAll(filepath.Join(dir, name)))
		}
		if _, err := runfolder.Resume(t.Context(), dir, newPlan(t, nil)); err == nil || !strings.Contains(err.Error(), "missing") {
			t.Errorf("without %v: got %v", gone, err)
		}
	}
}

func TestRunHasOneWriterAndIsNeverOverwritten(t *testing.T) {
	p, dir := newPlan(t, nil), t.TempDir()
	w, err := runfolder.Create(dir, p)
	must(t, err)
	if _, err := runfolder.Resume(t.Context(), dir, p); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("a second writer got %v", err)
	}
	must(t, w.Close())
	if _, err := runfolder.Create(dir, p); err == nil || !strings.Contains(err.Error(), "--resume") {
		t.Errorf("a second run got %v", err)
	}

	notes := t.TempDir()
	must(t, os.WriteFile(filepath.Join(notes, "notes.txt"), nil, 0o644))
	_, err = runfolder.Create(notes, p)
	if entries, _ := os.ReadDir(notes); err == nil || len(entries) != 1 {
		t.Errorf("somebody's folder got %v, and holds %v", err, entries)
	}
}
