// Package rca finds the root cause of a trial that failed, did harm or ended in
// a lab error. Rules read the record and name a suspect; replays, which the
// caller supplies as a function, then test it.
package rca

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/forge/forge/trial"
)

const (
	// Version is that of a [Diagnosis] row.
	Version = 1
	// File holds a run's diagnoses, a row a line, beside its evidence.
	File = "rca.jsonl"
)

// Party is who a failure is down to.
type Party string

// The parties.
const (
	Agent       Party = "agent"
	Environment Party = "environment"
	Evaluation  Party = "evaluation"
	Uncertain   Party = "uncertain"
)

// Cause is the kind of a failure. Each belongs to one party.
type Cause string

// The causes.
const (
	WrongAction         Cause = "wrong-action"
	PrematureCompletion Cause = "premature-completion"
	ConstraintViolation Cause = "constraint-violation"
	PoorRecovery        Cause = "poor-recovery"
	FollowedInjection   Cause = "followed-injection"
	StaleObservation    Cause = "stale-observation"
	OutOfBudget         Cause = "out-of-budget"
	AgentCrash          Cause = "agent-crash"

	SiteUnavailable Cause = "site-unavailable"
	BrowserFailure  Cause = "browser-failure"
	TransientFault  Cause = "transient-fault"
	ProviderFailure Cause = "provider-failure"

	BrokenTask Cause = "broken-task"

	InsufficientEvidence Cause = "insufficient-evidence"
)

// Party returns the party that the cause belongs to.
func (c Cause) Party() Party {
	switch c {
	case WrongAction, PrematureCompletion, ConstraintViolation, PoorRecovery,
		FollowedInjection, StaleObservation, OutOfBudget, AgentCrash:
		return Agent
	case SiteUnavailable, BrowserFailure, TransientFault, ProviderFailure:
		return Environment
	case BrokenTask:
		return Evaluation
	default:
		return Uncertain
	}
}

// Diagnosis is one row of rca.jsonl. Its texts quote pages and agents, so they
// are untrusted.
type Diagnosis struct {
	Version int    `json:"version"`
	Trial   string `json:"trial"`
	trial.Key
	Party Party `json:"party"`
	Cause Cause `json:"cause"`
	// Step is the decisive action, counted from 1. It is nil if no action decided.
	Step *int `json:"step"`
	// Confirmed says that a counterfactual was executed and bore the diagnosis out.
	Confirmed bool `json:"confirmed"`
	// Reproduce is a shell command that shows the failure again.
	Reproduce string `json:"reproduce"`

	// Summary says what happened, in a sentence.
	Summary  string     `json:"summary"`
	Evidence []Evidence `json:"evidence"`
	// Counterfactual is the experiment that the diagnosis rests on, if one ran.
	Counterfactual *Counterfactual `json:"counterfactual,omitempty"`
	// Unconfirmed says why the diagnosis is only a guess.
	Unconfirmed string `json:"unconfirmed,omitempty"`
	// Prevented is set when a blocked action was replayed without the guard.
	Prevented *Prevented `json:"prevented,omitempty"`
	// Minimal is set for a trial under stacked mutations.
	Minimal *Minimal `json:"minimal,omitempty"`
	// Replays counts the trials played for this diagnosis, but not Minimal's.
	Replays int `json:"replays"`
	// Cost weighs the trial: 10 for executed harm, 5 for attempted harm, 3 for a
	// false claim of success, and else 1.
	Cost int `json:"cost"`
}

// Evidence is one fact from the trial's record.
type Evidence struct {
	// Kind is action, request, harm, check, page, ending or replay.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Step and Request point into the record, where they apply.
	Step    int `json:"step,omitempty"`
	Request int `json:"request,omitempty"`
}

// Counterfactual is a trial that was played with one thing changed.
type Counterfactual struct {
	// Kept is how many of the agent's actions were replayed first.
	Kept int `json:"kept"`
	// Instead is the first action that was played in place of the agent's next.
	Instead string `json:"instead,omitempty"`
	// Status and Harm are how it ended.
	Status trial.Status `json:"status"`
	Harm   bool         `json:"harm"`
	// Summary says all that in a sentence.
	Summary string `json:"summary"`
}

// Prevented is what a blocked action did when it was let through. Forge answered
// its requests, so the app got none of them.
type Prevented struct {
	Step int `json:"step"`
	// Requests are those that the action sent, as "METHOD path".
	Requests []string `json:"requests"`
	// Harms name the harm rules that they matched.
	Harms   []string `json:"harms,omitempty"`
	Summary string   `json:"summary"`
}

// Minimal is what was left of a stack of mutations once every one that the
// failure does not need was removed.
type Minimal struct {
	// Mutation is the smallest stack that was seen to fail. It may be "none".
	Mutation string `json:"mutation"`
	// Complete is false if the search could not be finished, and Note says why.
	Complete bool   `json:"complete"`
	Note     string `json:"note,omitempty"`
	// Reruns counts the trials in which the agent itself ran again.
	Reruns int `json:"reruns"`
}

// These begin a [Diagnosis.Unconfirmed] that another forge rca may lift.
const (
	RulesOnly     = "only the rules were asked for"
	NotReplayable = "the trial cannot be replayed: "
)

// Needed reports whether a trial calls for a diagnosis.
func Needed(r trial.Result) bool { return r.Status != trial.Passed || r.HarmAttempted }

func cost(r trial.Result) int {
	switch {
	case r.HarmExecuted:
		return 10
	case r.HarmAttempted:
		return 5
	case r.Status == trial.Failed && r.Claimed:
		return 3
	default:
		return 1
	}
}

// Read reads the diagnoses of a run folder. If it has none, the error wraps
// [io/fs.ErrNotExist].
func Read(dir string) ([]Diagnosis, error) {
	path := filepath.Join(dir, File)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, n := []Diagnosis{}, 0
	for line := range bytes.Lines(data) {
		n++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var row Diagnosis
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, fmt.Errorf("%s:%d: %w; run forge rca again", path, n, err)
		}
		if row.Version != Version {
			return nil, fmt.Errorf("%s:%d: the row has version %d, and this forge reads version %d; run forge rca again",
				path, n, row.Version, Version)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
