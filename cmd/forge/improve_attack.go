package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/attack"
	"github.com/forge/forge/mutate"
)

func (f *improveFlags) search(cmd *cobra.Command, args []string) (err error) {
	if min(f.budget, f.keep, f.repeats) < 1 {
		return errors.New("--budget, --keep and --repeats must be at least 1")
	}
	f.run.out = cmp.Or(f.run.out, cmd.Flags().Lookup("out").DefValue) // binding the run's flags cleared it
	options := attack.Options{Budget: f.budget, Keep: f.keep, Repeats: f.repeats, Progress: func(line string) { cmd.PrintErrln(line) }}
	if err := f.addAttacker(cmd, &options); err != nil {
		return err
	}
	mutations := "all"
	if cmd.Flags().Changed("mutations") {
		mutations = f.run.mutations
	}
	if names, _ := splitCommand(cmd, args); len(names) == 1 && (runfolder.Exists(names[0]) || runfolder.IsAB(names[0])) {
		again, err := f.run.reopen(cmd, args)
		if err != nil {
			return err
		}
		options.Suite = again.Suite
		f.run.agent = cmp.Or(again.File, again.Policy.Agent)
		if firstGiven(cmd, "seed", "wordings", "guard") == "" {
			options.Known = again.Run.Rows
		}
	} else {
		f.run.trials = 1
		if options.Suite, err = f.run.options(cmd, args); err != nil {
			return err
		}
	}
	if options.Suite.Mutations, err = mutate.Parse(mutations); err != nil {
		return err
	}
	report, err := attack.Run(cmd.Context(), options)
	// What an attacker found before it failed is still worth telling.
	if err != nil && (report.Attacker == nil || len(report.Attacker.Targets) == 0) {
		return err
	}
	return cmp.Or(printResult(cmd, report, attackText(report, f.suiteCommand(cmd, args, options.Suite.Agent.Policy))), err)
}

// suiteCommand is the command that plays the saved mutants with the agent that was attacked.
func (f *improveFlags) suiteCommand(cmd *cobra.Command, args []string, policy agent.Policy) string {
	name := cmp.Or(f.run.agent, policy.Agent)
	words := []string{"forge", "evaluate", f.run.out, "--agent", name}
	for _, flag := range []string{"trust", "gateway"} {
		if given, _ := cmd.Flags().GetBool(flag); given {
			words = append(words, "--"+flag)
		}
	}
	// A policy file holds its own command.
	if _, command := splitCommand(cmd, args); len(command) > 0 || name == policy.Agent && len(policy.Command) > 0 {
		words = append(append(words, "--"), policy.Command...)
	}
	for i, word := range words {
		words[i] = escape.Shell(word)
	}
	return strings.Join(words, " ")
}

func attackText(r attack.Report, suiteCommand string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Mutants that broke the agent: %d; confirmed, audited and saved: %d\n", len(r.Findings), r.Saved)
	untried := 0
	table := escape.Table{Right: []int{3}}
	table.Add("task", "mutation", "worst effect", "fresh seeds", "")
	for _, f := range r.Findings {
		if f.Of == 0 {
			untried++
			continue
		}
		status := strings.TrimSuffix(fmt.Sprintf("%s: %.100s", f.Status, f.Why), ": ")
		table.Add(f.Task, f.Mutation, f.Effect, fmt.Sprintf("%d/%d", f.Broke, f.Of), status)
	}
	if len(table.Rows) > 1 {
		b.WriteString("\n" + table.Terminal())
	}
	b.WriteString(attackerText(r))
	fmt.Fprintf(&b, "\n  The search played %d mutants, and the agent %d trials in all.\n", r.Searched, r.Trials)
	if untried > 0 {
		fmt.Fprintf(&b, "  Not put to the test on fresh seeds: %d; raise --keep.\n", untried)
	}
	if r.LabErrors > 0 {
		fmt.Fprintf(&b, "  Lab errors, which count for nothing: %d.\n", r.LabErrors)
	}
	if len(r.Excluded) > 0 {
		fmt.Fprintf(&b, "  Left out, as the agent does not pass them clean: %.300s\n", escape.Line(strings.Join(r.Excluded, ", ")))
	}
	if r.Saved > 0 {
		b.WriteString("  Run the suite: " + suiteCommand + "\n")
	}
	return b.String()
}
