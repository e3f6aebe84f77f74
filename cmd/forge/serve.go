package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/jobs/server"
	"github.com/forge/forge/internal/runs/runfolder"
)

func serveCommand() *cobra.Command {
	var config server.Config
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run evaluations, comparisons and repairs as jobs, over HTTP",
		Long: `Serve the job API, which /v1/openapi.json describes. Clients send the token in
FORGE_API_TOKEN as a bearer token, and name task and policy files under --root.

Jobs are kept in --data. After a stop or a crash, they resume at the next start.`,
		Example: `  export FORGE_API_TOKEN=$(openssl rand -hex 32)
  forge serve --root tasks &
  curl -H "Authorization: Bearer $FORGE_API_TOKEN" http://127.0.0.1:8000/v1/jobs \
    -d '{"kind":"evaluate","tasks":["a.yaml"],"agent":"reference"}'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config.Token = os.Getenv(server.TokenVariable)
			config.Log = log.New(cmd.ErrOrStderr(), "", log.LstdFlags)
			if config.Forge, err = os.Executable(); err != nil {
				return err
			}
			s, err := server.Open(config)
			if err != nil {
				return err
			}
			defer s.Close()
			if !cmd.Flags().Changed("data") {
				if err := runfolder.KeepOutOfGit(); err != nil {
					return err
				}
			}
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
				cmd.PrintErrln("warning: other machines can reach this address, and the token travels in the clear; put a TLS proxy in front")
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Listening on http://%s\n", listener.Addr())
			return s.Serve(cmd.Context(), listener)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "127.0.0.1:8000", "the `ADDRESS` to listen on")
	flags.StringVar(&config.Root, "root", ".", "the `DIR` that holds every file that a job may name")
	flags.StringVar(&config.Data, "data", runfolder.DefaultDir("serve"), "the `DIR` for the database and the jobs' run folders")
	flags.BoolVar(&config.Trust, "trust", false, "let task and policy files run their commands on this machine")
	flags.StringSliceVar(&config.AllowEnv, "allow-env", nil, "let task and policy files read the variable `NAME`")
	flags.IntVar(&config.Workers, "workers", 2, "jobs at a time")
	flags.IntVar(&config.Queue, "queue", 100, "jobs that may wait")
	flags.DurationVar(&config.Timeout, "job-timeout", time.Hour, "the longest that a job may run")
	return cmd
}
