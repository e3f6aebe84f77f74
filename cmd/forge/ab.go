package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/gate/prereg"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/trial"
)

type abFlags struct {
	run                   runFlags
	protocol              protocolFlags
	output                verdictFlags
	base, candidate, plan string
	holdout, noReuse      bool
}

func abCommand() *cobra.Command {
	var f abFlags
	cmd := &cobra.Command{
		Use:   "ab --base POLICY --candidate POLICY [TASK...]",
		Short: "Run two policies side by side, and gate them",
		Long: `Run a base and a candidate on the same trials, interleaved and under equal
settings, then gate them. It stops as soon as the verdict is decided. A POLICY
is a policy file, or any other value of evaluate's --agent.

The exit status is that of forge gate, or 4 if the lab failed in over 5% of an
arm's trials.`,
		Example: `  forge ab --base old.yaml --candidate new.yaml tasks/ --trials 20 --max-time 30m
  forge ab --plan forge-plan.json --candidate new.yaml --holdout`,
		RunE: f.compare,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "the `POLICY` to compare with")
	flags.StringVar(&f.candidate, "candidate", "", "the `POLICY` under test")
	flags.StringVar(&f.plan, "plan", "", "carry out the plan in `FILE`, from forge plan")
	flags.BoolVar(&f.holdout, "holdout", false, "if the candidate passes, confirm it on the plan's holdout")
	flags.BoolVar(&f.noReuse, "no-reuse", false, "ask the model for every reply, even where the twin trial sent the same request")
	f.run.bind(cmd)
	f.protocol.bind(cmd)
	f.output.bind(cmd)
	flags.Lookup("agent").Hidden = true
	flags.Lookup("out").Usage = "the folder for both runs and the verdict (default: a new one in .forge/runs)"
	flags.Lookup("max-cost").Usage = "what a model may spend in each arm, in `USD`"
	return cmd
}

func (f *abFlags) compare(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("agent") {
		return errors.New("name the agents with --base and --candidate, not --agent")
	}
	var options experiments.ABOptions
	var p *prereg.Plan
	var err error
	if f.plan == "" {
		options, err = f.options(cmd, args)
	} else {
		p, options, err = f.plannedOptions(cmd, args)
	}
	if err != nil {
		return err
	}
	meter := newComparisonMeter(cmd.ErrOrStderr(), options.Jobs, "")
	options.Progress = meter.update
	result, dir, err := gate.Run(cmd.Context(), options)
	meter.close()
	if err != nil {
		return interruptedAB(cmd, dir, err)
	}
	printLearned(cmd, result.Sides[0].Evidence.Plan)
	printSkipped(cmd, result.Sides[0].Evidence.Plan.Skipped)
	for _, side := range result.Sides {
		printModelNotes(cmd, side.Evidence.Plan.Policy, side.Evidence.Rows)
		if options.MaxTokens > 0 && !slices.ContainsFunc(side.Evidence.Rows, func(r trial.Result) bool { return r.Usage != nil }) {
			printNote(cmd, "the agent in "+side.Path+" reports no tokens, so --max-tokens did not count it")
		}
	}
	if err := f.record(cmd, dir, result); err != nil {
		return err
	}
	if !f.holdout || !result.Verdict.Passes() {
		return f.finish(cmd, finishedAB{Result: result, Dir: dir})
	}
	cmd.PrintErrf("%s on the main stage; confirming on the holdout\n", result.Verdict)
	meter = newMeter(cmd.ErrOrStderr())
	confirmed, err := p.Confirm(cmd.Context(), options.Candidate, dir, meter.update)
	meter.close()
	if err != nil {
		return interruptedAB(cmd, dir, err)
	}
	if err := f.record(cmd, filepath.Join(dir, prereg.HoldoutDir), confirmed); err != nil {
		return err
	}
	return f.finish(cmd, finishedAB{Result: confirmed, Dir: dir, Main: &result})
}

