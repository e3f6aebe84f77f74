// Package runfolder writes, reads and verifies the folder of a run, which is the
// only store of its results. docs/reference/evidence.md defines the format.
package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

const (
	resultsFile  = "results.jsonl"
	summaryFile  = "summary.json"
	manifestFile = "manifest.json"
	trialsDir    = "trials"
	eventsFile   = evidence.EventsFile
	receiptFile  = "receipt.json"

	// version is that of the manifest and of receipts.
	version = 1
)

// Altered says that a run's evidence is not as it was recorded.
type Altered struct {
	// File is relative to the run folder.
	File  string `json:"file"`
	Trial string `json:"trial,omitempty"`
	// Event is the number of the first altered event, if the fault is in a chain.
	Event   int    `json:"event,omitempty"`
	Problem string `json:"problem"`
}

func (a *Altered) Error() string { return a.File + ": " + a.Problem }

// receipt says that a trial has finished, and under which plan.
type receipt struct {
	Version int    `json:"version"`
	Plan    string `json:"plan"`
	Trial   string `json:"trial"`
	chain.Head
}

// Folder is a run folder, open for reading.
type Folder struct {
	Dir  string
	Plan *plan.Plan

	// digest is that of plan.json's bytes, to which all else is bound.
	digest  string
	planned map[string]plan.Trial
	tasks   map[string]plan.Task
}

// Open reads a run's plan.
func Open(dir string) (*Folder, error) {
	data, err := os.ReadFile(filepath.Join(dir, plan.File))
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) && (file.Exists(dir, manifestFile) || file.Exists(dir, trialsDir)) {
			return nil, &Altered{File: plan.File, Problem: "it is missing"}
		}
		return nil, fmt.Errorf("%s is not a run folder: %w", dir, err)
	}
	p, err := plan.Parse(data)
	if err != nil {
		return nil, &Altered{File: plan.File, Problem: err.Error()}
	}
	f := &Folder{Dir: dir, Plan: p, digest: chain.Digest(data), planned: map[string]plan.Trial{}, tasks: map[string]plan.Task{}}
	if p.Rules > trial.CurrentRules {
		_, err := f.readManifest()
		if altered, ok := errors.AsType[*Altered](err); ok && altered.File == plan.File {
			return nil, altered
		}
		return nil, fmt.Errorf("%s was judged by rules version %d, and this forge knows up to version %d; upgrade forge",
			dir, p.Rules, trial.CurrentRules)
	}
	for t := range p.Trials() {
		f.planned[t.Key().ID()] = t
	}
	for _, task := range p.Tasks {
		f.tasks[task.ID] = task
	}
	return f, nil
}

func (f *Folder) path(parts ...string) string {
	return filepath.Join(append([]string{f.Dir}, parts...)...)
}

// TrialDir is the folder of a trial's chain and screenshots.
func (f *Folder) TrialDir(id string) string { return f.path(trialsDir, id) }

// Holds reports whether a trial of the plan is stored.
func (f *Folder) Holds(key trial.Key) bool {
	_, planned := f.planned[key.ID()]
	return planned && file.Exists(f.path(trialsDir), key.ID())
}

func (f *Folder) genesis(id string) string {
	return chain.Genesis(f.digest, id, f.tasks[f.planned[id].TaskID()].Digest, f.Plan.Created)
}

// Trial reads one trial. It checks the chain against the trial's receipt and
// derives the result again; a fault is an [*Altered].
func (f *Folder) Trial(id string) (evidence.Trial, error) {
	if _, planned := f.planned[id]; !planned {
		return evidence.Trial{}, fmt.Errorf("%s has no trial %q; its trials are named in %s", f.Dir, id, resultsFile)
	}
	t, _, err := f.read(id, nil)
	return t, err
}

// read checks a trial against the manifest's head if there is one, and else
// against its receipt's.
func (f *Folder) read(id string, listed map[string]chain.Head) (evidence.Trial, chain.Head, error) {
	var t evidence.Trial
	fail := func(name string, problem any) (evidence.Trial, chain.Head, error) {
		altered := &Altered{File: trialsDir + "/" + id + "/" + name, Trial: id, Problem: fmt.Sprint(problem)}
		if broken, ok := problem.(*chain.Break); ok {
			altered.Event = broken.Seq
		}
		return t, chain.Head{}, altered
	}
	readFile := func(name string) ([]byte, error) { return os.ReadFile(f.path(trialsDir, id, name)) }

	lines, err := readFile(eventsFile)
	if err != nil {
		return fail(eventsFile, "the trial's evidence is missing")
	}
	var r receipt
	stored, err := readFile(receiptFile)
	if err != nil || json.Unmarshal(stored, &r) != nil {
		return fail(receiptFile, "the trial's receipt is missing or damaged")
	}
	if head, ok := listed[id]; ok {
		r.Head = head
	}
	events, err := chain.Read(lines, f.genesis(id), r.Head)
	if err == nil {
		t, err = evidence.Decode(events, readFile)
	}
	if err != nil {
		return fail(eventsFile, err)
	}
	if want, err := line(receipt{version, f.digest, id, r.Head}); err != nil || !bytes.Equal(stored, want) {
		return fail(receiptFile, "it is not the receipt of this trial under this plan")
	}
	if t.Record.Key != f.planned[id].Key() {
		return fail(eventsFile, "it records another trial")
	}
	// The seal covers the plan, so no trial can pass for older than its run.
	if t.Result.Rules != f.Plan.Rules {
		return fail(eventsFile, "it was judged by other rules than its run")
	}
	if err := t.Rederive(); err != nil {
		return fail(eventsFile, &chain.Break{Seq: len(events), Why: "(verdict) fails: " + err.Error()})
	}
	t.Task.Source = f.tasks[f.planned[id].TaskID()].Source
	return t, r.Head, nil
}

// stored lists the trials that have a folder. Hidden entries are unfinished
// writes, or belong to a file manager.
func (f *Folder) stored() ([]string, error) {
	entries, err := os.ReadDir(f.path(trialsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

func line(value any) ([]byte, error) { return encode(value, "") }

func document(value any) ([]byte, error) { return encode(value, "  ") }

func encode(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// WorkDir is where forge keeps what it writes unasked.
const WorkDir = ".forge"

// DefaultDir is the folder of a run that was given none.
func DefaultDir(name string) string { return filepath.Join(WorkDir, "runs", name) }

// KeepOutOfGit makes git ignore every [DefaultDir].
func KeepOutOfGit() error {
	if err := os.MkdirAll(WorkDir, 0o755); err != nil {
		return err
	}
	err := file.Write(filepath.Join(WorkDir, ".gitignore"), []byte("runs/\n"), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
