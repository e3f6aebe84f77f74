package runfolder

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/forge/forge/internal/sandbox/proc"
)

// commandsTime bounds the wait for a killed run's commands, which end by themselves.
const commandsTime = 90 * time.Second

// lockForCommands locks a run's folder itself, for as long as this process or any
// of its commands lives. So it first waits until the agents, apps and browsers of
// a writer that was killed are gone.
func lockForCommands(dir string) (release func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// Any other error is from a file system that cannot lock a folder, such as NFS.
	held := func() bool {
		return errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
	}
	for deadline := time.Now().Add(commandsTime); held(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			err := fmt.Errorf("%s is locked: commands of its earlier run are still running", dir)
			return nil, errors.Join(err, folder.Close())
		}
	}
	stop := proc.KeepOpen(folder)
	return sync.OnceFunc(func() {
		stop()
		// A browser that goes on to another run still has the file.
		_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_UN)
		_ = folder.Close()
	}), nil
}
