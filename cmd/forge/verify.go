package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

// verdictOnRun is what `forge verify --json` prints.
type verdictOnRun struct {
	Verified bool `json:"verified"`
	*runfolder.Verification
	Altered    *runfolder.Altered    `json:"altered,omitempty"`
	Unfinished *runfolder.Unfinished `json:"unfinished,omitempty"`
}

func verifyCommand() *cobra.Command {
	var asJSON bool
	var keys []string
	cmd := &cobra.Command{
		Use:   "verify RUN",
		Short: "Check a run's evidence, and derive its results again",
		Long: `Check every hash chain, screenshot and result row of a run folder, and derive
each result again from its evidence. If anything was altered, name the first
place and exit 1. A run that was killed, or is still going, has no seal yet: what
it holds is checked, and the exit status is 3.

RUN may also be the folder of a forge ab, or a bundle from forge export. Their
verdict is derived again, and the exit status is 0 whatever it is.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if done, err := verifyOther(cmd, args[0], keys, asJSON); done {
				return err
			}
			verification, err := runfolder.Verify(cmd.Context(), args[0])
			if err != nil {
				return printUnverified(cmd, err, asJSON)
			}
			verdict := verdictOnRun{Verified: true, Verification: &verification}
			return printVerification(cmd, verdict, verdict.text(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON value")
	cmd.Flags().StringArrayVar(&keys, "key", nil, "for a bundle: require a signature by a public key in `FILE`")
	return cmd
}

// printUnverified reports evidence that is altered or unfinished, and returns the
// exit status. It returns any other error as it is.
func printUnverified(cmd *cobra.Command, cause error, asJSON bool) error {
	var verdict verdictOnRun
	var word string
	var status exitCode
	switch {
	case errors.As(cause, &verdict.Altered):
		word, status = "ALTERED", exitCheckFailed
	case errors.As(cause, &verdict.Unfinished):
		word, status = "UNFINISHED", exitInconclusive
	default:
		return cause
	}
	return errors.Join(status, printVerification(cmd, verdict, word+"  "+escape.Line(cause.Error())+"\n", asJSON))
}

func printVerification(cmd *cobra.Command, value any, text string, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), value)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func (v verdictOnRun) text() string {
	text := fmt.Sprintf("VERIFIED  %s and %d events; every result follows from its evidence\n\n", metrics.Count(v.Trials, "trial"), v.Events)
	if rules := v.Plan.Rules; !rules.Same(trial.CurrentRules) {
		text = fmt.Sprintf("VERIFIED  %s and %d events; every result is as it was chained\n\n", metrics.Count(v.Trials, "trial"), v.Events)
		text += fmt.Sprintf("  The run was judged by rules version %d, and compares only with others that were. This forge judges by version %d.\n",
			rules.Version(), trial.CurrentRules)
	}
	if !v.Plan.Shard.Whole() {
		text += fmt.Sprintf("  This is %s of a run: it has %d of its %d trials. forge merge joins the shards.\n", v.Plan.Shard, v.Trials, v.Planned)
	} else if !v.Complete {
		text += fmt.Sprintf("  The run is incomplete: it has %d of its %d trials.\n", v.Trials, v.Planned)
	}
	if len(v.Lost) > 0 {
		text += "  " + runfolder.DescribeLost(v.Lost) + ".\n"
	}
	if v.Sealed > 0 {
		text += fmt.Sprintf("  In %d trials a check rests on a redacted secret, and stands as it was chained.\n", v.Sealed)
	}
	return text + "  Seal: " + v.Seal + "\n"
}