func (f *abFlags) options(cmd *cobra.Command, args []string) (options experiments.ABOptions, err error) {
	switch {
	case f.holdout:
		return options, errors.New("--holdout needs --plan, a plan that set something aside")
	case f.base == "" || f.candidate == "":
		return options, errors.New("ab needs --base and --candidate, or --plan; see forge ab --help")
	}
	protocol, err := f.protocol.protocol()
	if err != nil {
		return options, err
	}
	names, command := splitCommand(cmd, args)
	suite, err := f.run.suite(cmd, names)
	if err != nil {
		return options, err
	}
	suite.NoReuse = f.noReuse
	if suite.Agent, err = f.run.setup().Load(cmd.Context(), f.base, command, suite.Tasks); err != nil {
		return options, fmt.Errorf("--base: %w", err)
	}
	candidate, err := f.run.setup().Load(cmd.Context(), f.candidate, command, suite.Tasks)
	if err != nil {
		return options, fmt.Errorf("--candidate: %w", err)
	}
	suite, err = withSolutions(cmd, suite, &candidate)
	return prereg.Options(suite, candidate, protocol), err
}

// frozenFlags are those whose values a plan fixes.
var frozenFlags = slices.Concat([]string{
	"base", "trials", "seed", "mutations", "wordings", "guard", "screenshots", "isolation", "allow-env", "gateway",
}, protocolFlagNames)

// plannedOptions loads a plan's inputs as they are now, for its main stage.
func (f *abFlags) plannedOptions(cmd *cobra.Command, args []string) (p *prereg.Plan, options experiments.ABOptions, err error) {
	if name := firstGiven(cmd, frozenFlags...); name != "" {
		return nil, options, fmt.Errorf("the plan fixes --%s; leave it out, or freeze a new plan", name)
	}
	if len(args) > 0 {
		return nil, options, errors.New("the plan fixes the tasks and the commands; name none")
	}
	if p, err = prereg.Read(f.plan); err != nil {
		return nil, options, err
	}
	suite, err := f.run.suite(cmd, p.TaskNames())
	if err != nil {
		return nil, options, err
	}
	suite.NoReuse = f.noReuse
	options, err = p.Load(cmd.Context(), suite, f.run.setup(), f.candidate)
	if err == nil && f.holdout {
		err = p.CanConfirm(suite)
	}
	return p, options, err
}

func interruptedAB(cmd *cobra.Command, dir string, err error) error {
	if dir == "" || cmd.Context().Err() == nil {
		return err
	}
	cmd.PrintErrf("forge: interrupted; to continue, repeat the command with --out %s --resume\n", dir)
	return exitInterrupted
}

// record writes the reports of one stage, and puts its verdict on record.
func (f *abFlags) record(cmd *cobra.Command, dir string, result gate.Result) error {
	if !f.output.noHistory {
		warnOfHistory(cmd, history.Log{}.AddOnce(history.OfVerdict(result)))
	}
	return report.WriteVerdict(dir, result)
}

// finishedAB is what `forge ab --json` prints: the last stage's verdict.
type finishedAB struct {
	gate.Result
	Dir string `json:"run"`
	// Main is the main stage's, when the verdict is the holdout's.
	Main *gate.Result `json:"main_stage,omitempty"`
}

func (f *abFlags) finish(cmd *cobra.Command, ab finishedAB) error {
	text := f.output.text(ab.Result)
	if ab.Main != nil {
		text = "On the holdout:\n\n" + text + "\nOn the main stage:\n\n" + f.output.text(*ab.Main)
	}
	if err := printResult(cmd, ab, text); err != nil {
		return err
	}
	if ab.LabFailed() {
		worst := max(ab.BaseLabErrors, ab.CandidateLabErrors)
		cmd.PrintErrf("forge: the lab failed in %d of an arm's %d trials, so this comparison says little about the agents\n", worst, ab.Pairs)
		return exitLabFailed
	}
	return f.output.exit(ab.Comparison)
}
