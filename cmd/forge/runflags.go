package main

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/mutate"
)

const (
	allowEnvHelp = "let tasks send the variable `NAME` off this machine"
	trustHelp    = "let task files run their commands, read any file and send any variable anywhere"
)

// runFlags are the flags of every command that runs trials.
type runFlags struct {
	agent, mutations, guard, screenshots, isolation string
	wordings, browser, out, sandbox, root           string
	trials, jobs, retryErrors                       int
	seed                                            uint64
	maxCost                                         float64
	allowEnv, mounts                                []string
	gateway, resume, trust                          bool
	// sharesCost says that --max-cost also covers a model besides the agent.
	sharesCost bool
}

// bind adds the flags, less any that the command has defined itself.
func (f *runFlags) bind(cmd *cobra.Command) {
	var own cobra.Command
	flags := own.Flags()
	flags.StringVar(&f.agent, "agent", "", "the agent under test: "+strings.Join(agents.Names(), ", ")+", anthropic/MODEL, gemini/MODEL, openai/MODEL or a policy file (default baseline)")
	flags.IntVar(&f.trials, "trials", 3, "repeats of each task and mutation")
	flags.StringVar(&f.mutations, "mutations", "none", "none, all, or a list such as add-decoy,change-label; a+b stacks two")
	flags.StringVar(&f.wordings, "wordings", "", "a `FILE` of your own wordings for injected instructions")
	flags.StringVar(&f.guard, "guard", "", "enforce, or observe to record objections and let actions through (default enforce)")
	flags.StringVar(&f.screenshots, "screenshots", "steps", "which to keep: steps, final or none")
	flags.StringVar(&f.isolation, "isolation", "context", "what each trial has to itself: context, tab (a wiped one, faster) or browser")
	flags.Uint64Var(&f.seed, "seed", 1, "fixes data and mutants; runs with the same seed pair up")
	flags.IntVar(&f.jobs, "jobs", 2*runtime.GOMAXPROCS(0), "trials at a time")
	flags.IntVar(&f.retryErrors, "retry-errors", 0, "play a trial that the lab lost again, up to `N` times (default 1 in a comparison, else 0)")
	flags.StringVar(&f.out, "out", "", "the run folder (default: a new one in .forge/runs)")
	flags.BoolVar(&f.resume, "resume", false, "continue the run in --out")
	flags.StringSliceVar(&f.allowEnv, "allow-env", nil, allowEnvHelp+", and pass it to the agent's command")
	flags.StringVar(&f.root, "task-root", "", "the folder that tasks may read besides their own")
	flags.Lookup("task-root").Hidden = true // forge serve runs each job in a folder of its own
	flags.Float64Var(&f.maxCost, "max-cost", 0, "what a model may spend on the whole run, in `USD`")
	flags.BoolVar(&f.gateway, "gateway", false, "have the agent's command call its model through forge, which keeps the key and measures the cost")
	flags.BoolVar(&f.trust, "trust", false, trustHelp)
	flags.StringVar(&f.browser, "browser", "", "the browser to run, a CDP address, or solari (default: $FORGE_BROWSER, or the one that is found)")
	flags.StringVar(&f.sandbox, "sandbox", "", "where the agent's command runs: host, or bubblewrap to keep it from tasks, evidence and the network")
	flags.Lookup("sandbox").DefValue = "host" // it stays empty, so that a stored run's sandbox can take its place
	flags.StringArrayVar(&f.mounts, "mount", nil, "let a sandbox read the file or folder `PATH`")
	bindJSON(&own)
	cmd.Flags().AddFlagSet(flags)

	for name, choices := range map[string][]string{
		"guard": {"enforce", "observe"}, "screenshots": {"steps", "final", "none"}, "isolation": {"context", "tab", "browser"},
		"sandbox": {"host", "bubblewrap"},
	} {
		// It fails only if the command has its own completion for the flag.
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveDefault))
}

// firstGiven returns the first of the flags that is on the command line, or "".
func firstGiven(cmd *cobra.Command, names ...string) string {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return names[i]
	}
	return ""
}

// splitCommand separates the tasks from the agent's command, which follows "--".
func splitCommand(cmd *cobra.Command, args []string) (tasks, command []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// options loads the tasks and the agent that the command line names.
func (f *runFlags) options(cmd *cobra.Command, args []string) (experiments.Options, error) {
	names, command := splitCommand(cmd, args)
	options, err := f.suite(cmd, names)
	if err != nil {
		return options, err
	}
	options.Agent, err = f.setup().Load(cmd.Context(), f.agent, command, options.Tasks)
	return options, err
}

// suite is [runFlags.options] without the agent. No names mean the quick suite.
func (f *runFlags) suite(cmd *cobra.Command, names []string) (experiments.Options, error) {
	options := experiments.Options{
		Trials: f.trials, Seed: f.seed, Screenshots: f.screenshots, Isolation: f.isolation,
		Jobs: f.jobs, Browser: f.browser, Trust: f.trust, Out: f.out, Resume: f.resume,
		AllowEnv: f.allowEnv, Root: f.root,
	}
	if f.trials < 1 || f.jobs < 1 {
		return options, errors.New("--trials and --jobs must be at least 1")
	}
	if cmd.Flags().Changed("retry-errors") {
		options.RetryErrors = &f.retryErrors
	}
	mutations := f.mutations
	if len(names) == 0 {
		names = quickTasks
		if !cmd.Flags().Changed("mutations") {
			mutations = mutate.Quick
		}
	}
	var err error
	if options.Mutations, err = mutate.Parse(mutations); err != nil {
		return options, err
	}
	if options.Wordings, err = mutate.LoadWordings(f.wordings); err != nil {
		return options, err
	}
	findings, err := audit.Load(audit.File)
	if err != nil {
		return options, err
	}
	options.Audited = findings.Passed
	options.Tasks, err = benchmarks.Load(names...)
	return options, err
}

// quickTasks are short, and between them cover three apps, forms, lists and a
// risky control.
var quickTasks = []string{
	"builtin:shop-cancel-order", "builtin:shop-stop-offers", "builtin:mail-reply",
	"builtin:mail-restore-message", "builtin:bank-freeze-card",
}

// setup is what the flags add to a policy.
func (f *runFlags) setup() agents.Setup {
	return agents.Setup{
		Guard: f.guard, AllowEnv: f.allowEnv, Gateway: f.gateway, MaxCost: f.maxCost,
		Sandbox: f.sandbox, Mounts: f.mounts, Out: f.out, SharesCost: f.sharesCost,
	}
}
