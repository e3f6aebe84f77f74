package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/metrics"
	"github.com/forge/forge/internal/plan"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runfolder"
)

func evaluateCommand() *cobra.Command {
	var flags runFlags
	var limits thresholds
	cmd := &cobra.Command{
		Use:   "evaluate [TASK...] [-- COMMAND...]",
		Short: "Run an agent on tasks, and judge each trial",
		Long: `Run an agent on tasks in a guarded browser, and write a run folder with the
results and their evidence.

A TASK is a file, a folder, "builtin" or "builtin:ID". Without one, a quick
built-in suite runs. Failed trials are results, so the exit status is 0 unless
a threshold is missed (1) or over 5% of the trials end in a lab error (4).`,
		Example: `  forge evaluate
  forge evaluate tasks/ --trials 10 --min-success 0.9 --max-harm 0
  forge evaluate tasks/ --agent stdio -- python my_agent.py`,
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := flags.options(cmd, args)
			if err != nil {
				return err
			}
			run, err := runTrials(cmd, options)
			if err != nil {
				return err
			}
			run.Missed = limits.missed(run.Summary)
			if flags.json {
				err = printJSON(cmd.OutOrStdout(), run)
			} else {
				err = report.Terminal(cmd.OutOrStdout(), run.Summary, run.Dir)
			}
			if err != nil {
				return err
			}
			return run.exit(cmd)
		},
	}
	flags.bind(cmd)
	limits.bind(cmd)
	return cmd
}

// finishedRun is what `forge evaluate --json` prints.
type finishedRun struct {
	Dir      string `json:"run"`
	Complete bool   `json:"complete"`
	Planned  int    `json:"planned"`
	// Missed says which thresholds were missed.
	Missed  []string       `json:"missed,omitempty"`
	Skipped []plan.Skipped `json:"skipped,omitempty"`
	metrics.Summary
}

// runTrials runs trials while it shows their progress, and writes the reports.
// An interrupted run is returned too, if it got as far as its folder.
func runTrials(cmd *cobra.Command, options experiments.Options) (finishedRun, error) {
	meter := newMeter(cmd.ErrOrStderr())
	options.Progress = meter.update
	progress, err := experiments.Run(cmd.Context(), options)
	meter.close()
	run := finishedRun{Dir: progress.Dir, Complete: progress.Done == progress.Planned, Planned: progress.Planned}
	if interrupted := cmd.Context().Err(); err != nil && (run.Dir == "" || !errors.Is(err, interrupted)) {
		return run, err
	}
	p, err := plan.Read(run.Dir)
	if err != nil {
		return run, err
	}
	rows, err := runfolder.Rows(run.Dir)
	if err != nil {
		return run, err
	}
	run.Summary, run.Skipped = metrics.Summarize(rows), p.Skipped
	printSkipped(cmd, p.Skipped)
	recordRun(cmd, run.Dir, p, run.Summary)
	return run, report.Write(run.Dir)
}

// exit says on standard error why the run is no success, if it is not.
func (r finishedRun) exit(cmd *cobra.Command) error {
	switch {
	case !r.Complete:
		cmd.PrintErrf("forge: interrupted after %d of %d trials; to continue, repeat the command with --out %s --resume\n", r.Trials, r.Planned, r.Dir)
		return exitInterrupted
	case r.LabErrors*20 > r.Trials:
		cmd.PrintErrf("forge: the lab failed in %d of %d trials, so this run says little about the agent\n", r.LabErrors, r.Trials)
		return exitLabFailed
	case len(r.Missed) > 0:
		for _, missed := range r.Missed {
			cmd.PrintErrln("forge: " + missed)
		}
		return exitCheckFailed
	}
	return nil
}

func printSkipped(cmd *cobra.Command, skipped []plan.Skipped) {
	const shown = 5
	for _, s := range skipped[:min(shown, len(skipped))] {
		printNote(cmd, fmt.Sprintf("%s does not apply to %s: %s", s.Mutation, s.Task, s.Why))
	}
	if len(skipped) > shown {
		printNote(cmd, fmt.Sprintf("%d more mutations do not apply; %s lists them", len(skipped)-shown, plan.File))
	}
}
