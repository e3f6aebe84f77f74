package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/repair"
)

const defaultCommandTimeout = 10 * time.Minute

// repairFlags are the flags of every command that repairs.
type repairFlags struct {
	repair.Options
	container                containerFlags
	agent, strategy, sandbox string
	maxCost, input, output   float64
}

func (f *repairFlags) bind(cmd *cobra.Command, sandboxUsage string) {
	flags, usual := cmd.Flags(), repair.DefaultLimits()
	flags.StringVar(&f.agent, "agent", "", "the `MODEL` that repairs: anthropic/NAME, gemini/NAME or openai/NAME")
	flags.StringVar(&f.sandbox, "sandbox", "", "container, or local, which is weaker "+sandboxUsage)
	flags.IntVar(&f.Limits.MaxTurns, "max-turns", usual.MaxTurns, "turns for the executor, and for each repairer")
	flags.IntVar(&f.Limits.MaxReadTurns, "max-read-turns", usual.MaxReadTurns, "turns for the planner and for each verifier, within --max-turns")
	flags.IntVar(&f.Limits.MaxRepairAttempts, "max-repair-attempts", usual.MaxRepairAttempts, "how often work that the verifier turns down is redone")
	flags.StringSliceVar(&f.Approved, "approve-command-id", nil, "let the command with this `ID` run")
	flags.StringSliceVar(&f.Sandbox.Env, "allow-env", nil, "pass the variable `NAME` to commands in the sandbox")
	flags.Float64Var(&f.maxCost, "max-cost", 0, "what the model may spend in all, in `USD`; needs the prices")
	flags.Float64Var(&f.input, "input-price", 0, "what a million tokens to the model cost, in `USD`")
	flags.Float64Var(&f.output, "output-price", 0, "what a million tokens from the model cost, in `USD`")
	flags.StringVar(&f.Out, "out", "", "the folder for the results (default: a new one in .forge/repairs, or in your cache folder if that is in the repository)")
	bindJSON(cmd)
	f.container.bind(cmd, "the local `IMAGE` that commands run in (default "+repair.DefaultImage+")")
	flags.DurationVar(&f.Sandbox.Limits.Time, "command-timeout", defaultCommandTimeout, "how long each command may run, in either sandbox")
	flags.Lookup("container-timeout").Hidden = true
}

// options turns the flags into a repair's options. Without a model or a tool, their
// backend is empty.
func (f *repairFlags) options(cmd *cobra.Command, tool []string) (o repair.Options, err error) {
	o = f.Options
	if o.Strategy, err = strategy.Parse(f.strategy); err != nil {
		return o, err
	}
	o.Limits.MaxReadTurns = min(o.Limits.MaxReadTurns, o.Limits.MaxTurns)
	limits := f.container.limits
	if !cmd.Flags().Changed("container-timeout") {
		limits.Time = o.Sandbox.Limits.Time
	}
	o.Sandbox = repair.Sandbox{
		Local: f.sandbox == "local", Engine: f.container.engine, Image: f.container.image,
		Network: f.container.network, Limits: limits, Env: o.Sandbox.Env,
	}
	switch {
	case f.sandbox != "" && f.sandbox != "container" && f.sandbox != "local":
		return o, fmt.Errorf("--sandbox must be container or local, not %q", f.sandbox)
	case o.Sandbox.Local && f.container.image != "":
		return o, errors.New("--container-image does not apply to --sandbox local")
	case limits.Time <= 0:
		return o, errors.New("--command-timeout must be above zero")
	case strings.Contains(strings.Join(o.Sandbox.Env, ""), "="):
		return o, errors.New("--allow-env takes a name alone; set the variable in forge's environment")
	case f.agent != "" && len(tool) > 0:
		return o, errors.New("give --agent or a command, not both")
	case f.maxCost != 0 && (f.input <= 0 || f.output <= 0):
		return o, errors.New("--max-cost needs the model's --input-price and --output-price")
	case f.agent != "":
		o.Backend, err = repair.ModelBackend(f.agent, f.maxCost, f.input, f.output)
	case len(tool) > 0:
		o.Backend, err = repair.ToolBackend(tool, o.Sandbox.Local)
	}
	if o.Out == "" {
		o.Out = repair.DefaultOut(o.Repo)
	}
	return o, errors.Join(err, o.Limits.Check())
}

