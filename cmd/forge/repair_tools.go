package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/repair"
	"github.com/forge/forge/internal/tune/repair/bench"
	"github.com/forge/forge/internal/tune/repair/permit"
)

func checkCommandCommand() *cobra.Command {
	var role, text string
	cmd := &cobra.Command{
		Use:     "check-command --role ROLE --cmd TEXT",
		Short:   "Say whether a role may run a command, without running it",
		Long:    "Print allow, approval or block, the reason, and the id that --approve-command-id takes.\nThe exit status is 0 for every decision.",
		Example: `  forge repair check-command --role executor --cmd "pip install requests" --json`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains([]strategy.Role{strategy.Planner, strategy.Executor, strategy.Verifier, strategy.Repairer}, strategy.Role(role)) {
				return fmt.Errorf("--role must be planner, executor, verifier or repairer, not %q", role)
			} else if !cmd.Flags().Changed("cmd") {
				return errors.New("give the command to judge with --cmd")
			}
			r := permit.Command(strategy.Role(role), text)
			return printResult(cmd, r, fmt.Sprintf("%s  %s\n  id %s\n", r.Decision, escape.Line(r.Reason), r.ID))
		},
	}
	cmd.Flags().StringVar(&role, "role", "executor", "planner, executor, verifier or repairer")
	cmd.Flags().StringVar(&text, "cmd", "", "the shell command")
	bindJSON(cmd)
	return cmd
}

const noClaim = "The backend is a script that knows the fix. This shows the workflow, and is no claim about any model."

// fixtureOptions needs no container for the scripted backend, which runs only forge's own code.
func (f *repairFlags) fixtureOptions(cmd *cobra.Command, tool []string) (repair.Options, error) {
	if f.agent == "" && len(tool) == 0 && !f.container.given(cmd) {
		f.sandbox = cmp.Or(f.sandbox, "local")
	}
	return f.options(cmd, tool)
}

func repairDemoCommand() *cobra.Command {
	var f repairFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Repair a built-in fixture with a scripted backend; needs no key",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.agent != "" {
				return errors.New("the demo is scripted; to try a model, use forge repair benchmark --agent")
			}
			o, err := f.fixtureOptions(cmd, nil)
			if err != nil {
				return err
			}
			r, err := bench.Fixtures()[0].Repair(cmd.Context(), o)
			if err != nil {
				return err
			}
			text := r.Text()
			if r.Status == repair.Passed {
				story := fmt.Sprintf("Task: %s\n\nBefore, the check fails:\n%s\n\n%s\nWith this patch on a fresh copy, the check passes. The fixture is unchanged.\n%s\nArtifacts: %s",
					r.Task, r.Before.Output, r.Diff, noClaim, escape.Line(r.Out))
				text += "\n  " + strings.ReplaceAll(strings.ReplaceAll(story, "\n", "\n  "), "\n  \n", "\n\n") + "\n"
			}
			if wantsJSON(cmd) {
				cmd.PrintErrln(noClaim)
			}
			return concludeRepair(cmd, r, text)
		},
	}
	cmd.Flags().StringVar(&f.strategy, "strategy", "plan-and-verify", "direct, plan or plan-and-verify")
	f.bind(cmd, "(default local)")
	for _, name := range []string{"agent", "max-cost", "input-price", "output-price"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	return cmd
}

func repairBenchmarkCommand() *cobra.Command {
	var f repairFlags
	var b bench.Benchmark
	var names []string
	cmd := &cobra.Command{
		Use:   "benchmark [--agent MODEL | -- COMMAND...]",
		Short: "Measure a model or a coding tool on 15 small repairs",
		Long: `Run each fixture under each strategy, and report how many patches pass on replay.
Without a model or a tool, a script that knows the fixes tests the workflow itself.`,
		Example: `  forge repair benchmark --agent openai/gpt-5 --trials 3 --out new
  forge gate old/results.jsonl new/results.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			tool, err := toolOf(cmd, args)
			if err != nil {
				return err
			} else if b.Resume && f.Out == "" {
				return errors.New("--resume needs the benchmark's folder in --out")
			}
			if b.Options, err = f.fixtureOptions(cmd, tool); err != nil {
				return err
			}
			for _, name := range names {
				parsed, err := strategy.Parse(name)
				if err != nil {
					return err
				} else if !slices.Contains(b.Strategies, parsed) {
					b.Strategies = append(b.Strategies, parsed)
				}
			}
			s, err := b.Run(cmd.Context())
			if cmd.Context().Err() != nil {
				cmd.PrintErrln("forge: interrupted; to continue, add --resume --out " + escape.Shell(b.Options.Out))
				return exitInterrupted
			} else if err != nil {
				return err
			}
			text := s.Text()
			if b.Options.Backend.Name == "" {
				text += "  " + noClaim + "\n"
			}
			text += "  Compare: forge gate OLD/results.jsonl " + escape.Line(escape.Shell(filepath.Join(b.Options.Out, "results.jsonl"))) + "\n"
			if err := printResult(cmd, s, text); err != nil || s.All().Errors == 0 {
				return err
			}
			cmd.PrintErrf("forge: %d cells ended in errors; --resume runs them again\n", s.All().Errors)
			return exitLabFailed
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&names, "strategies", []string{"direct", "plan", "plan-and-verify"}, "the strategies to run")
	flags.IntVar(&b.Repeats, "trials", 1, "repeats of each fixture and strategy")
	flags.IntVar(&b.Jobs, "jobs", runtime.GOMAXPROCS(0), "repairs at a time")
	flags.BoolVar(&b.Resume, "resume", false, "continue the benchmark in --out")
	f.bind(cmd, "(default container; local for the script)")
	return cmd
}
