// Package incontainer runs a whole evaluation in one container: forge starts itself
// in there, with the same arguments and with its inputs at the same paths.
package incontainer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/sandbox/container"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/trial"
)

const (
	// forgePath is where the running program is mounted.
	forgePath = "/.forge/forge"
	// grace lets an interrupted run close its folder.
	grace = 20 * time.Second
)

// Evaluation is a run of forge evaluate, and what its container needs.
type Evaluation struct {
	Image   container.Image
	Limits  container.Limits
	Network bool
	// Flags are those of forge evaluate inside the container, less --out.
	Flags []string

	// TaskNames, Agent, Command and Wordings are as the command line gives them, and
	// Tasks and Policy are loaded from them.
	TaskNames, Command []string
	Agent, Wordings    string
	Tasks              []benchmarks.Task
	Policy             agent.Policy
	Mounts             mounts.Mounts
	// Pass names the only variables that reach the container.
	Pass []string
	// Out is the run folder, the only one that can be written. If it is empty, Run
	// sets it to a new one.
	Out    string
	Resume bool
	// Base is the folder of a stored base that the Flags name, if they do. AddsToBase says
	// that Out is the base's next part, which forge in the container finds by itself.
	Base       string
	AddsToBase bool

	Stdout, Stderr io.Writer

	// relay is the socket through which the gateway calls its providers, if it is on.
	relay string
}

func (e *Evaluation) boundary() trial.Boundary {
	cpus := fmt.Sprint(e.Limits.CPUs)
	if e.Image.NoCPULimit {
		cpus = "all"
	}
	limits := fmt.Sprintf("%s CPUs, %d MB, %d processes", cpus, e.Limits.MemoryMB, e.Limits.Processes)
	if e.Image.Unlabelled {
		limits += ", no SELinux separation"
	}
	return trial.Boundary{
		Kind: trial.InContainer, Engine: e.Image.Engine, Image: e.Image.ID, Network: e.Network, Limits: limits,
	}
}

// Run returns forge's exit status in the container. An error is the context's, a
// [*trial.LabError], or says that the inputs are wrong.
func (e *Evaluation) Run(ctx context.Context) (int, error) {
	if e.Out == "" {
		e.Out = runfolder.DefaultDir(plan.NewName())
		if err := runfolder.KeepOutOfGit(); err != nil {
			return 0, err
		}
	}
	blanks, err := scratch.New()
	if err != nil {
		return 0, err
	}
	defer func() { _ = blanks.Remove() }() // what is left goes with a later sweep
	stopRelay, err := e.relayModelCalls(blanks.Path)
	if err != nil {
		return 0, err
	}
	defer stopRelay()
	spec, err := e.spec(blanks.Path)
	if err != nil {
		return 0, err
	}
	e.addRelay(&spec)
	out, err := openOut(e.Out, e.Resume)
	if err != nil {
		return 0, err
	}
	spec.Mounts = append(spec.Mounts, out)
	for _, caveat := range e.Image.Caveats() {
		fmt.Fprintln(e.Stderr, "note:", caveat)
	}
	status, err := e.Image.Run(ctx, spec)
	closeErr := closeOut(out.Source)

	switch {
	case errors.Is(err, container.ErrTimeout):
		err = labFailed("%v after %s; finished trials are kept, so raise --container-timeout and add --out %s --resume", err, e.Limits.Time, e.Out)
	case err != nil && ctx.Err() == nil:
		err = labFailed("%v", err)
	case status == 137:
		err = labFailed("forge was killed in the container, most likely for want of memory; raise --container-memory or lower --jobs")
	case err != nil:
	case status > 4 || status <= 1 && !runfolder.Exists(e.Out):
		err = labFailed("the container ended with status %d, and without a finished run", status)
	}
	return status, errors.Join(err, closeErr)
}

func labFailed(format string, args ...any) error {
	return &trial.LabError{Code: trial.InternalFailure, Message: fmt.Sprintf(format, args...)}
}

func (e *Evaluation) spec(blanks string) (container.Spec, error) {
	dir, err := os.Getwd()
	if err != nil {
		return container.Spec{}, err
	}
	mounts, err := e.mounts(dir, blanks)
	if err != nil {
		return container.Spec{}, err
	}
	// The running program knows these arguments, and the image's own may not.
	program := "forge"
	if e.Image.Platform == runtime.GOOS+"/"+runtime.GOARCH {
		self, err := os.Executable()
		if err != nil {
			return container.Spec{}, err
		}
		program = forgePath
		mounts = append(mounts, container.Mount{Source: self, Target: forgePath})
	}
	// What --trust guards is the host, which no command reaches from there.
	args := slices.Concat([]string{program, "inside", "container", "evaluate"}, e.Flags, []string{"--trust"}, e.TaskNames)
	if !e.AddsToBase {
		args = append(args, "--out="+e.Out)
	}
	if len(e.Command) > 0 {
		args = slices.Concat(args, []string{"--"}, e.Command)
	}
	boundary, err := json.Marshal(e.boundary())
	return container.Spec{
		Args: args, Dir: dir, Mounts: mounts,
		Env: []string{container.BoundaryVariable + "=" + string(boundary)}, Pass: e.Pass, Network: e.Network,
		Limits: e.Limits, Grace: grace, Stdout: noControls{e.Stdout}, Stderr: noControls{e.Stderr},
	}, err
}

// noControls keeps whatever runs in the container from steering the user's terminal.
type noControls struct{ w io.Writer }

func (p noControls) Write(data []byte) (int, error) {
	// A reader that goes away must not take the run with it.
	_, _ = p.w.Write(slices.DeleteFunc(bytes.Clone(data), func(b byte) bool { return b < ' ' && b != '\n' && b != '\t' }))
	return len(data), nil
}

// Supervise is a container's first process. It runs forge with args and returns
// its status. Meanwhile it reaps what each ended browser leaves, which would
// otherwise use up the limit on processes.
func Supervise(ctx context.Context, args []string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	child, err := os.StartProcess(self, append([]string{"forge"}, args...), &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, func() { _ = child.Signal(syscall.SIGTERM) })()
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 0, err
		case pid == child.Pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case pid == child.Pid:
			return status.ExitStatus(), nil
		}
	}
}
