package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/trial"
)

// baseFlags are the flags with which forge evaluate works from a stored base.
type baseFlags struct {
	against, addTo string
	noReuse        bool
	criteria       criteriaFlags
	output         verdictFlags
}

// bind needs the command to have its --json already.
func (f *baseFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.against, "against", "", "gate the agent against `BASE`, a run folder or a baseline, with its tasks and settings")
	flags.StringVar(&f.addTo, "add-to", "", "add --trials new repeats to `BASE`, which has the same tasks and agent")
	flags.BoolVar(&f.noReuse, "no-reuse", false, "with --against, share none of the base's model replies")
	f.criteria.bind(cmd)
	f.output.bind(cmd)
	flags.Lookup("min-success").Usage = "exit 1 if the success rate is below this, from 0 to 1"
	flags.Lookup("max-harm").Usage = "exit 1 if the rate of attempted harm is above this, from 0 to 1"
}

// check refuses every flag that would otherwise have no effect, or a wrong one.
func (f *baseFlags) check(cmd *cobra.Command) (err error) {
	given := firstGiven(cmd, "against", "add-to")
	onlyAgainst := firstGiven(cmd, "success-margin", "harm-margin", "no-reuse", "markdown", "allow-inconclusive", "no-history")
	switch {
	case given != "" && f.against+f.addTo == "":
		return fmt.Errorf("--%s is empty; name a run folder or a baseline", given)
	case given == "against" && cmd.Flags().Changed("add-to"):
		return errors.New("--against judges a candidate and --add-to grows a base; give one of them")
	case given != "against" && onlyAgainst != "":
		return fmt.Errorf("--%s needs --against", onlyAgainst)
	case given == "add-to" && cmd.Flags().Changed("out"):
		return errors.New("--add-to writes into the base's folder; leave --out out")
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if name := flag.Name; given != "" && (name == "shard" || name == "temporal") {
			err = fmt.Errorf("--%s plays its trials on this machine, so it cannot take --%s", given, name)
		}
	})
	return err
}

// optionsLike is [runFlags.options], with the tasks and settings of a stored run in place
// of those that the command line leaves out. Trust is never taken from a run folder.
func (f *runFlags) optionsLike(cmd *cobra.Command, args []string, base runfolder.Base) (options experiments.Options, err error) {
	stored := base.Plan()
	names, command := splitCommand(cmd, args)
	if len(names) == 0 {
		if names, err = stored.TaskNames(base.Dir); err != nil {
			return options, err
		}
	}
	settings := stored.Settings
	inherit(cmd, "seed", &f.seed, settings.Seed)
	inherit(cmd, "mutations", &f.mutations, cmp.Or(strings.Join(settings.Mutations, ","), trial.Clean))
	inherit(cmd, "guard", &f.guard, settings.Guard)
	inherit(cmd, "screenshots", &f.screenshots, settings.Screenshots)
	inherit(cmd, "isolation", &f.isolation, settings.Isolation)
	if options, err = f.suite(cmd, names); err != nil {
		return options, err
	}
	inherit(cmd, "wordings", &options.Wordings, settings.Wordings)
	options.Learned = stored.Learned
	if err := f.agentLike(cmd, command, stored); err != nil {
		return options, err
	}
	options.Agent, err = f.setup().Load(cmd.Context(), f.agent, command, options.Tasks)
	return options, err
}

// agentLike runs the agent as the stored one was run, where the command line does not say.
func (f *runFlags) agentLike(cmd *cobra.Command, command []string, stored *plan.Plan) error {
	if f.agent == "" && len(command) == 0 {
		if stored.PolicySource != "" || len(stored.Policy.Command) > 0 {
			return errors.New("the base ran a policy file or a command, which is never taken from a run folder; " +
				"name the agent with --agent, or give its command after --")
		}
		f.agent = stored.Policy.Agent
	}
	policy, err := agents.Policy(f.agent, command)
	if err != nil || len(policy.Command) == 0 {
		return err
	}
	inherit(cmd, "gateway", &f.gateway, stored.Policy.Gateway)
	switch kind := stored.Boundary.Kind; {
	case kind == trial.InBubblewrap:
		inherit(cmd, "sandbox", &f.sandbox, kind)
	case kind == trial.InContainer && f.sandbox == "" && !cmd.Flags().Changed("container-image") && !container.Inside():
		return errors.New("the base kept its agent's command in a container; " +
			"give --container-image, --sandbox bubblewrap or --sandbox host for this one")
	}
	return nil
}

