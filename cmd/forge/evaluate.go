package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
)

func evaluateCommand() *cobra.Command {
	var flags runFlags
	var base baseFlags
	var spread spreadFlags
	var box containerFlags
	cmd := &cobra.Command{
		Use:   "evaluate [TASK...] [-- COMMAND...]",
		Short: "Run an agent on tasks, and judge each trial",
		Long: `Run an agent on tasks in a guarded browser, and write a run folder with the
results and their evidence.

A TASK is a file, a folder, "builtin" or "builtin:ID". Without one, a quick
built-in suite runs. Failed trials are results, so the exit status is 0 unless
a threshold is missed (1) or over 5% of the trials end in a lab error (4).

With --against, only the candidate runs, on the tasks and settings of a stored
base, until a verdict is decided. The output and the exit status are then those
of forge gate, and --trials is the most repeats to play.`,
		Example: `  forge evaluate
  forge evaluate tasks/ --trials 10 --min-success 0.9 --max-harm 0
  forge evaluate tasks/ --agent stdio -- python my_agent.py
  forge evaluate --against main --agent new.yaml
  forge evaluate --add-to main --agent old.yaml --trials 10`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(base.check(cmd), spread.check(cmd)); err != nil {
				return err
			}
			switch {
			case box.given(cmd):
				return evaluateInContainer(cmd, args, &flags, &base, &box)
			case base.against != "":
				return base.gateCandidate(cmd, args, &flags)
			case base.addTo != "":
				return base.addRepeats(cmd, args, &flags)
			}
			options, err := spread.options(cmd, args, &flags)
			if err != nil {
				return err
			}
			options.Shard = spread.shard
			if err := spread.requireSolutions(cmd, options); err != nil {
				return err
			}
			if options, err = withSolutions(cmd, options, nil); err != nil {
				return err
			}
			takesTurns := func(task benchmarks.Task) bool { return task.Site.TakesTurns() }
			if i := slices.IndexFunc(options.Tasks, takesTurns); i >= 0 && spread.shard != "" {
				printNote(cmd, "shards do not take turns at the site of "+options.Tasks[i].ID+
					"; give each its own copy of the app, or run one at a time")
			}
			if cmd.Flags().Changed("temporal") {
				c, err := spread.connect(cmd, printNote)
				if err != nil {
					return err
				}
				defer c.Close()
				options.Delegate = c.Delegate(options, spread.silence)
			}
			run, err := runTrials(cmd, options)
			if err != nil {
				return err
			}
			return run.conclude(cmd, &base.criteria.floors)
		},
	}
	flags.bind(cmd)
	base.bind(cmd)
	spread.bind(cmd)
	box.bind(cmd, "run the whole evaluation in a container of this local `IMAGE`")
	return cmd
}

// finishedRun is what `forge evaluate --json` prints.
type finishedRun struct {
	Dir      string `json:"run"`
	Complete bool   `json:"complete"`
	// Planned counts the trials of this folder: in a shard, its share.
	Planned int        `json:"planned"`
	Shard   plan.Shard `json:"shard,omitzero"`
	// Missed says which thresholds were missed.
	Missed  []string       `json:"missed,omitempty"`
	Skipped []plan.Skipped `json:"skipped,omitempty"`
	// Learned is by task, and Untested says which mutants did not run for want of a solution.
	Learned  map[string]*plan.Learned `json:"learned,omitempty"`
	Untested []string                 `json:"untested,omitempty"`
	metrics.Summary

	// base is the stored base that the run adds repeats to, if it does.
	base string
	plan *plan.Plan
}

// runTrials runs trials while it shows their progress, and writes the reports.
// An interrupted run is returned too, if it got as far as its folder.
func runTrials(cmd *cobra.Command, options experiments.Options) (finishedRun, error) {
	warnOfOpenSites(cmd, options)
	meter := newMeter(cmd.ErrOrStderr())
	options.Progress = meter.update
	progress, err := experiments.Run(cmd.Context(), options)
	meter.close()
	if interrupted := cmd.Context().Err(); err != nil && (progress.Dir == "" || !errors.Is(err, interrupted)) {
		return finishedRun{}, err
	}
	return reportRun(cmd, progress.Dir)
}

// reportRun writes the reports of a run that has just been closed.
func reportRun(cmd *cobra.Command, dir string) (finishedRun, error) {
	run := finishedRun{Dir: dir}
	p, err := plan.Read(run.Dir)
	if err != nil {
		return run, err
	}
	rows, err := runfolder.Rows(run.Dir)
	if err != nil {
		return run, err
	}
	run.Summary, run.Skipped = metrics.Summarize(rows), p.Skipped
	run.Complete, run.Planned, run.Shard = len(rows) == p.Size(), p.ShareSize(), p.Shard
	run.plan = p
	run.Learned, run.Untested = p.Learned, p.Untested()
	printLearned(cmd, p)
	printSkipped(cmd, p.Skipped)
	printModelNotes(cmd, p.Policy, rows)
	lost, err := runfolder.ReadLost(dir)
	if err != nil {
		return run, err
	}
	if len(lost) > 0 {
		printNote(cmd, dir+": "+runfolder.DescribeLost(lost))
	}
	if !container.Inside() { // the history is the host's
		warnOfHistory(cmd, history.Log{}.AddRun(run.Dir, p, run.Summary))
	}
	return run, report.Write(run.Dir)
}

// conclude prints the run, and holds it to the thresholds.
func (r finishedRun) conclude(cmd *cobra.Command, limits *thresholds) (err error) {
	r.Missed = limits.missed(r.Summary)
	out := cmd.OutOrStdout()
	if wantsJSON(cmd) {
		err = printJSON(out, r)
	} else if err = report.Terminal(out, r.plan, r.Summary, r.Dir, r.base); err == nil && !r.Shard.Whole() {
		_, err = fmt.Fprintf(out, "  This is only %s. Join all of them with: forge merge SHARD...\n", r.Shard)
	}
	if err != nil {
		return err
	}
	return r.exit(cmd)
}

// exit says on standard error why the run is no success, if it is not.
func (r finishedRun) exit(cmd *cobra.Command) error {
	switch {
	case r.Trials < r.Planned:
		cmd.PrintErrf("forge: interrupted after %d of %d trials; to continue, repeat the command with --out %s --resume\n", r.Trials, r.Planned, r.Dir)
		return exitInterrupted
	case metrics.TooManyLabErrors(r.LabErrors, r.Trials):
		cmd.PrintErrf("forge: the lab failed in %d of %d trials, so this run says little about the agent\n", r.LabErrors, r.Trials)
		return exitLabFailed
	case len(r.Missed)+len(r.Untested) > 0:
		for _, missed := range slices.Concat(r.Missed, r.Untested) {
			cmd.PrintErrln("forge: " + escape.Line(missed))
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

func mergeCommand() *cobra.Command {
	var out string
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
			return run.conclude(cmd, &limits)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the run folder (default: a new one in .forge/runs)")
	bindJSON(cmd)
	limits.bind(cmd)
	return cmd
}
