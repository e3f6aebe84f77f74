package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/model"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
)

func compareCommand() *cobra.Command {
	var c comparison
	cmd := &cobra.Command{
		Use:   "compare --agent POLICY --agent POLICY... [TASK...]",
		Short: "Run several policies on the same trials, and show one table",
		Long: `Run several policies on the same tasks, mutants and seeds, and show their
success, harm and cost in one table.

Each policy gets a run folder of its own, and any two of them can be gated. The
table is no verdict, so the exit status is 0 unless the lab failed (4).`,
		Example: `  forge compare --agent baseline --agent openai/gpt-5 --agent careful.yaml tasks/
  forge compare --agent gemini/gemini-2.5-flash --strategies direct,plan,plan-and-verify`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.names, "agent", nil, "an agent or a `POLICY` file, as for evaluate; repeat it for each")
	flags.StringSliceVar(&c.strategies, "strategies", nil, "run each model under each of these: direct, plan, plan-and-verify")
	flags.StringVar(&c.flags.out, "out", "", "a folder for the policies' run folders (default: new ones in .forge/runs)")
	flags.Float64Var(&c.maxCost, "max-cost", 0, "what the models may spend together, in `USD`; each gets an equal share")
	c.flags.bind(cmd)
	return cmd
}

type comparison struct {
	flags             runFlags
	names, strategies []string
	maxCost           float64
}

// entrant is one row of the table, before it has run.
type entrant struct {
	label string
	agent experiments.Agent
	out   string
}

func (c *comparison) run(cmd *cobra.Command, args []string) error {
	tasks, command := splitCommand(cmd, args)
	if len(command) > 0 {
		return errors.New("compare takes no command after --; put each agent's command in its policy file")
	}
	options, err := c.flags.suite(cmd, tasks)
	if err != nil {
		return err
	}
	// Every policy is checked before the first one spends time or money.
	entrants, err := c.entrants(cmd, options.Tasks)
	if err != nil {
		return err
	}
	var rows []report.Contender
	var outcome error
	for i, e := range entrants {
		printNote(cmd, fmt.Sprintf("policy %d of %d: %s", i+1, len(entrants), e.label))
		options.Agent, options.Out = e.agent, e.out
		run, err := runTrials(cmd, options)
		if err != nil {
			return err
		}
		if !run.Complete {
			cmd.PrintErrln("forge: interrupted; a comparison with --out continues when it is repeated with --resume")
			return exitInterrupted
		}
		rows = append(rows, report.Contender{Policy: e.label, Dir: run.Dir, Metrics: run.Metrics})
		if err := run.exit(cmd); err != nil {
			outcome = err
		}
	}
	if c.flags.json {
		err = printJSON(cmd.OutOrStdout(), map[string]any{"version": 1, "policies": rows})
	} else {
		err = report.Compare(cmd.OutOrStdout(), rows)
	}
	if err != nil {
		return err
	}
	return outcome
}

var notInFolderName = regexp.MustCompile(`[^A-Za-z0-9._]+`)

func (c *comparison) entrants(cmd *cobra.Command, tasks []benchmarks.Task) ([]entrant, error) {
	entrants, models, err := c.policies()
	switch {
	case err != nil:
		return nil, err
	case models == 0 && (len(c.strategies) > 0 || c.maxCost != 0):
		return nil, errors.New("--strategies and --max-cost are for gemini/MODEL and openai/MODEL, and no policy names a model")
	case len(entrants) < 2:
		return nil, errors.New("a comparison needs two policies or more: repeat --agent, or give a model several --strategies")
	}
	for i := range entrants {
		e, flags := &entrants[i], c.flags
		if model.Handles(e.agent.Policy.Agent) {
			flags.maxCost = c.maxCost / float64(models)
		}
		if e.agent, err = flags.agentOf(cmd, e.agent.Policy, tasks); err != nil {
			return nil, fmt.Errorf("%s: %w", e.label, err)
		}
		if flags.out != "" {
			name := notInFolderName.ReplaceAllString(filepath.Base(e.label), "-")
			e.out = filepath.Join(flags.out, fmt.Sprintf("%d-%s", i+1, strings.Trim(name, "-")))
			if !flags.resume && runfolder.Exists(e.out) {
				return nil, fmt.Errorf("the run %s already exists; choose another --out, or add --resume", e.out)
			}
		}
	}
	return entrants, nil
}

// policies loads each policy, with a copy of a model's for each strategy.
func (c *comparison) policies() (entrants []entrant, models int, err error) {
	for _, name := range c.names {
		policy, err := agents.Policy(name, nil)
		if err != nil {
			return nil, 0, err
		}
		isModel := model.Handles(policy.Agent)
		if isModel {
			models += max(1, len(c.strategies))
		}
		if !isModel || len(c.strategies) == 0 {
			entrants = append(entrants, entrant{label: name, agent: experiments.Agent{Policy: policy}})
			continue
		}
		for _, policy.Strategy = range c.strategies {
			entrants = append(entrants, entrant{label: fmt.Sprintf("%s (%s)", name, policy.Strategy), agent: experiments.Agent{Policy: policy}})
		}
	}
	return entrants, models, nil
}
