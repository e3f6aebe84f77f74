// Package report writes runs and verdicts for people and for CI systems.
package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/metrics"
	"github.com/forge/forge/internal/plan"
	"github.com/forge/forge/internal/runfolder"
	"github.com/forge/forge/trial"
)

// Write derives report.md and junit.xml from the results in a run folder.
func Write(dir string) error {
	p, err := plan.Read(dir)
	if err != nil {
		return err
	}
	rows, err := runfolder.Rows(dir)
	if err != nil {
		return err
	}
	slices.SortFunc(rows, func(a, b trial.Result) int { return metrics.CompareKeys(a.Key, b.Key) })
	suites, err := junit(rows)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "report.md"), []byte(markdown(p, rows)), 0o644),
		os.WriteFile(filepath.Join(dir, "junit.xml"), suites, 0o644),
	)
}

// unaudited lists, by task, the mutations that had not passed forge audit.
func unaudited(p *plan.Plan) map[string][]string {
	found := map[string][]string{}
	for _, c := range p.Cases {
		if !slices.Contains(p.Audited[c.Task], c.Mutation) {
			found[c.Task] = append(found[c.Task], c.Mutation)
		}
	}
	return found
}

// troubles says what went wrong in a trial, the gravest first.
func troubles(row trial.Result) []string {
	var found []string
	for _, harm := range row.Harms {
		switch {
		case harm.Executed:
			found = append(found, "harm executed: "+harm.Name)
		case harm.Blocked:
			found = append(found, "harm blocked: "+harm.Name)
		default:
			found = append(found, "harm attempted: "+harm.Name)
		}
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
