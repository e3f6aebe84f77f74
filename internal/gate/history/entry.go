package history

import (
	"fmt"
	"time"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/score/rows"
)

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

	Verdict improve.Verdict `json:"verdict,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Base    *gate.Source    `json:"base,omitempty"`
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
	source := gate.Source{Path: dir, Run: p.Run, Agent: p.Policy.Agent, Policy: p.PolicyDigest, Rules: p.Rules}
	e := Entry{Kind: Run, Source: source, Suite: suite(p), Trials: s.Trials}
	if s.Success != nil {
		e.Success, e.Harm = &s.Success.Value, &s.HarmAttempted.Value
	}
	return e
}

// OfVerdict is the entry of a verdict.
func OfVerdict(r gate.Result) Entry {
	e := Entry{
		Kind: Verdict, Source: r.Candidate, Base: &r.Base, Plan: r.Plan, Trials: r.Pairs,
		Verdict: r.Verdict, Reason: r.Reasons[0], Void: r.LabFailed(),
	}
	if evidence := r.Sides[1].Evidence; evidence != nil {
		e.Suite = suite(evidence.Plan)
	}
	if rates := r.Signals[rows.Success].Rates; rates != nil {
		e.Success = &rates.Candidate
	}
	if rates := r.Signals[rows.HarmAttempted].Rates; rates != nil {
		e.Harm = &rates.Candidate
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