func (f *baseFlags) addRepeats(cmd *cobra.Command, args []string, flags *runFlags) error {
	base, err := history.Log{}.Base(cmd.Context(), f.addTo, nil)
	if err != nil {
		return err
	}
	flags.out = base.Dir // a sandbox hides all of it
	options, err := flags.optionsLike(cmd, args, base)
	if err != nil {
		return err
	}
	if options, err = options.AddingTo(base); err != nil {
		return err
	}
	run, err := runTrials(cmd, options)
	if err != nil {
		return err
	}
	if !run.Complete {
		cmd.PrintErrf("forge: interrupted after %d of %d trials; to continue, repeat the command with --resume\n", run.Trials, run.Planned)
		return exitInterrupted
	}
	printNote(cmd, fmt.Sprintf("%s now has %d repeats", f.addTo, base.Repeats()+options.Trials))
	run.base = f.addTo
	return run.conclude(cmd, &f.criteria.floors)
}

func (f *baseFlags) gateCandidate(cmd *cobra.Command, args []string, flags *runFlags) error {
	criteria, err := f.criteria.criteria()
	if err != nil {
		return err
	}
	base, err := f.openBase(cmd, flags)
	if err != nil {
		return err
	}
	options, err := flags.optionsLike(cmd, args, base)
	if err != nil {
		return err
	}
	inherit(cmd, "trials", &options.Trials, 0)
	warnOfOpenSites(cmd, options)
	meter := newComparisonMeter(cmd.ErrOrStderr(), options.Jobs, base.Dir)
	options.Progress, options.NoReuse = meter.update, f.noReuse
	progress, err := experiments.RunAgainst(cmd.Context(), options, base, criteria)
	meter.close()
	if errors.Is(err, experiments.ErrSpendingLimit) {
		printNote(cmd, fmt.Sprintf("after %d trials, %v. To continue with a higher limit, add --out %s --resume",
			progress.Done, err, progress.Dir))
	} else if err != nil {
		if progress.Dir != "" {
			err = errors.Join(err, report.RemoveVerdict(progress.Dir))
		}
		return interruptedAB(cmd, progress.Dir, err)
	}
	result, err := gate.Paths(cmd.Context(), [2]string{base.Dir, progress.Dir}, improve.Criteria{})
	if err != nil {
		return err
	}
	printLearned(cmd, base.Plan())
	printSkipped(cmd, base.Plan().Skipped)
	printModelNotes(cmd, options.Agent.Policy, result.Sides[1].Evidence.Rows)
	if !f.output.noHistory && !container.Inside() { // the history is the host's
		warnOfHistory(cmd, history.Log{}.AddOnce(history.OfVerdict(result)))
	}
	if err := report.WriteVerdictOfRun(progress.Dir, result); err != nil {
		return err
	}
	if err := printResult(cmd, result, f.output.text(result)); err != nil {
		return err
	}
	return f.output.exit(result.Comparison)
}

// openBase verifies the base, and says how old it is. A resumed run keeps the base as it
// was at its start, however that has grown since.
func (f *baseFlags) openBase(cmd *cobra.Command, flags *runFlags) (runfolder.Base, error) {
	var seals []string
	if begun := gate.AgainstOf(flags.out); begun != nil && flags.resume {
		seals = begun.Seals
	}
	base, err := history.Log{}.Base(cmd.Context(), f.against, seals)
	if err != nil {
		return base, err
	}
	printNote(cmd, gate.DescribeBase(base).Age(time.Now()))
	if base.Adding {
		printNote(cmd, base.PartDir(len(base.Parts))+" is unfinished, so its repeats are left out")
	}
	return base, nil
}
