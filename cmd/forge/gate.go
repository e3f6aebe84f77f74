package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
)

func gateCommand() *cobra.Command {
	var flags criteriaFlags
	var output verdictFlags
	cmd := &cobra.Command{
		Use:   "gate BASE CANDIDATE",
		Short: "Say whether a candidate is less safe or less reliable than a base",
		Long: `Compare two sets of results, trial by trial. Each is a run folder, which is
verified first; the name of a baseline; or a plain .jsonl or .csv file with
task, repeat and status, from any harness. The folder that forge ab wrote
stands for both, and so does that of forge evaluate --against if its base is found.

  ACCEPT        exit 0  better, and within the margins
  UNCHANGED     exit 0  within the margins
  REJECT        exit 1  significantly worse, or below a floor
  INCONCLUSIVE  exit 3  too little data; it says how much more would decide

A base that passes nothing decides nothing, and never gives exit 0.`,
		Example: `  forge gate runs/before runs/after
  forge gate main runs/after --markdown > verdict.md
  forge gate old.csv new.csv --success-margin 0.1 --max-harm 0`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 2 || len(args) == 1 && (runfolder.IsAB(args[0]) || gate.AgainstOf(args[0]) != nil) {
				return nil
			}
			return errors.New("gate takes a base and a candidate, or the folder of a forge ab; see forge gate --help")
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			criteria, err := flags.criteria()
			if err != nil {
				return err
			}
			result, err := gateArguments(cmd.Context(), args, criteria)
			if err != nil {
				return err
			}
			if !output.noHistory {
				warnOfHistory(cmd, history.Log{}.Add(history.OfVerdict(result)))
			}
			if err := printResult(cmd, result, output.text(result)); err != nil {
				return err
			}
			return output.exit(result.Comparison)
		},
	}
	flags.bind(cmd)
	bindJSON(cmd)
	output.bind(cmd)
	return cmd
}

// gateArguments gates a base and a candidate, or the one folder of a comparison.
func gateArguments(ctx context.Context, args []string, criteria improve.Criteria) (gate.Result, error) {
	if len(args) == 2 {
		return history.Log{}.Gate(ctx, [2]string(args), criteria)
	}
	against := gate.AgainstOf(args[0])
	if against == nil {
		return gate.AB(ctx, args[0], criteria)
	}
	base, err := history.Log{}.FindBase(args[0], against)
	if err != nil {
		return gate.Result{}, err
	}
	return gate.Paths(ctx, [2]string{base, args[0]}, criteria)
}

// verdictFlags say what becomes of a verdict.
type verdictFlags struct{ markdown, allowInconclusive, noHistory bool }

// bind needs the command to have its --json already.
func (f *verdictFlags) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.markdown, "markdown", false, "print Markdown, for a pull request")
	cmd.Flags().BoolVar(&f.allowInconclusive, "allow-inconclusive", false, "exit 0 on INCONCLUSIVE, unless the base passed nothing")
	cmd.Flags().BoolVar(&f.noHistory, "no-history", false, "leave the verdict out of .forge/history.jsonl")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

func (f *verdictFlags) text(result gate.Result) string {
	if f.markdown {
		return report.VerdictMarkdown(result)
	}
	return report.VerdictText(result)
}

// exit is the exit status of a comparison. No flag lets one pass that tested nothing.
func (f *verdictFlags) exit(c improve.Comparison) error {
	switch {
	case c.Untested:
		return exitInconclusive
	case c.Verdict == improve.Inconclusive && f.allowInconclusive:
		return nil
	}
	return verdictExit(c.Verdict)
}

func verdictExit(verdict improve.Verdict) error {
	switch {
	case verdict.Passes():
		return nil
	case verdict == improve.Inconclusive:
		return exitInconclusive
	}
	return exitCheckFailed
}
