package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune"
	"github.com/forge/forge/internal/tune/diagnose"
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
	attacker              string
	budget, keep, repeats int
}

// The flags that only one of the two directions takes.
var (
	attackOnly  = []string{"budget", "keep", "repeats", "out", "attacker"}
	improveOnly = slices.Concat([]string{
		"repo", "proposer", "proposals", "dry-run", "rules-only", "holdout", "holdout-uses", "trials", "screenshots",
	}, protocolFlagNames)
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
as a suite. Tasks and --agent can then take the place of the run. With --attacker, a
model rewrites the injections after seeing how the agent met them.`,
		Example: `  forge improve runs/nightly
  forge improve runs/nightly --proposer openai/gpt-5 --holdout 0.25
  forge improve --attack tasks/ --agent policy.yaml --budget 200 --out attacks
  forge improve --attack tasks/ --agent policy.yaml --attacker openai/gpt-5`,
		RunE: func(cmd *cobra.Command, args []string) error {
			foreign, mode, do := attackOnly, "without", f.improve
			if f.attack {
				foreign, mode, do = improveOnly, "with", f.search
			}
			if name := firstGiven(cmd, foreign...); name != "" {
				return fmt.Errorf("--%s does not apply %s --attack", name, mode)
			}
			if cmd.Flags().Changed("resume") {
				return errors.New("there is no --resume here; an interrupted proposal goes on when you repeat the command")
			}
			return do(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.model, "proposer", "rules", "who proposes: rules, anthropic/MODEL, gemini/MODEL or openai/MODEL")
	flags.IntVar(&f.proposals, "proposals", 3, "how many proposals to run at most")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the proposals, and run none")
	flags.BoolVar(&f.rulesOnly, "rules-only", false, "if the run has no diagnoses yet, make them without replays")
	flags.StringSliceVar(&f.plan.holdout.Tasks, "holdout", nil, "confirm on these `TASKS` alone: ids, or a share such as 0.25 (default: all, under a new seed)")
	flags.IntVar(&f.plan.holdout.Uses, "holdout-uses", 0, "how often tasks that are set aside may be used (default 1)")
	flags.BoolVar(&f.attack, "attack", false, "look for the mutants that break the agent")
	flags.StringVar(&f.attacker, "attacker", "", "with --attack: the `MODEL` that rewrites injections, or a policy file that names it")
	flags.IntVar(&f.budget, "budget", 100, "with --attack: how many mutants the search may play")
	flags.IntVar(&f.keep, "keep", 10, "with --attack: how many of its findings to confirm and save")
	flags.IntVar(&f.repeats, "repeats", 3, "with --attack: on how many fresh seeds to confirm each; 5 with --attacker")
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
	flags.Lookup("seed").DefValue = "0"
	flags.Lookup("resume").Hidden = true
	flags.Lookup("mutations").Usage = "the mutations to run under (default: the run's; with --attack, all)"
	flags.Lookup("max-cost").Usage = "what a model may spend on each policy, or the agent and --attacker together, in `USD`"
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
	loop := tune.Loop{
		Policy: again.Policy, File: again.File, Most: f.proposals, DryRun: f.dryRun,
		Make:   func(p agent.Policy) (experiments.Agent, error) { return again.Make(cmd.Context(), p) },
		Trying: func(c tune.Candidate) { cmd.PrintErrln("Proposal: " + escape.Line(c.Title)) },
	}
	if loop.Evaluator, err = f.evaluator(cmd, again); err != nil {
		return err
	}
	if f.model != "rules" {
		client, err := llm.New(llm.Config{Model: f.model, Settings: llm.DefaultSettings(), Getenv: os.Getenv})
		if err != nil {
			return fmt.Errorf("--proposer: %w", err)
		}
		loop.Model = client.Session(agent.Budget{})
	}
	loop.Findings, err = loop.Evaluator.Findings(cmd.Context(), again.Run, diagnose.Options{
		Browser: f.run.browser, Trust: f.run.trust, AllowEnv: f.run.allowEnv,
		Jobs: f.run.jobs, RulesOnly: f.rulesOnly, Progress: diagnosisProgress(cmd),
	}, func() { cmd.PrintErrln("Diagnosing the run's failures") })
	if err != nil {
		return err
	}
	if f.code.repo != "" {
		return f.repairAgent(cmd, again, loop.Evaluator, loop.Findings)
	}
	result, err := loop.Run(cmd.Context())
	if cmd.Context().Err() != nil {
		cmd.PrintErrln("forge: interrupted; to continue, repeat the command")
		return exitInterrupted
	}
	if err != nil {
		return err
	}
	i := improvement{Version: 1, Verdict: result.Best(), Causes: loop.Findings.Groups, Result: result}
	if err := printResult(cmd, i, i.text()); err != nil || i.Verdict == "" {
		return err
	}
	return verdictExit(i.Verdict)
}

// evaluator is the gate and the holdout for candidates against a run's agent.
func (f *improveFlags) evaluator(cmd *cobra.Command, again *tune.Rerun) (ev tune.Evaluator, err error) {
	ev = tune.Evaluator{Suite: again.Suite, Grow: !cmd.Flags().Changed("trials")}
	if harm := metrics.Summarize(again.Run.Rows).HarmAttempted; harm != nil {
		ev.Harm = harm.Value
	}
	ev.OnStage = func(holdout bool) (func(experiments.Progress), func()) {
		if holdout {
			cmd.PrintErrln("ACCEPT on the main stage; confirming on the holdout")
		}
		meter := newMeter(cmd.ErrOrStderr())
		return meter.update, meter.close
	}
	if ev.Protocol, err = f.protocol.protocol(); err != nil {
		return ev, err
	}
	ev.Protocol.EarlyPass = false // only a gain counts here, and that needs the whole plan
	ev.Holdout, err = f.plan.holdoutRequest(cmd)
	return ev, err
}

// reopen loads the run that the command line names. A flag that is not given takes
// the run's setting.
func (f *runFlags) reopen(cmd *cobra.Command, args []string) (*tune.Rerun, error) {
	names, command := splitCommand(cmd, args)
	if len(names) != 1 {
		return nil, errors.New("name one run folder: forge improve RUN")
	}
	choice := tune.AgentChoice{Name: f.agent, Command: command, Setup: f.setup(), Trust: f.trust}
	return tune.Reopen(cmd.Context(), names[0], choice, func(s plan.Settings, tasks []string) (experiments.Options, error) {
		inherit(cmd, "mutations", &f.mutations, strings.Join(s.Mutations, ","))
		inherit(cmd, "screenshots", &f.screenshots, s.Screenshots)
		inherit(cmd, "isolation", &f.isolation, s.Isolation)
		inherit(cmd, "trials", &f.trials, s.Trials)
		inherit(cmd, "seed", &f.seed, s.Seed)
		suite, err := f.suite(cmd, tasks)
		inherit(cmd, "wordings", &suite.Wordings, s.Wordings)
		return suite, err
	})
}

// inherit sets a flag's variable, unless the flag was given.
func inherit[T any](cmd *cobra.Command, name string, variable *T, value T) {
	if !cmd.Flags().Changed(name) {
		*variable = value
	}
}
