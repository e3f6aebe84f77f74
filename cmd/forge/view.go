package main

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/forge/forge/internal/report/viewer"
)

func viewCommand() *cobra.Command {
	var port int
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "view [RUN...]",
		Short: "Open the report of a run, or of two runs against each other",
		Long: `Serve a run's report to this machine alone, until interrupted. The page follows
a run that is still going.

A RUN is a run folder, the folder that forge ab wrote, or the name of a baseline.
Without one, the latest run is shown. Given several, each is shown against the
first, with the gate's verdict.`,
		Example: `  forge view
  forge view runs/before runs/after
  forge view main runs/after --port 8123 --no-open`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if port < 0 || port > 65535 {
				return errors.New("--port must be from 1 to 65535, or 0 for any free one")
			}
			dirs, err := viewer.Find(args)
			if err != nil {
				return err
			}
			v, err := viewer.New(dirs)
			if err != nil {
				return err
			}
			listener, err := viewer.Listen(port)
			if err != nil {
				return err
			}
			defer listener.Close()
			address := "http://" + listener.Addr().String() + "/"
			if err := printResult(cmd, map[string]any{"url": address, "runs": dirs}, address+"\n"); err != nil {
				return err
			}
			printNote(cmd, "showing "+strings.Join(dirs, ", ")+"; press Ctrl-C to stop")
			if !noOpen && term.IsTerminal(int(os.Stdout.Fd())) {
				go openInBrowser(cmd, address)
			}
			return v.Serve(cmd.Context(), listener)
		},
	}
	cmd.Flags().IntVar(&port, "port", 0, "the port on 127.0.0.1 (default: any free one)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the address")
	bindJSON(cmd)
	return cmd
}

func openInBrowser(cmd *cobra.Command, address string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	if exec.Command(opener, address).Run() != nil {
		printNote(cmd, "no browser could be opened here; open the address yourself")
	}
}
