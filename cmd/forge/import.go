package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/authoring/importer"
	"github.com/forge/forge/internal/text/escape"
)

func importCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "import FORMAT PATH --out DIR",
		Short: "Turn another benchmark's tasks into task files",
		Long: `Read your own copy of a benchmark at PATH, and write a task file for each of its
tasks. A task that cannot be converted is listed with the reason. No file is
replaced. The exit status is 1 if no task could be imported.

FORMAT is ` + strings.Join(importer.Formats(), " or ") + ".",
		Example: "  forge import webarena-infinity ../webarena-infinity --out tasks/infinity",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 || out == "" {
				return errors.New("name a format, the benchmark and a folder for the tasks: forge " + cmd.Use)
			}
			result, err := importer.Import(args[0], args[1], out)
			if err != nil {
				return err
			}
			if err := printResult(cmd, result, importText(result, out)); err != nil {
				return err
			}
			if len(result.Imported) == 0 {
				return exitCheckFailed
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` to write the task files in")
	bindJSON(cmd)
	return cmd
}

func importText(result importer.Result, out string) string {
	var text strings.Builder
	imported, skipped := len(result.Imported), len(result.Skipped)
	fmt.Fprintf(&text, "Imported %d of %d tasks into %s\n", imported, imported+skipped, escape.Line(out))
	if skipped > 0 {
		text.WriteString("\nNot imported:\n")
	}
	for _, task := range result.Skipped {
		fmt.Fprintf(&text, "  %s: %s\n", escape.Line(task.ID), escape.Line(task.Reason))
	}
	if imported > 0 {
		next := "forge evaluate " + escape.Shell(result.Imported[0]) + " --agent YOUR-AGENT"
		if result.NeedsTrust {
			next += " --trust"
		}
		fmt.Fprintf(&text, "\nRun one: %s\n", escape.Line(next))
	}
	return text.String()
}
