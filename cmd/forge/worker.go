package main

import (
	"errors"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/jobs/cluster"
	"github.com/forge/forge/internal/text/escape"
)

func workerCommand() *cobra.Command {
	var shared clusterFlags
	var w cluster.Worker
	cmd := &cobra.Command{
		Use:   "worker --temporal HOST:PORT",
		Short: "Play the trials of forge evaluate --temporal",
		Long: `Take trials from a Temporal task queue and play them, until told to stop.

A run's files come through the blob store, and its evidence goes back that way.
The browser, a model's key and the values of ${env:NAME} are this machine's own.
Without --trust, a worker starts no command, and gives tasks only the variables
that --allow-env names.`,
		Example: `  forge worker --temporal 127.0.0.1:7233
  forge worker --temporal temporal.example.com:7233 --temporal-tls --blobs s3://forge/blobs --trust`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if w.Jobs < 1 || w.Grace < 0 {
				return errors.New("--jobs must be at least 1, and --grace cannot be negative")
			}
			c, err := shared.connect(cmd, func(cmd *cobra.Command, text string) {
				cmd.PrintErrln(time.Now().Format(time.DateTime), escape.Line(text))
			})
			if err != nil {
				return err
			}
			defer c.Close()
			return c.Serve(cmd.Context(), w)
		},
	}
	shared.bind(cmd, "the Temporal server, as `HOST:PORT`")
	flags := cmd.Flags()
	flags.IntVar(&w.Jobs, "jobs", 2*runtime.GOMAXPROCS(0), "trials at a time")
	flags.StringVar(&w.Browser, "browser", "", "the browser to run (default: $FORGE_BROWSER, or the one that is found)")
	flags.BoolVar(&w.Trust, "trust", false, "let runs start an agent's or a site's command on this machine, and read any variable")
	flags.StringSliceVar(&w.AllowEnv, "allow-env", nil, "let runs read the variable `NAME`")
	flags.DurationVar(&w.Grace, "grace", 30*time.Second, "how long trials may go on after Ctrl-C or SIGTERM, before other workers get them")
	return cmd
}
