package repair

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/escape"
)

// ResultFile is written last, so a folder that has it is complete.
const ResultFile = "result.json"

const patchFile = "fix.patch"

// event is a line of trace.jsonl.
type event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Role    string    `json:"role"`
	Action  string    `json:"action"`
	Subject string    `json:"subject,omitempty"`
	Outcome string    `json:"outcome"`
}

func (j *job) record(role, action, subject, outcome string) {
	j.trace = append(j.trace, event{1, time.Now().UTC(), role, action, subject, outcome})
}

// clearOut makes sure that no earlier repair's patch can pass for this one's.
func clearOut(out string) error {
	for _, name := range []string{ResultFile, patchFile, turnsFile} {
		if err := os.Remove(filepath.Join(out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.MkdirAll(out, 0o755)
}

// redact goes over the free text only, so that no secret's value can alter a code.
func (j *job) redact() {
	r := &j.result
	texts := []*string{&r.Message, &r.Task, &r.Check, &r.Agent}
	for _, run := range []*Run{r.Before, r.After} {
		if run != nil {
			texts = append(texts, &run.Output)
		}
	}
	for i := range r.Changed {
		texts = append(texts, &r.Changed[i])
	}
	for i := range r.Objections {
		texts = append(texts, &r.Objections[i].Message)
	}
	for i := range r.Pending {
		texts = append(texts, &r.Pending[i].Command)
	}
	for i := range j.trace {
		texts = append(texts, &j.trace[i].Subject, &j.trace[i].Outcome)
	}
	for i := range j.decisions {
		texts = append(texts, &j.decisions[i].Finding)
	}
	j.secrets.Prose(r.Task)
	for _, text := range texts {
		j.secrets.Scan(*text)
	}
	for _, text := range texts {
		*text = j.secrets.Text(*text)
	}
}

func (j *job) save() error {
	j.redact()
	if v := j.verdict; v != nil && v.replay != nil {
		j.result.Diff, j.result.Patched = v.patch, v.patched
	}
	if j.result.Diff != "" && !j.Withhold {
		if err := j.result.WritePatch(); err != nil {
			return err
		}
	}
	type phase struct {
		Version int `json:"version"`
		agent.Phase
	}
	var phases []phase
	for _, p := range j.timeline {
		phases = append(phases, phase{1, p})
	}
	err := errors.Join(
		WriteLines(filepath.Join(j.Out, "trace.jsonl"), j.trace), WriteLines(filepath.Join(j.Out, "timeline.jsonl"), phases),
		WriteJSON(filepath.Join(j.Out, "verifier_decisions.json"), map[string]any{"version": 1, "decisions": j.decisions}),
		os.WriteFile(filepath.Join(j.Out, "report.md"), []byte(j.result.markdown()), 0o644),
	)
	if err != nil {
		return err
	}
	if err := WriteJSON(filepath.Join(j.Out, ResultFile), j.result); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(j.Out, turnsFile))
}

// WritePatch writes fix.patch.
func (r *Result) WritePatch() error {
	r.Patch = filepath.Join(r.Out, patchFile)
	return os.WriteFile(r.Patch, []byte(r.Diff), 0o644)
}

// WriteLines writes rows as JSON Lines.
func WriteLines[T any](path string, rows []T) error {
	var b bytes.Buffer
	for _, row := range rows {
		if err := json.NewEncoder(&b).Encode(row); err != nil {
			return err
		}
	}
	return os.WriteFile(path, b.Bytes(), 0o644)
}

// WriteJSON writes a file whole or not at all.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return file.Replace(path, file.Bytes(append(data, '\n')))
}

func (r Result) summaryTable() escape.Table {
	var t escape.Table
	t.Add("check", r.Check)
	add := func(name, value string) {
		if value != "" {
			t.Add(name, value)
		}
	}
	addRun := func(name string, run *Run) {
		switch {
		case run == nil:
		case run.Passed():
			add(name, "passes")
		default:
			ending, _, _ := strings.Cut(run.String(), "\n")
			add(name, "fails, "+ending)
		}
	}
	addRun("before", r.Before)
	addRun("replayed", r.After)
	add("changed", strings.Join(r.Changed, ", "))
	add("agent", r.Agent+", "+string(r.Strategy))
	add("sandbox", r.Sandbox)
	add("commit", r.Commit)
	if len(r.LeftOut) > 0 {
		add("left out", fmt.Sprint(len(r.LeftOut), ", listed in report.md"))
	}
	if u := r.Usage; u.Requests > 0 {
		add("usage", fmt.Sprintf("%d requests, %d tokens", u.Requests, u.InputTokens+u.OutputTokens))
	}
	for _, o := range r.Objections {
		add(o.Code, o.Message)
	}
	for _, p := range r.Pending {
		add("needs approval", p.Command+"   (--approve-command-id "+p.ID+")")
	}
	return t
}

// Text is the result for a terminal.
func (r Result) Text() string {
	summaryTable := r.summaryTable()
	return fmt.Sprintf("%s  %s\n\n%s", strings.ToUpper(r.Code), escape.Line(r.Message), summaryTable.Terminal())
}

func (r Result) markdown() string {
	summaryTable := r.summaryTable()
	text := fmt.Sprintf("# Repair: %s\n\n%s\n\nTask: %s\n\n%s", r.Code, escape.Markdown(r.Message),
		escape.Markdown(r.Task), summaryTable.Markdown())
	if len(r.LeftOut) == 0 {
		return text
	}
	var left escape.Table
	left.Add("path", "reason")
	for _, o := range r.LeftOut {
		left.Add(o.Path, o.Reason)
	}
	return text + "\n## Left out of the copy\n\n" + left.Markdown()
}

// turnsFile stands in for the result while a repair runs. The trace cannot, since it
// is redacted only at the end, when all the secrets are known.
const turnsFile = ".turns.json"

func (j *job) countTurn(t strategy.Turn) error {
	j.result.Turns++
	if j.Progress != nil {
		fmt.Fprintf(j.Progress, "%s, turn %d\n", t.Role, t.N)
	}
	return WriteJSON(filepath.Join(j.Out, turnsFile), map[string]int{"turns": j.result.Turns})
}

// Turns counts the turns that the repair in a folder has begun.
func Turns(out string) int {
	for _, name := range []string{turnsFile, ResultFile} {
		var r Result
		if data, err := os.ReadFile(filepath.Join(out, name)); err == nil && json.Unmarshal(data, &r) == nil {
			return r.Turns
		}
	}
	return 0
}
