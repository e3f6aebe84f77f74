package incontainer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/forge/forge/trial"
)

// boundaryVariable tells forge in a container which one it is in.
const boundaryVariable = "FORGE_CONTAINER"

// Inside reports whether this process was started by [Evaluation.Run].
func Inside() bool { return os.Getenv(boundaryVariable) != "" }

// Boundary describes the container that this process is [Inside].
func Boundary() (trial.Boundary, error) {
	var b trial.Boundary
	if json.Unmarshal([]byte(os.Getenv(boundaryVariable)), &b) != nil || b.Kind != trial.InContainer {
		return b, fmt.Errorf("the variable %s is forge's own; unset it", boundaryVariable)
	}
	return b, nil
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