func toolOf(cmd *cobra.Command, args []string) ([]string, error) {
	stray, tool := splitCommand(cmd, args)
	if len(stray) > 0 {
		return nil, fmt.Errorf("%q is no subcommand, and a coding tool goes after --; see %s --help", stray[0], cmd.CommandPath())
	}
	return tool, nil
}

func repairCommand() *cobra.Command {
	var f repairFlags
	var overwrite bool
	cmd := &cobra.Command{
		Use:   "repair --repo DIR --task TEXT --check COMMAND [--agent MODEL | -- COMMAND...]",
		Short: "Repair a copy of a repository in a sandbox, and prove the patch",
		Long: `Have a model, or an outside coding tool, repair a copy of a repository. The
repository itself is never changed. A repair succeeds only if its patch passes the
gates and, replayed in a fresh copy, turns the check from failing to passing.

The exit status is 0 if it did, 1 if it did not, 2 if the repair was refused before
it began, and 4 if the sandbox or the model's provider failed.`,
		Example: `  forge repair demo
  forge repair --repo . --task "Totals ignore the discount" --check "pytest -q" --agent openai/gpt-5 --container-image my-tests
  forge repair --repo . --task "Totals ignore the discount" --check "pytest -q" --sandbox local -- my-tool "{prompt}"`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			tool, err := toolOf(cmd, args)
			if err != nil {
				return err
			}
			o, err := f.options(cmd, tool)
			if invalid := f.Validate(); invalid != nil {
				return invalid
			}
			// A missing key must not hide that the repair would be refused anyway.
			if err != nil {
				return errors.Join(f.Admit(), err)
			}
			if o.Backend.Name == "" {
				return errors.New("name a model with --agent, or a coding tool after --; forge repair demo needs neither")
			}
			if _, err := os.Stat(filepath.Join(o.Out, repair.ResultFile)); err == nil && !overwrite {
				return fmt.Errorf("%s already holds a repair; add --overwrite, or name another --out", o.Out)
			}
			o.Progress = cmd.ErrOrStderr()
			r, err := repair.Do(cmd.Context(), o)
			if err != nil {
				return err
			}
			next := "Details: " + filepath.Join(r.Out, "report.md")
			if patch, err := filepath.Abs(r.Patch); err == nil && r.Status == repair.Passed {
				next = "Read it, then apply it: patch -p1 -d " + escape.Shell(o.Repo) + " -i " + escape.Shell(patch)
			}
			return concludeRepair(cmd, r, r.Text()+"\n  "+escape.Line(next)+"\n")
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Repo, "repo", "", "the repository's folder, `DIR`")
	flags.StringVar(&f.Task, "task", "", "what is wrong")
	flags.StringVar(&f.Check, "check", "", "a shell `COMMAND` that fails now, and passes once it is repaired")
	flags.StringVar(&f.Setup, "setup", "", "a shell `COMMAND` that prepares each copy")
	flags.StringSliceVar(&f.Scope, "scope", nil, "the only files, folders or patterns that may change")
	flags.StringSliceVar(&f.Protect, "protect", nil, "more files, folders or patterns that belong to the checks")
	flags.StringVar(&f.strategy, "strategy", "direct", "direct, plan or plan-and-verify")
	flags.BoolVar(&overwrite, "overwrite", false, "replace the repair in --out")
	f.bind(cmd, "(default container)")
	cmd.AddCommand(checkCommandCommand(), repairDemoCommand(), repairBenchmarkCommand())
	return cmd
}

// concludeRepair prints a result, and returns its exit status.
func concludeRepair(cmd *cobra.Command, r repair.Result, text string) error {
	if r.Status == repair.Refused || r.Status == repair.Broken {
		cmd.PrintErrf("forge: %s (%s)\n", escape.Line(r.Message), r.Code)
		text = ""
	}
	if err := printResult(cmd, r, text); err != nil || r.Status == repair.Passed {
		return err
	}
	if r.Code == repair.Interrupted {
		return exitInterrupted
	}
	return map[string]exitCode{repair.Failed: exitCheckFailed, repair.Refused: exitUsage, repair.Broken: exitLabFailed}[r.Status]
}
