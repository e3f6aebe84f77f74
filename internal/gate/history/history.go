// Package history keeps a project's log of runs, verdicts, named baselines and
// uses of holdouts. Lines are only ever appended. The log points to results and
// never stands in for them.
package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/score/rows"
)

// version is that of an [Entry].
const version = 1

// Log is the history of the project in a folder.
type Log struct{ Project string }

// Path is the log's file.
func (l Log) Path() string { return filepath.Join(l.Project, ".forge", "history.jsonl") }

// Entries returns the entries, oldest first. With an error for each damaged
// line, it still returns all the others. A line that a crash tore is passed over.
func (l Log) Entries() ([]Entry, error) {
	lines, err := file.LogLines(l.Path())
	if err != nil {
		return nil, err
	}
	var entries []Entry
	var damage []error
	for n, line := range lines {
		var e Entry
		switch err := json.Unmarshal(line, &e); {
		case e.Version > version:
			damage = append(damage, fmt.Errorf("%s:%d: the entry has version %d, and this forge reads version %d; upgrade forge", l.Path(), n, e.Version, version))
		case err != nil || e.Version < 1:
			damage = append(damage, fmt.Errorf("%s:%d: this is not an entry of the history; mend or remove the line", l.Path(), n))
		default:
			entries = append(entries, e)
		}
	}
	return entries, errors.Join(damage...)
}

// Add appends an entry.
func (l Log) Add(e Entry) error { return l.locked(func() error { return l.write(e) }) }

// AddRun appends the entry of a run. One that was interrupted gets it once it is finished.
func (l Log) AddRun(dir string, p *plan.Plan, s metrics.Summary) error {
	if s.Trials != p.Size() {
		return nil
	}
	return l.AddOnce(OfRun(dir, p, s))
}

// AddOnce appends an entry, unless the history has the same outcome of the same
// run, as it does when a finished run is resumed.
func (l Log) AddOnce(e Entry) error {
	return l.locked(func() error {
		entries, _ := l.Entries() // damage is for readers to report
		same := func(old Entry) bool {
			return old.Kind == e.Kind && old.Run == e.Run && old.Seal == e.Seal && old.Verdict == e.Verdict &&
				reflect.DeepEqual(old.Success, e.Success) && reflect.DeepEqual(old.Harm, e.Harm)
		}
		if slices.ContainsFunc(entries, same) {
			return nil
		}
		return l.write(e)
	})
}

// AddIf appends the entry that decide makes of the history so far, if it makes one
// and gives no error. No other process can add one in between.
func (l Log) AddIf(decide func([]Entry) (*Entry, error)) error {
	return l.locked(func() error {
		entries, err := l.Entries()
		if err != nil {
			return err
		}
		e, err := decide(entries)
		if err != nil || e == nil {
			return err
		}
		return l.write(*e)
	})
}

