package audit

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/trial"
)

// File is where forge audit keeps its findings, a line each, so that later runs can show them.
const File = ".forge/audits.jsonl"

const version = 1

// Finding is the verdict on one task under one mutation.
type Finding struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	// Rules are those that the audit ran under. A finding under others is void.
	Rules trial.Rules `json:"rules_version,omitempty"`
	// Digest is the task's as it was loaded, so that any edit voids the finding.
	Digest   string `json:"digest"`
	Mutation string `json:"mutation"`
	Seed     uint64 `json:"seed"`
	// Mutant is the digest of the very task that ran, with its data and wordings.
	Mutant string `json:"mutant,omitempty"`
	// Status is passed, failed, unproven or not-applicable.
	Status string `json:"status"`
}

// Findings are in order, the oldest first.
type Findings []Finding

// Load reads the findings at path. A missing file holds none.
func Load(path string) (Findings, error) {
	lines, err := file.LogLines(path)
	if err != nil {
		return nil, err
	}
	var audits Findings
	for n, line := range lines {
		var found Finding
		if err := json.Unmarshal(line, &found); err != nil {
			return nil, fmt.Errorf("%s:%d: %w; delete the line, and run forge audit again", path, n, err)
		}
		if found.Version != version {
			return nil, fmt.Errorf("%s:%d: this forge reads version %d, not %d; upgrade it, or delete the file",
				path, n, version, found.Version)
		}
		audits = append(audits, found)
	}
	return audits, nil
}

// Passed reports whether the latest audit of the task with this digest passed
// under the mutation, which is "none" for the task as it is.
func (a Findings) Passed(digest, mutation string) bool {
	found, _ := a.Latest(digest, mutation)
	return found.Status == string(Passed)
}

// Latest returns the newest finding on the task with this digest under the mutation.
func (a Findings) Latest(digest, mutation string) (Finding, bool) {
	for _, found := range slices.Backward(a) {
		if found.Digest == digest && found.Mutation == mutation && found.Rules.Same(trial.CurrentRules) {
			return found, true
		}
	}
	return Finding{}, false
}

// Append adds the finding to the file at path, in one write, so that audits
// running side by side do not tear each other's lines.
func (a Finding) Append(path string) error {
	a.Version, a.Rules = version, trial.CurrentRules
	return file.AppendJSON(path, a)
}
