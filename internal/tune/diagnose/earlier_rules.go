package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// differsOnlyInRules reports whether a trial that earlier rules judged, and a
// replay in which every step went as before, differ in nothing but the rules: the
// app got the same writes, gave the same answers and ended in the same state.
func differsOnlyInRules(stored evidence.Trial, replayed rca.Outcome) bool {
	was, is := stored.Result, replayed.Result
	if was.Rules.Same(is.Rules) || was.Status == trial.Error || describe.Difference(was, is) == "" {
		return false
	}
	sameFinding := func(a, b trial.Check) bool { return a.Passed == b.Passed || a.Kind == "request" }
	return slices.EqualFunc(was.Checks, is.Checks, sameFinding) &&
		slices.Equal(writes(stored.Record), writes(replayed.Record))
}

// writes describes each request that may have changed something, with its answer.
func writes(record trial.Record) (all []string) {
	for _, r := range record.Requests {
		if r.IsWrite() || r.Redirect != "" {
			next, _, _ := strings.Cut(strings.TrimPrefix(r.Redirect, r.Origin), "?")
			all = append(all, fmt.Sprintln(r.Method, r.Path, r.AppStatus, next))
		}
	}
	slices.Sort(all)
	return all
}
