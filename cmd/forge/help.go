package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// dailyExamples are shown in forge --help, each under its command.
var dailyExamples = map[string]string{
	"init":     "forge init",
	"record":   `forge record http://localhost:3000 --goal "Cancel order 1042."`,
	"evaluate": "forge evaluate tasks/ --mutations core --out base -- python my_agent.py",
	"rca":      "forge rca base",
	"view":     "forge view base",
}

// Commands are listed in the order in which they are added, which is the order of use.
func init() { cobra.EnableCommandSorting = false }

// addCommands gives forge its commands, in the groups of its help.
func addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Daily use", initCommand(), recordCommand(), evaluateCommand(), rcaCommand(), viewCommand())
	group("First run", demoCommand(), doctorCommand())
	group("Compare and gate", gateCommand(), abCommand(), compareCommand(), planCommand(), historyCommand())
	group("Make and check tasks", mutateCommand(), auditCommand(), importCommand())
	group("Improve an agent", replayCommand(), improveCommand(), repairCommand())
	group("Check and share results", verifyCommand(), exportCommand())
	group("Run on more machines", mergeCommand(), serveCommand(), workerCommand())
	root.AddCommand(insideCommand())

	// Subcommands inherit the function, and keep cobra's own layout.
	standard := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd != root {
			return standard(cmd)
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), groupedUsage(root))
		return err
	})
}

func groupedUsage(root *cobra.Command) string {
	var b strings.Builder
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "%s:\n", group.Title)
		for _, cmd := range root.Commands() {
			if cmd.GroupID != group.ID {
				continue
			}
			fmt.Fprintf(&b, "  %-9s %s\n", cmd.Name(), cmd.Short)
			if example, daily := dailyExamples[cmd.Name()]; daily {
				fmt.Fprintf(&b, "      $ %s\n", example)
			}
		}
		b.WriteString("\n")
	}
	b.WriteString("For a command's flags: forge COMMAND --help\n")
	b.WriteString("Also: forge --version, forge completion SHELL\n")
	return b.String()
}
