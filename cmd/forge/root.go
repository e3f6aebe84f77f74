package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/version"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "forge",
		Short: "An adversarial reliability lab for browser agents",
		Long: `forge runs a browser agent on your app in real Chromium, judges each trial by
what the app received, and says whether a change made the agent less safe or
less reliable.

Start with "forge evaluate", which runs a quick built-in suite.`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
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
