package verifier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/trial"
)

// checkCommand reads how a command ended from the record. It never runs one.
func checkCommand(args []string, runs []trial.CommandRun) trial.Check {
	result := trial.Check{Kind: "command", Strength: strong, Want: "the command " + strings.Join(args, " ") + " exits with 0"}
	i := slices.IndexFunc(runs, func(run trial.CommandRun) bool { return slices.Equal(run.Args, args) })
	if i < 0 {
		result.Evidence = "it was not run"
		return result
	}
	run := runs[i]
	result.Passed = run.Exit == 0
	result.Evidence = "it " + cmp.Or(run.Problem, fmt.Sprint("exited with ", run.Exit))
	if run.Exit != 0 && run.Exit != 1 {
		result.Undecided = trial.Undecided
		result.Evidence += ", which is no verdict"
	}
	if run.Output != "" {
		result.Evidence += `; its output ends "` + lastWords(run.Output) + `"`
	}
	return result
}

// lastWords is the end of a command's output on one line, which is where most
// programs say what went wrong.
func lastWords(output string) string {
	const most = 300
	text := []rune(strings.Join(strings.Fields(output), " "))
	if len(text) <= most {
		return string(text)
	}
	return "…" + string(text[len(text)-most:])
}
