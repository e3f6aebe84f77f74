package main

import (
	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/runs/runfolder"
)

func mergeCommand() *cobra.Command {
	var out string
	var asJSON bool
	var limits thresholds
	cmd := &cobra.Command{
		Use:   "merge SHARD...",
		Short: "Join the shards of an evaluation into one run",
		Long: `Verify the run folders of forge evaluate --shard I/N, and join them into a run
like one that was made in one piece. A SHARD may also be a folder of shards.

Shards of different plans, a shard that is given twice, and one that is missing
or unfinished are refused (2), as is altered evidence (1). Otherwise the output
and the exit status are those of forge evaluate.`,
		Example: `  forge merge shards/ --out candidate --min-success 0.9`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := runfolder.Merge(cmd.Context(), args, out)
			if err != nil {
				return err
			}
			run, err := reportRun(cmd, dir)
			if err != nil {
				return err
			}
			return run.conclude(cmd, &limits, asJSON)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the run folder (default: a new one in .forge/runs)")
	bindJSON(cmd, &asJSON)
	limits.bind(cmd)
	return cmd
}
