package main

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/jobs/incontainer"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/score/metrics"
)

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
	cmd.Flags().Visit(func(flag *pflag.Flag) { given = given || isContainerFlag(flag.Name) })
	return given
}

func isContainerFlag(flag string) bool {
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

// evaluateInContainer is forge evaluate --container-image.
func evaluateInContainer(cmd *cobra.Command, args []string, run *runFlags, base *baseFlags, box *containerFlags) error {
	if cmd.Flags().Changed("sandbox") {
		return errors.New("--sandbox and --container-image are two boundaries; choose one")
	}
	if run.resume && run.out == "" && base.addTo == "" {
		return errors.New("--resume needs --out, the folder of the run to continue")
	}
	names, command := splitCommand(cmd, args)
	var stored runfolder.Base
	if name := cmp.Or(base.against, base.addTo); name != "" {
		var err error
		if stored, err = (history.Log{}).Base(cmd.Context(), name, nil); err != nil {
			return err
		}
		if len(names) == 0 {
			if names, err = stored.Plan().TaskNames(stored.Dir); err != nil {
				return err
			}
		}
		if err := run.agentLike(cmd, command, stored.Plan()); err != nil {
			return err
		}
	}
	suite, err := run.suite(cmd, names)
	if err != nil {
		return err
	}
	e := incontainer.Evaluation{
		Limits: box.limits, Network: box.network, Flags: innerFlags(cmd),
		TaskNames: names, Tasks: suite.Tasks, Agent: run.agent, Command: command, Wordings: run.wordings,
		Mounts: run.mounts, Pass: run.allowEnv, Out: run.out, Resume: run.resume,
		Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}
	if e.Policy, err = agents.Policy(run.agent, command); err != nil {
		return err
	}
	e.Policy.Gateway = e.Policy.Gateway || run.gateway
	// The container has no history, so it gets a baseline by its folder.
	switch e.Base = stored.Dir; {
	case base.against != "":
		e.Flags = append(e.Flags, "--against="+stored.Dir)
	case base.addTo != "":
		e.Flags = append(e.Flags, "--add-to="+stored.Dir)
		e.Out, e.AddsToBase = stored.PartDir(len(stored.Parts)), true
	}
	if e.Image, err = box.resolve(cmd); err != nil {
		return err
	}
	status, err := e.Run(cmd.Context())
	if err != nil {
		if cmd.Context().Err() != nil && err.Error() != cmd.Context().Err().Error() {
			printNote(cmd, err.Error()) // an interrupted command's error is not shown
		}
		return err
	}
	p, err := plan.Read(e.Out)
	switch {
	case err != nil || status == int(exitUsage):
	case base.against == "":
		rows, err := runfolder.Rows(e.Out)
		if err != nil {
			return err
		}
		warnOfHistory(cmd, history.Log{}.AddRun(e.Out, p, metrics.Summarize(rows)))
	case !base.output.noHistory && file.Exists(e.Out, gate.VerdictFile):
		result, err := gate.Paths(cmd.Context(), [2]string{stored.Dir, e.Out}, improve.Criteria{})
		if err != nil {
			return err
		}
		warnOfHistory(cmd, history.Log{}.AddOnce(history.OfVerdict(result)))
	}
	return exitCode(status)
}

// warnOfOpenSites says so if the agent's command could go round its browser in this container.
func warnOfOpenSites(cmd *cobra.Command, options experiments.Options) {
	if agents.SharesNetworkWithSite(options.Agent.Policy, options.Tasks) && !sandbox.CanKeepFromSites() {
		printNote(cmd, "the agent can reach a site.command without its browser: "+
			"keeping it away in a container needs Landlock, from Linux 6.7 on")
	}
}

// innerFlags are the given flags, less those that made the container and its mounts.
func innerFlags(cmd *cobra.Command) (args []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if isContainerFlag(flag.Name) || slices.Contains([]string{"mount", "out", "against", "add-to"}, flag.Name) {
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
