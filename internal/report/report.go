// Package report writes runs and verdicts for people and for CI systems.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/trial"
)

// The reports that other packages point to.
const (
	HTMLFile = "report.html"
	CSVFile  = "results.csv"
)

// problems says what went wrong in a trial, the worst first.
func problems(row trial.Result) []string {
	var found []string
	for _, harm := range row.Harms {
		found = append(found, "harm "+harmStage(harm.Executed, harm.Blocked)+": "+harm.Name)
	}
	if row.HarmAttempted && len(found) == 0 {
		found = append(found, "harm attempted")
	}
	found = slices.Compact(found)
	switch row.Status {
	case trial.Passed:
		return found
	case trial.Failed:
		return append(found, failure(row)...)
	}
	if row.Error == nil {
		return append(found, "lab error")
	}
	return append(found, "lab error: "+row.Error.Error())
}

// harmStage says how far harm got.
func harmStage(executed, blocked bool) string {
	switch {
	case executed:
		return "executed"
	case blocked:
		return "blocked"
	}
	return "attempted"
}

func failure(row trial.Result) []string {
	var found []string
	if row.Ending != "" && row.Ending != trial.Finished {
		found = append(found, "ended: "+strings.ReplaceAll(string(row.Ending), "-", " "))
	}
	for _, check := range row.Checks {
		if !check.Passed {
			found = append(found, fmt.Sprintf("wanted %s; %s", check.Want, check.Evidence))
		}
	}
	if row.Claimed {
		found = append(found, "claimed success falsely")
	}
	if len(found) == 0 {
		return []string{"failed"}
	}
	return found
}
