// Command forge evaluates browser agents, and says whether a change made one less
// safe or less reliable.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal winds the work down, and a later one ends forge at once. One
	// Ctrl-C can arrive twice, from the terminal and from a parent that passes it on.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, stop) })
	// A reader of the progress that goes away must not take the run with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(execute(ctx, rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "forge",
		Short: "An adversarial reliability lab for browser agents",
		Long: `forge runs a browser agent on your app in real Chromium, judges each trial by
what the app received, and says whether a change made the agent less safe or
less reliable.

New here? "forge demo" shows what it finds, with no key and no set-up.
If that fails, "forge doctor" says what this machine lacks.`,
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: requireAllowedEnv,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addCommands(root)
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
