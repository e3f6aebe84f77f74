package gate

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/runfolder"
)

// VerdictFile holds a verdict, in the folder of a comparison or in a bundle.
const VerdictFile = "verdict.json"

// CheckStored checks the verdict that forge ab wrote into dir, if it got that
// far, against this one, which was derived again.
func (r Result) CheckStored(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, VerdictFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return r.CheckVerdict(data)
}

// CheckVerdict compares a stored verdict with this one, which was derived again.
func (r Result) CheckVerdict(data []byte) error {
	var stored struct {
		Verdict improve.Verdict `json:"verdict"`
	}
	// Releases with the first rules let a base that passed nothing decide. Such a
	// verdict is as it was given, although it would not be given today.
	firstRules := r.Base.Rules.Version() == 1 && r.Candidate.Rules.Version() == 1
	if r.Untested && firstRules && json.Unmarshal(data, &stored) == nil && stored.Verdict.Passes() {
		r.Verdict = stored.Verdict
	}
	return Check(VerdictFile, data, r)
}

// Check compares a stored verdict or summary with the one derived again. A
// difference is a [*runfolder.Altered].
func Check(file string, data []byte, derived any) error {
	var stored map[string]any
	if json.Unmarshal(data, &stored) != nil || stored["verdict"] == nil && stored["trials"] == nil {
		return &runfolder.Altered{File: file, Problem: "it is missing or damaged"}
	}
	// A later version may word the prose otherwise, and the folder may have moved.
	for _, free := range []string{"reasons", "notes", "needs", "base", "candidate"} {
		delete(stored, free)
	}
	if at := runfolder.Contradiction(stored, derived); at != "" {
		return &runfolder.Altered{File: file, Problem: at + " does not follow from the results"}
	}
	return nil
}
