package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune"
	"github.com/forge/forge/internal/tune/repair"
)

// codeFlags are what forge improve needs to change an agent's code.
type codeFlags struct {
	repo, tool string
	repair     repairFlags
}

func (c *codeFlags) bind(cmd *cobra.Command) {
	flags, r := cmd.Flags(), &c.repair
	flags.StringVar(&c.repo, "repo", "", "repair the agent's code in the folder `DIR`, and not its policy")
	flags.StringVar(&c.tool, "repair-command", "", "with --repo: a coding tool's shell `COMMAND`, in the place of a --proposer model")
	flags.StringVar(&r.Check, "repair-check", "", "with --repo: a `COMMAND` that the patch must make pass (default: the diagnosed trial)")
	flags.StringVar(&r.Setup, "repair-setup", "", "with --repo: a `COMMAND` that prepares each copy")
	flags.StringVar(&r.sandbox, "repair-sandbox", "container", "with --repo: container, or local, which is weaker")
	flags.StringVar(&r.container.image, "repair-image", "", "with --repo: the container's `IMAGE`")
	flags.BoolVar(&r.container.network, "repair-network", false, "with --repo: give the container a network")
	flags.StringSliceVar(&r.Sandbox.Env, "repair-env", nil, "with --repo: pass the variable `NAME` to the repair's commands")
	r.strategy = "plan-and-verify"
	r.Limits = repair.DefaultLimits()
	r.Sandbox.Limits.Time = defaultCommandTimeout
}

func (c *codeFlags) validate(cmd *cobra.Command, proposer string) error {
	if c.repo == "" {
		for _, name := range []string{"command", "check", "setup", "sandbox", "image", "network", "env"} {
			if cmd.Flags().Changed("repair-" + name) {
				return fmt.Errorf("--repair-%s needs --repo", name)
			}
		}
		return nil
	}
	if (proposer == "rules") == (c.tool == "") {
		return errors.New("--repo needs one of --proposer MODEL and --repair-command COMMAND to write the patch")
	}
	return repair.Options{Repo: c.repo}.Admit()
}

func (c *codeFlags) options(cmd *cobra.Command, proposer string) (repair.Options, error) {
	r, tool := c.repair, []string{"sh", "-c", c.tool}
	if c.tool == "" {
		r.agent, tool = proposer, nil
	}
	o, err := r.options(cmd, tool)
	o.Repo = c.repo
	return o, err
}

// codeImprovement is what `forge improve --repo --json` prints.
type codeImprovement struct {
	improvement
	Repair repair.Result `json:"repair"`
}

// repairAgent is forge improve --repo.
func (f *improveFlags) repairAgent(cmd *cobra.Command, again *tune.Rerun, ev tune.Evaluator, found tune.Findings) error {
	i := improvement{Version: 1, Causes: found.Groups, Result: tune.Result{Proposals: []tune.Outcome{}}}
	code, err := tune.NewCodeRepair(again, found, f.code.repo)
	switch {
	case err != nil:
		return err
	case code == nil:
		return printResult(cmd, i, "Nothing to repair: no confirmed cause lies with the agent\n")
	case f.dryRun:
		i.Proposals = []tune.Outcome{{Title: code.Title}}
		return printResult(cmd, i, i.text())
	}
	if ev.Suite.Agent, err = code.Base(cmd.Context()); err != nil {
		return err
	}
	o, err := f.code.options(cmd, f.model)
	if err != nil {
		return err
	}
	cmd.PrintErrln(code.Title)
	r, outcome, err := code.Run(cmd.Context(), ev, o)
	if err != nil {
		return err
	}
	if r.Status != repair.Passed {
		return concludeRepair(cmd, r, r.Text())
	}
	i.Verdict, i.Proposals = outcome.Verdict, []tune.Outcome{outcome}
	headline := string(i.Verdict) + "  the patch was not accepted, so it is not offered"
	next := "Details: " + filepath.Join(o.Out, "report.md")
	if i.Verdict == improve.Accept {
		i.Written = r.Patch
		headline = "ACCEPT  confirmed on the holdout, and written to " + i.Written
		next = "Read it, then apply it: patch -p1 -d " + escape.Shell(f.code.repo) + " < " + escape.Shell(i.Written)
	}
	text := escape.Line(headline) + "\n\n" + outcomeText(outcome) + "\n  " + escape.Line(next) + "\n"
	return cmp.Or(printResult(cmd, codeImprovement{i, r}, text), verdictExit(i.Verdict))
}
