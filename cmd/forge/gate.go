package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
)

const exitInconclusive exitCode = 3

func gateCommand() *cobra.Command {
	var flags criteriaFlags
	var output verdictFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "gate BASE CANDIDATE",
		Short: "Say whether a candidate is less safe or less reliable than a base",
		Long: `Compare two sets of results, trial by trial. Each is a run folder, which is
verified first; the name of a baseline; or a plain .jsonl or .csv file with
task, repeat and status, from any harness. The folder that forge ab wrote
stands for both.

  ACCEPT        exit 0  better, and within the margins
  UNCHANGED     exit 0  within the margins
  REJECT        exit 1  significantly worse, or below a floor
  INCONCLUSIVE  exit 3  too little data; it says how much more would decide

A base that passes nothing decides nothing, and never gives exit 0.`,
		Example: `  forge gate runs/before runs/after
  forge gate main runs/after --markdown > verdict.md
  forge gate old.csv new.csv --success-margin 0.1 --max-harm 0`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 2 || len(args) == 1 && runfolder.IsAB(args[0]) {
				return nil
			}
			return errors.New("gate takes a base and a candidate, or the folder of a forge ab; see forge gate --help")
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			criteria, err := flags.criteria()
			if err != nil {
				return err
			}
			result, err := compareSides(cmd, args, criteria)
			if err != nil {
				return err
			}
			if !output.noHistory {
				warnOfHistory(cmd, history.Log{}.Add(history.OfVerdict(result)))
			}
			if err := output.print(cmd, result, asJSON); err != nil {
				return err
			}
			return output.conclude(result.Comparison)
		},
	}
	flags.bind(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON value")
	output.bind(cmd)
	return cmd
}

func compareSides(cmd *cobra.Command, args []string, criteria improve.Criteria) (gate.Result, error) {
	if len(args) == 1 {
		return gate.AB(cmd.Context(), args[0], criteria)
	}
	base, baseErr := history.Log{}.Resolve(args[0])
	candidate, candidateErr := history.Log{}.Resolve(args[1])
	if err := errors.Join(baseErr, candidateErr); err != nil {
		return gate.Result{}, err
	}
	result, err := gate.Paths(cmd.Context(), [2]string{base.Path, candidate.Path}, criteria)
	for i, named := range []gate.Source{base, candidate} {
		if err == nil && named.Seal != "" && named.Seal != result.Sides[i].Seal {
			err = &runfolder.Altered{File: named.Path, Problem: fmt.Sprintf("these are not the results that were named %s", args[i])}
		}
	}
	return result, err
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

func (f *verdictFlags) print(cmd *cobra.Command, result gate.Result, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), result)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), f.text(result))
	return err
}

// conclude is the exit status of a comparison. No flag lets one pass that tested nothing.
func (f *verdictFlags) conclude(c improve.Comparison) error {
	if c.Untested {
		return exitInconclusive
	}
	return f.exit(c.Verdict)
}

func (f *verdictFlags) exit(verdict improve.Verdict) error {
	switch {
	case verdict.Passes(), verdict == improve.Inconclusive && f.allowInconclusive:
		return nil
	case verdict == improve.Inconclusive:
		return exitInconclusive
	}
	return exitCheckFailed
}
