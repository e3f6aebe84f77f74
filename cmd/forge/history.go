package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/text/escape"
)

func historyCommand() *cobra.Command {
	var last int
	cmd := &cobra.Command{
		Use:   "history",
		Short: "List past runs and verdicts, and their trend",
		Long: `List the runs, verdicts, baselines and uses of holdouts that were recorded in
this folder's .forge/history.jsonl.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if last < 1 {
				return errors.New("--last must be at least 1")
			}
			entries, damage := history.Log{}.Entries()
			listed := append([]history.Entry{}, entries...)
			if cmd.Flags().Changed("last") {
				listed = listed[max(0, len(listed)-last):]
			}
			value := map[string]any{"entries": listed, "baselines": history.Baselines(entries)}
			return errors.Join(printResult(cmd, value, report.History(entries, last)), damage)
		},
	}
	bindJSON(cmd)
	cmd.Flags().IntVar(&last, "last", 20, "how many entries to list")
	cmd.AddCommand(baselineCommand())
	return cmd
}

func baselineCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "baseline NAME RUN",
		Short: "Name a run as a baseline, which forge gate then takes by that name",
		Long: `Name a run folder or a plain result file. The first under a name needs no
verdict. After that the name moves only to a run that forge gate found ACCEPT
or UNCHANGED against it.`,
		Example: `  forge history baseline main runs/first
  forge gate main runs/second && forge history baseline main runs/second`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			side, err := gate.Load(cmd.Context(), args[1])
			if err != nil {
				return err
			}
			if err := (history.Log{}).Name(args[0], side, force); err != nil {
				return err
			}
			text := fmt.Sprintf("The baseline %s is %s\n\n  Next: forge gate %[1]s NEW-RUN\n", args[0], escape.Line(args[1]))
			return printResult(cmd, map[string]any{"name": args[0], "baseline": side.Source}, text)
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "name a run that was not accepted; the history says so")
	bindJSON(cmd)
	return cmd
}

// warnOfHistory reports an entry that could not be added. A result stands without
// it, so a folder that cannot be written gets only a warning.
func warnOfHistory(cmd *cobra.Command, err error) {
	if err != nil {
		cmd.PrintErrln("warning: this is not in the history: " + escape.Line(err.Error()))
	}
}
