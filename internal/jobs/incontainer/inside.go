package incontainer

import (
	"context"
	"errors"
	"os"
	"syscall"
)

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
