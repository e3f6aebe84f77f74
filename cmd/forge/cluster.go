package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/jobs/cluster"
	"github.com/forge/forge/internal/text/escape"
)

// clusterFlags are the flags that a submitter and its workers share.
type clusterFlags struct {
	config  cluster.Config
	keyFile string
}

func (f *clusterFlags) bind(cmd *cobra.Command, addressUsage string) {
	flags, c := cmd.Flags(), &f.config
	flags.StringVar(&c.Address, "temporal", "", addressUsage)
	flags.StringVar(&c.Namespace, "temporal-namespace", "default", "Temporal's namespace")
	flags.StringVar(&c.Queue, "temporal-queue", "forge", "the task queue that the workers share")
	flags.BoolVar(&c.TLS, "temporal-tls", false, "connect to Temporal with TLS; a certificate or an API key implies it")
	flags.StringVar(&c.CA, "temporal-ca", "", "a PEM `FILE` of the authorities to trust, in place of the system's")
	flags.StringVar(&c.Cert, "temporal-cert", "", "a PEM `FILE` with the client's certificate")
	flags.StringVar(&c.Key, "temporal-key", "", "a PEM `FILE` with that certificate's key")
	flags.StringVar(&c.ServerName, "temporal-server-name", "", "the `NAME` in the server's certificate, if not its address")
	flags.StringVar(&f.keyFile, "temporal-api-key-file", "", "a `FILE` with the API key (default: $TEMPORAL_API_KEY)")
	flags.StringVar(&c.Blobs, "blobs", "", "the `STORE` for inputs and evidence: a shared folder or s3://BUCKET/PREFIX (default: $FORGE_BLOBS, or a folder on this machine)")
}

func (f *clusterFlags) connect(cmd *cobra.Command, note func(*cobra.Command, string)) (*cluster.Cluster, error) {
	c := f.config
	var printing sync.Mutex
	c.Note = func(text string) {
		printing.Lock()
		defer printing.Unlock()
		note(cmd, text)
	}
	if err := c.Complete(f.keyFile); err != nil {
		return nil, err
	}
	return cluster.Connect(cmd.Context(), c)
}

// spreadFlags spread one evaluation over many machines.
type spreadFlags struct {
	clusterFlags
	silence time.Duration
	shard   string
}

// remoteJobs is the default of --jobs with --temporal, enough to keep many workers busy.
// Each worker has a limit of its own.
const remoteJobs = 200

func (f *spreadFlags) bind(cmd *cobra.Command) {
	f.clusterFlags.bind(cmd, "have workers play the trials, through the Temporal server at `HOST:PORT`")
	cmd.Flags().DurationVar(&f.silence, "temporal-worker-timeout", 30*time.Second, "how long a worker may be silent before another gets its trials")
	cmd.Flags().StringVar(&f.shard, "shard", "", "play only the part `I/N` of the trials, for forge merge")
}

// options is [runFlags.options] for a run that may be spread. One that workers play
// needs no key, secret or program on this machine.
func (f *spreadFlags) options(cmd *cobra.Command, args []string, run *runFlags) (experiments.Options, error) {
	if !cmd.Flags().Changed("temporal") {
		return run.options(cmd, args)
	}
	inherit(cmd, "jobs", &run.jobs, remoteJobs)
	names, command := splitCommand(cmd, args)
	options, err := run.suite(cmd, names)
	if err == nil {
		options.Agent, err = run.setup().LoadRemote(run.agent, command, options.Tasks)
	}
	return options, err
}

// check refuses every flag that would otherwise have no effect, or a wrong one.
func (f *spreadFlags) check(cmd *cobra.Command) (err error) {
	remote := cmd.Flags().Changed("temporal")
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch name := flag.Name; {
		case name == "shard" && f.shard == "":
			err = errors.New("--shard is empty; give I/N, such as 2/4")
		case f.shard != "" && f.shard != "1/1" && (name == "min-success" || name == "max-harm"):
			err = fmt.Errorf("--%s judges a whole run; give it to forge merge, not to a shard", name)
		case !remote && (name == "blobs" || strings.HasPrefix(name, "temporal-")):
			err = fmt.Errorf("--%s needs --temporal", name)
		case remote && name == "browser":
			err = errors.New("with --temporal, each worker chooses its browser; give --browser to forge worker")
		case remote && name == "max-cost":
			err = errors.New("--max-cost cannot be held across workers; limit each trial with budget.cost in a policy file")
		case remote && (name == "sandbox" || name == "mount" || isContainerFlag(name)):
			err = fmt.Errorf("--%s does not reach the workers; with --temporal, start forge worker itself in a container", name)
		}
	})
	if err == nil && f.silence < cluster.MinSilence {
		err = fmt.Errorf("--temporal-worker-timeout must be at least %v", cluster.MinSilence)
	}
	return err
}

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