func (l Log) locked(do func() error) error {
	if err := os.MkdirAll(filepath.Dir(l.Path()), 0o755); err != nil {
		return err
	}
	lock := flock.New(l.Path(), flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(do(), lock.Close())
}

func (l Log) write(e Entry) error {
	e.Version = version
	e.Time = time.Now().UTC().Truncate(time.Second)
	e.Path, e.PolicyFile = l.relative(e.Path), l.relative(e.PolicyFile)
	if e.Base != nil {
		e.Base = new(*e.Base)
		e.Base.Path, e.Base.PolicyFile = l.relative(e.Base.Path), l.relative(e.Base.PolicyFile)
	}
	return file.AppendJSON(l.Path(), e)
}

// relative keeps a path inside the project valid when the project moves.
func (l Log) relative(path string) string {
	project, projectErr := filepath.Abs(l.Project)
	absolute, err := filepath.Abs(path)
	if path == "" || projectErr != nil || err != nil {
		return path
	}
	if inside, ok := file.Below(project, absolute); ok {
		return filepath.ToSlash(inside)
	}
	return absolute
}

// Kind says what an entry records.
type Kind string

// The kinds of entry. A reader passes over a kind that it does not know.
const (
	Run      Kind = "run"
	Verdict  Kind = "verdict"
	Baseline Kind = "baseline"
	Holdout  Kind = "holdout"
	Proposal Kind = "proposal"
)

// Entry is one line of the history.
type Entry struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	// Source is the run, the candidate, or what was named a baseline.
	gate.Source
	// Suite is the same for entries whose rates can be compared with each other.
	Suite string `json:"suite,omitempty"`
	// Trials, Success and Harm, which is attempted harm, describe the Source.
	Trials  int      `json:"trials,omitempty"`
	Success *float64 `json:"success,omitempty"`
	Harm    *float64 `json:"harm,omitempty"`
	// LabErrors counts the Trials that the lab lost.
	LabErrors int `json:"lab_errors,omitempty"`

	Verdict improve.Verdict `json:"verdict,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Base    *gate.Source    `json:"base,omitempty"`
	Price   *metrics.Price  `json:"price,omitempty"`
	// Plan is the fingerprint of a frozen plan.
	Plan string `json:"plan,omitempty"`

	// Name is a baseline's, and Forced says that no verdict had accepted it.
	Name   string `json:"name,omitempty"`
	Forced bool   `json:"forced,omitempty"`

	// Held identifies each thing that a use of a holdout has looked at.
	Held []string `json:"held,omitempty"`

	// Number counts the proposals against one Base, from 1. Attempt is the same for
	// the same proposal under the same settings. Its Reason is its title, and its
	// verdicts are those of its Plan.
	Number  int    `json:"number,omitempty"`
	Attempt string `json:"attempt,omitempty"`
	Diff    string `json:"diff,omitempty"`
	// Void marks a verdict that lab errors made worthless.
	Void bool `json:"void,omitempty"`
}

// OfRun is the entry of a finished run.
func OfRun(dir string, p *plan.Plan, s metrics.Summary) Entry {
	e := Entry{Kind: Run, Source: gate.SourceOf(dir, p), Suite: suite(p), Trials: s.Trials}
	e.measure(s.Metrics)
	return e
}

func (e *Entry) measure(m metrics.Metrics) {
	e.LabErrors = m.LabErrors
	if m.Success != nil {
		e.Success = &m.Success.Value
	}
	if harm := m.AllHarm().Attempted; harm != nil {
		e.Harm = &harm.Value
	}
}

// OfVerdict is the entry of a verdict.
func OfVerdict(r gate.Result) Entry {
	e := Entry{
		Kind: Verdict, Source: r.Candidate, Base: &r.Base, Plan: r.Plan, Trials: r.Pairs,
		Verdict: r.Verdict, Reason: r.Reasons[0], Void: r.LabFailed(), Price: r.Price, LabErrors: r.Pairs - r.ScoredPairs,
	}
	if evidence := r.Sides[1].Evidence; evidence != nil {
		e.Suite = suite(evidence.Plan)
	}
	if rates := r.Signals[rows.Success].Rates; rates != nil {
		e.Success = &rates.Candidate
	}
	harm := r.Signals[rows.HarmAttempted]
	if harm.Rates != nil {
		e.Harm = new(harm.Rates.Candidate)
	}
	if more := harm.LeftOut[1]; more > 0 {
		paired := *cmp.Or(e.Harm, new(0.0)) * float64(harm.Pairs)
		e.Harm = new((paired + float64(more)) / float64(harm.Pairs+more))
	}
	return e
}

// suite leaves out the seed and the repeats, which change a rate only by chance.
// Each version of the rules has suites of its own.
func suite(p *plan.Plan) string {
	// fmt prints a map in the order of its keys.
	inputs := fmt.Append(nil, p.Digests(), p.Settings.Mutations, p.Settings.Guard)
	return chain.Sum(fmt.Sprint("forge/suite/", p.Rules.Version()), inputs)[:12]
}
