package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/jobs/incontainer"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

// boundedAgent makes a policy's agent, behind the boundary that the flags chose.
func (f *runFlags) boundedAgent(cmd *cobra.Command, policy agent.Policy, tasks []benchmarks.Task) (experiments.Agent, error) {
	switch {
	case f.sandbox == trial.InBubblewrap && f.maxCost == 0:
		return agents.Confined(cmd.Context(), policy, tasks, trial.View{Mounts: f.mounts, Hidden: f.hidden}, f.out)
	case f.sandbox == trial.InBubblewrap:
		return experiments.Agent{}, errors.New("--max-cost limits a model that forge calls itself, and --sandbox bubblewrap confines a command; give one of them")
	case f.sandbox != trial.OnHost && f.sandbox != "":
		return experiments.Agent{}, fmt.Errorf("--sandbox must be host or bubblewrap, not %q; for a container, use --container-image", f.sandbox)
	case len(f.mounts) > 0:
		return experiments.Agent{}, errors.New("--mount needs --sandbox bubblewrap or --container-image")
	}
	a, err := agents.New(policy, tasks, f.maxCost)
	if err == nil && container.Inside() {
		a.Boundary, err = container.Boundary()
	}
	return a, err
}

// containerFlags choose an image, and bound its containers.
type containerFlags struct {
	image, engine string
	limits        container.Limits
	network       bool
}

func (f *containerFlags) bind(cmd *cobra.Command, imageUsage string) {
	flags, usual := cmd.Flags(), container.DefaultLimits()
	flags.StringVar(&f.image, "container-image", "", imageUsage)
	flags.StringVar(&f.engine, "container-engine", "", "podman or docker (default: the first that has the image)")
	flags.Float64Var(&f.limits.CPUs, "container-cpus", usual.CPUs, "the container's share of CPUs")
	flags.IntVar(&f.limits.MemoryMB, "container-memory", usual.MemoryMB, "the container's memory, in `MB`")
	flags.IntVar(&f.limits.Processes, "container-processes", usual.Processes, "the container's processes and threads")
	flags.DurationVar(&f.limits.Time, "container-timeout", usual.Time, "how long the container may run")
	flags.BoolVar(&f.network, networkFlag, false, "give the container the engine's network")
}

// given reports whether any flag asks for a container.
func (*containerFlags) given(cmd *cobra.Command) (given bool) {
	cmd.Flags().Visit(func(flag *pflag.Flag) { given = given || ofContainer(flag.Name) })
	return given
}

func ofContainer(flag string) bool {
	return strings.HasPrefix(flag, "container-") || flag == networkFlag
}

const networkFlag = "allow-sandbox-network"

func (f *containerFlags) resolve(cmd *cobra.Command) (container.Image, error) {
	// An empty name, as from a variable that is not set, must not mean the host.
	if f.image == "" {
		return container.Image{}, errors.New("a container needs an image; name one with --container-image")
	}
	if l := f.limits; !(l.CPUs > 0) || l.MemoryMB <= 0 || l.Processes <= 0 || l.Time <= 0 {
		return container.Image{}, errors.New("a container's limits must be above zero")
	}
	return container.Resolve(cmd.Context(), f.engine, f.image)
}

// evaluateContained is forge evaluate --container-image.
func evaluateContained(cmd *cobra.Command, args []string, run *runFlags, box *containerFlags) error {
	if cmd.Flags().Changed("sandbox") {
		return errors.New("--sandbox and --container-image are two boundaries; choose one")
	}
	if run.resume && run.out == "" {
		return errors.New("--resume needs --out, the folder of the run to continue")
	}
	names, command := splitCommand(cmd, args)
	suite, err := run.suite(cmd, names)
	if err != nil {
		return err
	}
	e := incontainer.Evaluation{
		Limits: box.limits, Network: box.network, Tasks: suite.Tasks, Mounts: run.mounts, Pass: run.allowEnv, Out: run.out, Resume: run.resume,
		Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}
	for _, name := range names {
		if _, path := mounts.Split(name); !mounts.Builtin(name) {
			e.Named = append(e.Named, path)
		}
	}
	if slices.ContainsFunc(e.Pass, func(name string) bool { return strings.Contains(name, "=") }) {
		return errors.New("--allow-env takes a name alone; set its value in forge's environment")
	}
	if e.Policy, err = agents.Policy(run.agent, command); err != nil {
		return err
	}
	if e.Policy.Dir != "" {
		e.Named = append(e.Named, run.agent)
	}
	if run.wordings != "" {
		e.Named = append(e.Named, run.wordings)
	}
	if e.Image, err = box.resolve(cmd); err != nil {
		return err
	}
	if e.Out == "" {
		e.Out = runfolder.DefaultDir(plan.NewName())
		if err := runfolder.KeepOutOfGit(); err != nil {
			return err
		}
	}
	// What --trust guards is the host, which no command reaches from there.
	e.Args = slices.Concat([]string{"evaluate"}, innerFlags(cmd), []string{"--trust", "--out=" + e.Out}, names)
	if len(command) > 0 {
		e.Args = slices.Concat(e.Args, []string{"--"}, command)
	}
	status, err := e.Run(cmd.Context())
	if err != nil {
		if cmd.Context().Err() != nil && err.Error() != cmd.Context().Err().Error() {
			printNote(cmd, err.Error()) // an interrupted command's error is not shown
		}
		return err
	}
	if p, err := plan.Read(e.Out); err == nil && status != int(exitUsage) {
		rows, err := runfolder.Rows(e.Out)
		if err != nil {
			return err
		}
		recordRun(cmd, e.Out, p, metrics.Summarize(rows))
	}
	return exitCode(status)
}

// innerFlags are the given flags, less those that made the container.
func innerFlags(cmd *cobra.Command) (args []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if ofContainer(flag.Name) || flag.Name == "mount" || flag.Name == "out" {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			args = append(args, "--"+flag.Name+"="+value)
		}
	})
	return args
}

// insideCommand holds the parts that forge plays within its own sandboxes.
func insideCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "inside", Hidden: true}
	cmd.AddCommand(&cobra.Command{
		Use: "bubblewrap", DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return sandbox.Enter(args) },
	}, &cobra.Command{
		Use: "container", DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if os.Getpid() != 1 {
				return errors.New("this command is for forge's own use")
			}
			status, err := incontainer.Supervise(cmd.Context(), args)
			if err != nil {
				return err
			}
			return exitCode(status)
		},
	})
	return cmd
}
