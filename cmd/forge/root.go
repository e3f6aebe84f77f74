package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/sandbox"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "forge",
		Short: "An adversarial reliability lab for browser agents",
		Long: `forge runs a browser agent on your app in real Chromium, judges each trial by
what the app received, and says whether a change made the agent less safe or
less reliable.

Start with "forge evaluate", which runs a quick built-in suite.`,
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: requireAllowedEnv,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		evaluateCommand(),
		compareCommand(),
		verifyCommand(),
		viewCommand(),
		gateCommand(),
		abCommand(),
		planCommand(),
		historyCommand(),
		exportCommand(),
		mutateCommand(),
		auditCommand(),
		improveCommand(),
		rcaCommand(),
		replayCommand(),
		repairCommand(),
		serveCommand(),
		mergeCommand(),
		workerCommand(),
		initCommand(),
		recordCommand(),
		doctorCommand(),
		insideCommand(),
	)
	return root
}

// requireAllowedEnv checks the --allow-env of any command that has the flag.
func requireAllowedEnv(cmd *cobra.Command, _ []string) error {
	names, err := cmd.Flags().GetStringSlice("allow-env")
	onWorkers := cmd.Name() == "evaluate" && cmd.Flags().Changed("temporal")
	if hasFlag := err == nil; !hasFlag || onWorkers {
		return nil
	}
	return sandbox.RequireEnv(names)
}
