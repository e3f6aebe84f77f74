package main

import (
	"github.com/spf13/cobra"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/gateway"
	"github.com/forge/forge/trial"
)

// printModelNotes says what was not measured of a finished run's model calls.
func printModelNotes(cmd *cobra.Command, policy agent.Policy, rows []trial.Result) {
	for _, note := range gateway.Notes(policy, rows) {
		printNote(cmd, note)
	}
}
