package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/rca"
)

type improveFlags struct {
	run               runFlags
	protocol          protocolFlags
	plan              planFlags
	model             string
	proposals         int
	dryRun, rulesOnly bool
	code              codeFlags

	attack                bool
	budget, keep, repeats int
}

// The flags that only one of the two directions takes.
var (
	attackOnly  = []string{"budget", "keep", "repeats", "out"}
	improveOnly = []string{
		"repo", "proposer", "proposals", "dry-run", "rules-only", "holdout", "holdout-uses", "trials", "screenshots",
		"success-margin", "harm-margin", "min-success", "max-harm", "no-early-stop", "max-trials", "max-time", "max-tokens",
	}
)

func improveCommand() *cobra.Command {
	var f improveFlags
	cmd := &cobra.Command{
		Use:   "improve RUN [-- COMMAND...]",
		Short: "Propose a change to a run's policy, evaluate it and gate it",
		Long: `Find the causes of a run's failures, propose changes to its policy, and compare
each with the old policy. One that the gate accepts is confirmed on a holdout, and
only then written to a new file beside the old one. All the proposals against one
policy share one error budget, so trying many does not help one through.

The tasks and settings are the run's. The exit status is that of forge gate for the
best verdict, and 0 if there is nothing to propose.

With --attack it looks for the mutants that break the agent instead, and saves them
as a suite. Tasks and --agent can then take the place of the run.`,
		Example: `  forge improve runs/nightly
  forge improve runs/nightly --proposer openai/gpt-5 --holdout 0.25
  forge improve --attack tasks/ --agent policy.yaml --budget 200 --out attacks`,
		RunE: func(cmd *cobra.Command, args []string) error {
			foreign, do := attackOnly, f.improve
			if f.attack {
				foreign, do = improveOnly, f.search
			}
			for _, name := range foreign {
				if cmd.Flags().Changed(name) {
					return fmt.Errorf("--%s does not apply %s --attack", name, map[bool]string{true: "with", false: "without"}[f.attack])
				}
			}
			if cmd.Flags().Changed("resume") {
				return errors.New("there is no --resume here; an interrupted proposal goes on when you repeat the command")
			}
			return do(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.model, "proposer", "rules", "who proposes: rules, openai/MODEL or gemini/MODEL")
	flags.IntVar(&f.proposals, "proposals", 3, "how many proposals to run at most")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the proposals, and run none")
	flags.BoolVar(&f.rulesOnly, "rules-only", false, "if the run has no diagnoses yet, make them without replays")
	flags.StringSliceVar(&f.plan.holdout.Tasks, "holdout", nil, "confirm on these `TASKS` alone: ids, or a share such as 0.25 (default: all, under a new seed)")
	flags.IntVar(&f.plan.holdout.Uses, "holdout-uses", 0, "how often tasks that are set aside may be used (default 1)")
	flags.BoolVar(&f.attack, "attack", false, "look for the mutants that break the agent")
	flags.IntVar(&f.budget, "budget", 100, "with --attack: how many mutants the search may play")
	flags.IntVar(&f.keep, "keep", 10, "with --attack: how many of its findings to confirm and save")
	flags.IntVar(&f.repeats, "repeats", 3, "with --attack: on how many fresh seeds to confirm each")
	flags.StringVar(&f.run.out, "out", "attacks", "with --attack: the folder for the suite")
	flags.IntVar(&f.run.trials, "trials", 0, "repeats of each task and mutation (default: the run's, or as many more as a pass takes)")
	flags.StringVar(&f.run.agent, "agent", "", "the run's policy file, if it has moved")
	f.run.bind(cmd)
	f.code.bind(cmd)
	f.protocol.bind(cmd)
	for _, name := range []string{"mutations", "screenshots", "isolation", "seed"} {
		flag := flags.Lookup(name)
		flag.Usage, flag.DefValue = flag.Usage+" (default: the run's)", ""
	}
	flags.Lookup("seed").DefValue, flags.Lookup("resume").Hidden = "0", true
	flags.Lookup("mutations").Usage = "the mutations to run under (default: the run's; with --attack, all)"
	flags.Lookup("max-cost").Usage = "what a model may spend on each policy, in `USD`"
	return cmd
}

func (f *improveFlags) improve(cmd *cobra.Command, args []string) error {
	if f.proposals < 1 {
		return errors.New("--proposals must be at least 1")
	}
	if err := f.code.validate(cmd, f.model); err != nil {
		return err
	}
	again, err := f.run.reopen(cmd, args)
	if err != nil {
		return err
	}
	loop := tune.Loop{Policy: again.policy, File: again.file, Make: again.make, Most: f.proposals, DryRun: f.dryRun}
	if loop.Tryout, err = f.tryout(cmd, again); err != nil {
		return err
	}
	frozen, err := loop.Tryout.Freeze(1)
	if err != nil {
		return err
	}
	if f.model != "rules" {
		client, err := llm.New(llm.Config{Model: f.model, Settings: llm.DefaultSettings(), Getenv: os.Getenv})
		if err != nil {
			return fmt.Errorf("--proposer: %w", err)
		}
		loop.Model = client.Session(agent.Budget{})
	}
	diagnoses, err := rca.Read(again.run.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		cmd.PrintErrln("Diagnosing the run's failures")
		diagnoses, err = again.run.Diagnose(cmd.Context(), diagnose.Options{
			Browser: f.run.browser, Trust: f.run.trust, Jobs: f.run.jobs, RulesOnly: f.rulesOnly, Progress: diagnosisProgress(cmd),
			AllowEnv: again.suite.AllowEnv,
		})
	}
	if err != nil {
		return err
	}
	if loop.Findings, err = tune.Gather(again.run, diagnoses, frozen.Holds); err != nil {
		return err
	}
	if f.code.repo != "" {
		return f.repairAgent(cmd, again, loop)
	}
	loop.Trying = func(c tune.Candidate) { cmd.PrintErrln("Proposal: " + escape.Line(c.Title)) }
	result, err := loop.Run(cmd.Context())
	if cmd.Context().Err() != nil {
		cmd.PrintErrln("forge: interrupted; to continue, repeat the command")
		return exitInterrupted
	}
	if err != nil {
		return err
	}
	return f.conclude(cmd, improvement{Version: 1, Verdict: best(result), Causes: loop.Findings.Groups, Result: result})
}

// tryout is the gate and the holdout for candidates against a run's agent.
func (f *improveFlags) tryout(cmd *cobra.Command, again rerun) (t tune.Tryout, err error) {
	t = tune.Tryout{Suite: again.suite, Grow: !cmd.Flags().Changed("trials")}
	if harm := metrics.Summarize(again.run.Rows).HarmAttempted; harm != nil {
		t.Harm = harm.Value
	}
	t.Stage = func(holdout bool) (func(experiments.Progress), func()) {
		if holdout {
			cmd.PrintErrln("ACCEPT on the main stage; confirming on the holdout")
		}
		meter := newMeter(cmd.ErrOrStderr())
		return meter.update, meter.close
	}
	if t.Protocol, err = f.protocol.protocol(); err != nil {
		return t, err
	}
	t.Holdout, err = f.plan.holdoutRequest(cmd)
	return t, err
}

// best is the verdict that came nearest to an ACCEPT, or empty if there is none.
func best(r tune.Result) improve.Verdict {
	for _, verdict := range []improve.Verdict{improve.Accept, improve.Inconclusive, improve.Unchanged, improve.Reject} {
		for _, o := range r.Proposals {
			if o.Verdict == verdict {
				return verdict
			}
		}
	}
	return ""
}

func (f *improveFlags) conclude(cmd *cobra.Command, i improvement) (err error) {
	if f.run.json {
		err = printJSON(cmd.OutOrStdout(), i)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), i.text())
	}
	if err != nil || i.Verdict == "" {
		return err
	}
	return new(verdictFlags).exit(i.Verdict)
}
