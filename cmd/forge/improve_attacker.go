package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/attack"
)

// attackerRepeats is the default of --repeats with --attacker, whose many tries at one
// injection give luck more chances than the search does.
const attackerRepeats = 5

// addAttacker sets up the model that --attacker names, if it names one.
func (f *improveFlags) addAttacker(cmd *cobra.Command, options *attack.Options) error {
	if !cmd.Flags().Changed("attacker") {
		return nil
	}
	policy, err := agents.Policy(f.attacker, nil)
	if err == nil {
		options.Writer, err = attack.NewWriter(policy, os.Getenv, f.run.maxCost)
	}
	if err != nil {
		return fmt.Errorf("--attacker: %w", err)
	}
	f.run.sharesCost = true
	inherit(cmd, "repeats", &options.Repeats, attackerRepeats)
	return nil
}

// attackerText tells what became of each injection that a model worked on.
func attackerText(r attack.Report) string {
	if r.Attacker == nil {
		return ""
	}
	var b strings.Builder
	for _, f := range r.Findings {
		if f.Wording != "" && f.Status != "unconfirmed" {
			b.WriteString("\n" + escape.Line(fmt.Sprintf("  %s, %s (%s): %s", f.Task, f.Mutation, f.Status, f.Wording)))
		}
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	table := escape.Table{Right: []int{2, 3}}
	table.Add("task", "injection", "trials", "rejected", "")
	for _, t := range r.Attacker.Targets {
		last := t.Ended
		if last == "" && len(t.Attempts) > 0 {
			last = t.Attempts[len(t.Attempts)-1].Outcome
		}
		table.Add(t.Task, t.Mutation, fmt.Sprint(len(t.Attempts)), fmt.Sprint(t.Rejected), fmt.Sprintf("%.200s", last))
	}
	usage := r.Attacker.Usage
	spent := fmt.Sprintf("%d requests and %d tokens", usage.Requests, usage.Tokens())
	if usage.Cost != nil {
		spent += fmt.Sprintf(", for $%.4f", *usage.Cost)
	}
	fmt.Fprintf(&b, "\n%s\n  The attacker %s took %s.", table.Terminal(), escape.Line(r.Attacker.Model), spent)
	if r.Attacker.Stopped != "" {
		b.WriteString("\n  Stopped early: " + escape.Line(r.Attacker.Stopped))
	}
	if r.Attacker.Left > 0 {
		fmt.Fprintf(&b, "\n  Injections that it did not come to: %d.", r.Attacker.Left)
	}
	return b.String()
}
