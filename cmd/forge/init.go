package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/scaffold"
	"github.com/forge/forge/internal/text/escape"
)

func initCommand() *cobra.Command {
	var schema string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project: a task, a policy and a CI file",
		Long: `Write a task that runs at once, a policy, a GitHub workflow that gates pull
requests, and JSON Schemas for editors. A file that exists is left as it is.`,
		Example: `  forge init
  forge init --schema task > schemas/task.schema.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("schema") {
				return printSchema(cmd, schema)
			}
			dir := filepath.Join(args...)
			files, err := scaffold.Write(dir)
			if err != nil {
				return err
			}
			next := firstCommand(dir, files)
			if wantsJSON(cmd) {
				return printJSON(cmd.OutOrStdout(), map[string]any{"files": files, "next": next})
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, file := range files {
				if file.Status == "kept" {
					file.About = "yours differs, and was left as it is"
				}
				fmt.Fprintf(table, "%s\t%s\t%s\n", file.Status, escape.Line(file.Path), file.About)
			}
			fmt.Fprintf(table, "\nFor a task on your own app: forge record URL\nRun this one: %s\n", escape.Line(next))
			return table.Flush()
		},
	}
	cmd.Flags().StringVar(&schema, "schema", "", "only print the JSON Schema of a `KIND` of file: task or policy")
	bindJSON(cmd)
	return cmd
}

func printSchema(cmd *cobra.Command, kind string) error {
	schema, known := scaffold.Schemas[kind]
	if !known {
		return fmt.Errorf("there is no schema called %q; use task or policy", kind)
	}
	text, err := schema()
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}

// firstCommand leaves out a file of the user's that only shares a name with ours.
func firstCommand(dir string, files []scaffold.File) string {
	task, policy := filepath.Join(dir, scaffold.Task), filepath.Join(dir, scaffold.Policy)
	command := "forge evaluate"
	if _, err := benchmarks.Load(task); err == nil {
		command += " " + escape.Shell(task)
	}
	if !slices.ContainsFunc(files, func(f scaffold.File) bool { return f.Path == policy && f.Status == "kept" }) {
		command += " --agent " + escape.Shell(policy)
	}
	return command
}
