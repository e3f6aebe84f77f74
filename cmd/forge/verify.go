package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/metrics"
	"github.com/forge/forge/internal/runfolder"
	"github.com/forge/forge/internal/safetext"
	"github.com/forge/forge/trial"
)

// verdictOnRun is what `forge verify --json` prints.
type verdictOnRun struct {
	Verified bool `json:"verified"`
	*runfolder.Verification
	Altered *runfolder.Altered `json:"altered,omitempty"`
}

func verifyCommand() *cobra.Command {
	var asJSON bool
	var keys []string
	cmd := &cobra.Command{
		Use:   "verify RUN",
		Short: "Check a run's evidence, and derive its results again",
		Long: `Check every hash chain, screenshot and result row of a run folder, and derive
each result again from its evidence. If anything was altered, name the first
place and exit 1.

RUN may also be the folder of a forge ab, or a bundle from forge export. Their
verdict is derived again, and the exit status is 0 whatever it is.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if done, err := verifyOther(cmd, args[0], keys, asJSON); done {
				return err
			}
			verification, err := runfolder.Verify(cmd.Context(), args[0])
			verdict := verdictOnRun{Verified: true, Verification: &verification}
			if altered, ok := errors.AsType[*runfolder.Altered](err); ok {
				verdict = verdictOnRun{Altered: altered}
			} else if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), verdict)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), verdict.text())
			}
			if err == nil && !verdict.Verified {
				return exitCheckFailed
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON value")
	cmd.Flags().StringArrayVar(&keys, "key", nil, "for a bundle: require a signature by a public key in `FILE`")
	return cmd
}

func (v verdictOnRun) text() string {
	if !v.Verified {
		return "ALTERED  " + safetext.Line(v.Altered.Error()) + "\n"
	}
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
	if v.Sealed > 0 {
		text += fmt.Sprintf("  In %d trials a check rests on a redacted secret, and stands as it was chained.\n", v.Sealed)
	}
	return text + "  Seal: " + v.Seal + "\n"
}
