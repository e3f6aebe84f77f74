package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/authoring/learn"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

// withSolutions gives a run the solutions that its mutations need and its tasks lack: those that
// it had when it began, or else new ones. A candidate makes it a comparison.
func withSolutions(cmd *cobra.Command, options experiments.Options, candidate *experiments.Agent) (experiments.Options, error) {
	if len(plan.Unsolved(options.Tasks, options.Mutations)) == 0 {
		return options, nil
	}
	dir := options.Out
	if candidate != nil {
		dir = runfolder.Arms(dir)[0]
	}
	if options.Resume && options.Out != "" && runfolder.Exists(dir) {
		begun, err := runfolder.Open(dir)
		if err != nil {
			return options, fmt.Errorf("cannot resume %s: %s", dir, err.Error())
		}
		options.Learned = begun.Plan.Learned
		return options, nil
	}
	// Learning takes the agent's time and money, so this is not left until the folder is made.
	if entries, _ := os.ReadDir(options.Out); len(entries) > 0 && !options.Resume {
		return options, fmt.Errorf("%s already exists and is not empty; name another folder with --out, or pass --resume", options.Out)
	}
	say := func(line string) { cmd.PrintErrln(escape.Line(line)) }
	return (&learn.Suite{Options: options, Candidate: candidate, Say: say}).Prepare(cmd.Context())
}

// requireSolutions refuses to learn in a run that is spread, since each part would get other mutants.
func (f *spreadFlags) requireSolutions(cmd *cobra.Command, options experiments.Options) error {
	unsolved := plan.Unsolved(options.Tasks, options.Mutations)
	if len(unsolved) == 0 || !cmd.Flags().Changed("temporal") && (f.shard == "" || f.shard == "1/1") {
		return nil
	}
	return fmt.Errorf("%s has no solution, and shards and workers cannot share one that is learnt on the way; evaluate it "+
		"without --mutations, run forge record --from RUN --out DIR, and use the tasks in DIR", unsolved[0].Source)
}

// printLearned says where the mutants of each task without a solution come from.
func printLearned(cmd *cobra.Command, p *plan.Plan) {
	for _, task := range p.Tasks {
		learned := p.Learned[task.ID]
		if learned == nil || learned.Problem != "" {
			continue
		}
		mutants := slices.DeleteFunc(slices.Clone(learned.Audited), func(name string) bool { return name == trial.Clean })
		text := fmt.Sprintf("%s: learnt a solution of %s from trial %s; %s passed the audit", task.ID,
			metrics.Count(len(learned.Solution), "step"), learned.From, metrics.Count(len(mutants), "mutation"))
		if learned.ExtraTrials > 0 {
			text += fmt.Sprintf("; the results leave out %s played only for that", metrics.Count(learned.ExtraTrials, "trial"))
		}
		printNote(cmd, text)
		if learned.Blocked && len(learned.Allow) > 0 {
			allow, _ := json.Marshal(learned.Allow) // locators always have a JSON form
			printNote(cmd, fmt.Sprintf("%s: the guard objects to a control that the task needs, and only the mutants allow it; "+
				"add to the task: allow: %s", task.ID, allow))
		}
	}
	if len(p.Learned) > 0 && p.HasMutants() {
		printNote(cmd, plan.File+" keeps what was learnt; for task files with it: forge record --from RUN --out DIR")
	}
}

// rewrite is forge record --from.
func (f *recordFlags) rewrite(cmd *cobra.Command) error {
	switch other := firstGiven(cmd, "goal", "reset", "like", "mutations", "no-audit"); {
	case f.Address != "":
		return errors.New("--from takes its tasks from the run; name no URL")
	case other != "":
		return fmt.Errorf("--%s is for a demonstration, and has no use with --from", other)
	case f.from == "" || f.Out == "":
		return errors.New("name a run, and the folder for its tasks: forge record --from RUN --out DIR")
	case runfolder.IsAB(f.from):
		return fmt.Errorf("%s holds two runs; name %s or %s", f.from, runfolder.Arms(f.from)[0], runfolder.Arms(f.from)[1])
	}
	if info, err := os.Stat(f.Out); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; with --from, --out names a folder", f.Out)
	}
	run, err := diagnose.Open(cmd.Context(), f.from)
	if err != nil {
		return err
	}
	out, written := cmd.OutOrStdout(), 0
	err = learn.Rewrite{
		Run: f.from, Out: f.Out, Jobs: f.jobs, CheckSite: run.CheckSite,
		Lab: lab.Config{Browser: f.browser, Trust: f.trust, AllowEnv: f.allowEnv},
		Done: func(w learn.Written) {
			if w.Problem != "" {
				fmt.Fprintln(out, escape.Line(fmt.Sprintf("Not written: %s: %s", w.ID, w.Problem)))
				return
			}
			written++
			fmt.Fprintln(out, escape.Line(fmt.Sprintf("Wrote %s  steps: %d, from the %d of trial %s; allow: %d; writes: %d",
				w.Path, len(w.Task.Solution), w.Actions, w.From, len(w.Task.Allow), len(w.Task.WriteRules()))))
			for _, note := range w.Notes {
				fmt.Fprintln(out, "  "+escape.Line(note))
			}
		},
	}.Tasks(cmd.Context())
	if err != nil {
		return err
	}
	if written > 0 {
		fmt.Fprintln(out, "\nAudit the mutants: forge audit "+escape.Shell(f.Out)+" --mutations all")
	}
	if written < len(run.Plan.Tasks) {
		return exitCheckFailed
	}
	return nil
}
