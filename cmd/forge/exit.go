package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

// exitCode is the error of a command that has already said all there is to say.
type exitCode int

const (
	exitCheckFailed  exitCode = 1
	exitUsage        exitCode = 2
	exitInconclusive exitCode = 3
	exitLabFailed    exitCode = 4
	exitInterrupted  exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// execute runs a command and returns the process's exit status.
func execute(ctx context.Context, root *cobra.Command) int {
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, said := errors.AsType[exitCode](err); said {
		return int(code)
	}
	if ctx.Err() != nil {
		root.PrintErrln("forge: interrupted")
		return int(exitInterrupted)
	}
	prefix := "forge: "
	for line := range strings.Lines(err.Error()) {
		root.PrintErrln(prefix + escape.Line(line))
		prefix = "  "
	}
	if _, failed := errors.AsType[*trial.LabError](err); failed {
		return int(exitLabFailed)
	}
	if _, altered := errors.AsType[*runfolder.Altered](err); altered {
		return int(exitCheckFailed)
	}
	return int(exitUsage)
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func bindJSON(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print one JSON value") }

func wantsJSON(cmd *cobra.Command) bool { return cmd.Flags().Lookup("json").Value.String() == "true" }

// printResult prints a command's result: the value as JSON, or else the text.
func printResult(cmd *cobra.Command, value any, text string) error {
	if wantsJSON(cmd) {
		return printJSON(cmd.OutOrStdout(), value)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
