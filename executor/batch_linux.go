package executor

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// asBatch runs start so that the processes that it starts have the policy SCHED_BATCH.
// They get the same share of the processor, but a thread that is woken waits for a core
// and takes none from another. A browser's threads wake each other thousands of times a
// trial, and on busy cores those interruptions cost a tenth of its time.
func asBatch(start func()) {
	// A process gets the policy of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	usual, err := unix.SchedGetAttr(0, 0)
	if err == nil && usual.Policy == unix.SCHED_NORMAL {
		// Where the system refuses, the browser is only slower.
		_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: usual.Nice}, 0)
		defer func() { _ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: usual.Nice}, 0) }()
	}
	start()
}
