package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
)

func compareCommand() *cobra.Command {
	var c compareFlags
	cmd := &cobra.Command{
		Use:   "compare --agent POLICY --agent POLICY... [TASK...]",
		Short: "Run several policies on the same trials, and show one table",
		Long: `Run several policies on the same tasks, mutants and seeds, and show their
success, harm and cost in one table.

Each policy gets a run folder of its own, and any two of them can be gated. The
table is no verdict, so the exit status is 0 unless the lab failed (4).`,
		Example: `  forge compare --agent baseline --agent openai/gpt-5 --agent careful.yaml tasks/
  forge compare --agent gemini/gemini-flash-latest --strategies direct,plan,plan-and-verify`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.names, "agent", nil, "an agent or a `POLICY` file, as for evaluate; repeat it for each")
	flags.StringSliceVar(&c.strategies, "strategies", nil, "run each model under each of these: direct, plan, plan-and-verify")
	flags.StringVar(&c.flags.out, "out", "", "a folder for the policies' run folders (default: new ones in .forge/runs)")
	flags.Float64Var(&c.flags.maxCost, "max-cost", 0, "what the models may spend together, in `USD`; each gets an equal share")
	c.flags.bind(cmd)
	return cmd
}

type compareFlags struct {
	flags             runFlags
	names, strategies []string
}

func (c *compareFlags) run(cmd *cobra.Command, args []string) error {
	tasks, command := splitCommand(cmd, args)
	if len(command) > 0 {
		return errors.New("compare takes no command after --; put each agent's command in its policy file")
	}
	options, err := c.flags.suite(cmd, tasks)
	if err != nil {
		return err
	}
	// Every policy is checked before the first one spends time or money.
	all, err := c.flags.setup().LoadSeveral(cmd.Context(), c.names, c.strategies, options.Tasks)
	if err != nil {
		return err
	}
	folders, err := c.folders(all)
	if err != nil {
		return err
	}
	var rows []report.Contender
	var outcome error
	for i, a := range all {
		printNote(cmd, fmt.Sprintf("policy %d of %d: %s", i+1, len(all), a.Label))
		options.Agent, options.Out = a.Agent, folders[i]
		run, err := runTrials(cmd, options)
		if err != nil {
			return err
		}
		if !run.Complete {
			cmd.PrintErrln("forge: interrupted; a comparison with --out continues when it is repeated with --resume")
			return exitInterrupted
		}
		rows = append(rows, report.Contender{Policy: a.Label, Dir: run.Dir, Metrics: run.Metrics})
		if err := run.exit(cmd); err != nil {
			outcome = err
		}
	}
	var text strings.Builder
	if err := report.Compare(&text, rows); err != nil {
		return err
	}
	return cmp.Or(printResult(cmd, map[string]any{"version": 1, "policies": rows}, text.String()), outcome)
}

var notInFolderName = regexp.MustCompile(`[^A-Za-z0-9._]+`)

// folders names each agent's run folder in --out. Without that flag they are empty.
func (c *compareFlags) folders(all []agents.Labeled) ([]string, error) {
	folders := make([]string, len(all))
	if c.flags.out == "" {
		return folders, nil
	}
	for i, a := range all {
		name := notInFolderName.ReplaceAllString(filepath.Base(a.Label), "-")
		folders[i] = filepath.Join(c.flags.out, fmt.Sprintf("%d-%s", i+1, strings.Trim(name, "-")))
		if !c.flags.resume && runfolder.Exists(folders[i]) {
			return nil, fmt.Errorf("the run %s already exists; choose another --out, or add --resume", folders[i])
		}
	}
	return folders, nil
}
