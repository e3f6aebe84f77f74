// Package supervisor is the process that stands between forge and a command. It
// adopts the command's orphans, and ends them all when the command exits, when
// forge says so, and when forge dies. It then exits as the command did.
//
// A supervisor is the running program, started again as [Name]. That may be any
// program that uses forge, so this package takes over while it is initialised. It
// imports little, so that it comes before the packages that are slow to start.
package supervisor

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

const (
	// outputGrace is how long children may outlive the command, to pass on its output.
	outputGrace = 250 * time.Millisecond
	// cleanupTime bounds [Spec.Cleanup].
	cleanupTime = time.Minute
)

func init() {
	if len(os.Args) != 2 || os.Args[0] != Name {
		return
	}
	control, err := strconv.Atoi(os.Args[1])
	if err != nil {
		syscall.Exit(2)
	}
	exitAs(supervise(control))
}

// tree is the command and its descendants. One goroutine both reaps and signals,
// so a process id that it signals cannot have passed to another process.
type tree struct {
	pid    int
	exited bool
	status syscall.WaitStatus
	// adopts says that every orphan becomes this process's child.
	adopts     bool
	signals    chan os.Signal
	childExits chan os.Signal
}

func supervise(fd int) syscall.WaitStatus {
	syscall.CloseOnExec(fd)
	control := os.NewFile(uintptr(fd), "control")
	spec, err := readSpec(control)
	if err != nil {
		syscall.Exit(2)
	}
	t, err := start(spec, fd)
	_ = writeStarted(control, t.pid, err) // an owner that is gone is noticed below
	if err != nil {
		syscall.Exit(2)
	}

	ended, ownerDied := make(chan struct{}), false
	go func() {
		ownerDied = !awaitKill(fd)
		close(ended)
	}()
	t.await(func() bool { return t.exited }, ended, nil)
	t.await(t.empty, ended, time.After(outputGrace))
	select {
	case <-ended:
		if ownerDied {
			t.endWithoutOwner(spec)
		}
	default:
	}
	t.kill()
	_, _ = control.Write([]byte{Kill}) // tells the owner that nothing is left
	return t.status
}

// start gives the command this process's first files, and keeps none of them.
func start(spec Spec, files int) (*tree, error) {
	t := &tree{signals: make(chan os.Signal, 8), childExits: make(chan os.Signal, 1)}
	signal.Notify(t.childExits, syscall.SIGCHLD)
	for _, passed := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(passed) { // as under nohup, which the command inherits
			signal.Notify(t.signals, passed)
		}
	}
	t.adopts = !spec.SpareDaemons && adoptOrphans()
	attr := &syscall.ProcAttr{Env: spec.Env, Sys: commandAttr()}
	for fd := range files {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	var err error
	if t.pid, err = syscall.ForkExec(spec.Path, spec.Args, attr); err != nil {
		return t, &os.PathError{Op: "fork/exec", Path: spec.Path, Err: err}
	}
	for fd := range files {
		_ = syscall.Close(fd)
		if fd <= syscall.Stderr {
			_, _ = syscall.Open(os.DevNull, syscall.O_RDWR, 0) // takes the number that is free now
		}
	}
	return t, nil
}

// awaitKill reports whether the owner sent [Kill] before its socket closed. The
// files that come with [Keep] are received, and never closed.
func awaitKill(control int) bool {
	message, rights := make([]byte, 1), make([]byte, syscall.CmsgSpace(4))
	for {
		n, _, _, _, err := syscall.Recvmsg(control, message, rights, 0)
		if err == syscall.EINTR {
			continue
		}
		if n != 1 || message[0] == Kill {
			return n == 1
		}
	}
}

// await reaps children and passes signals on, until done, stop or limit says so.
func (t *tree) await(done func() bool, stop <-chan struct{}, limit <-chan time.Time) {
	for t.reap(); !done(); t.reap() {
		select {
		case <-t.childExits:
		case passed := <-t.signals:
			t.signalGroup(passed.(syscall.Signal))
		case <-stop:
			return
		case <-limit:
			return
		}
	}
}

// wait reaps one child, or any for -1. It returns 0 if the child is alive, and -1
// if this process has no such child.
func (t *tree) wait(child int) int {
	var status syscall.WaitStatus
	pid, _ := syscall.Wait4(child, &status, syscall.WNOHANG, nil)
	if pid == t.pid && !t.exited {
		t.exited, t.status = true, status
	}
	return pid
}

// reap collects the children that have died, and reports whether any is alive.
func (t *tree) reap() bool {
	for {
		if pid := t.wait(-1); pid <= 0 {
			return pid == 0
		}
	}
}

func (t *tree) empty() bool {
	return !t.reap() && (t.adopts || syscall.Kill(-t.pid, 0) != nil)
}

// signalGroup signals the command's process group. Once the command is reaped, its
// number may be used again, so that is left to trees that have no better way.
func (t *tree) signalGroup(sig syscall.Signal) {
	if !t.exited || !t.empty() && !t.adopts {
		_ = syscall.Kill(-t.pid, sig)
	}
}

// endWithoutOwner does what the owner would have done, had it lived.
func (t *tree) endWithoutOwner(spec Spec) {
	if spec.Grace > 0 {
		t.signalGroup(syscall.SIGTERM)
		t.await(t.empty, nil, time.After(spec.Grace))
	}
	if len(spec.Cleanup) == 0 {
		return
	}
	t.kill()
	attr := &syscall.ProcAttr{Env: spec.Env, Files: []uintptr{0, 1, 2}}
	if _, err := syscall.ForkExec(spec.Cleanup[0], spec.Cleanup, attr); err == nil {
		t.await(t.empty, nil, time.After(cleanupTime))
	}
}

// kill returns once nothing is left that this user may kill. Each child that dies
// hands its own children to this process, for the next round.
func (t *tree) kill() {
	if !t.adopts && !t.exited {
		// Look first: once a parent is dead, its children no longer point to it.
		for _, pid := range Descendants(t.pid, nil) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	t.signalGroup(syscall.SIGKILL)
	// A list of children can miss one that is just changing parents.
	for idleRounds := 0; idleRounds < 20 && t.reap(); idleRounds++ {
		for _, pid := range children() {
			if t.wait(pid) == 0 && syscall.Kill(pid, syscall.SIGKILL) == nil {
				idleRounds = 0
			}
		}
		t.await(func() bool { return !t.reap() }, nil, time.After(5*time.Millisecond))
	}
	if !t.exited {
		t.status = syscall.WaitStatus(syscall.SIGKILL)
	}
}

// exitAs ends this process with the status or the signal that ended the command.
func exitAs(status syscall.WaitStatus) {
	if !status.Signaled() {
		syscall.Exit(status.ExitStatus())
	}
	if status.Signal() == syscall.SIGKILL {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	// Go's runtime handles most signals itself, and a shell does not.
	number := int(status.Signal())
	script := "ulimit -c 0; kill -" + strconv.Itoa(number) + " $$; exit " + strconv.Itoa(128+number)
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", script}, nil)
	syscall.Exit(128 + number)
}

// Descendants lists the live processes below one, parents first. It leaves out
// each that skip picks, if that is not nil, with all that are below it.
func Descendants(root int, skip func(pid int) bool) []int {
	below := childrenByParent()
	found := []int{root}
	for i := 0; i < len(found); i++ {
		for _, pid := range below[found[i]] {
			if skip == nil || !skip(pid) {
				found = append(found, pid)
			}
		}
		delete(below, found[i])
	}
	return found[1:]
}
