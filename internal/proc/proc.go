// Package proc starts a command so that its whole process tree can be ended.
package proc

import (
	"crypto/rand"
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// markName is the variable by which a tree's processes are known once they have
// left its process group. It lists a mark for each tree that they are in.
const markName = "FORGE_TREE"

// dyingTime bounds the wait for killed processes to be gone.
const dyingTime = 2 * time.Second

// Tree is a running command with all that it starts.
type Tree struct {
	cmd  *exec.Cmd
	mark string
	done chan struct{}
	err  error
	kill sync.Once
}

// Start starts cmd in a process group of its own, so that a Ctrl-C in the
// terminal reaches forge alone. On Linux the command also dies with forge,
// however forge dies. The caller must call [Tree.Kill] or [Tree.Stop], and must
// not call cmd.Wait.
//
// To read the command's output to its end, give cmd a writer or an [os.Pipe].
// The pipes of cmd.StdoutPipe are closed as soon as the command exits.
func Start(cmd *exec.Cmd) (*Tree, error) {
	t := &Tree{cmd: cmd, mark: rand.Text(), done: make(chan struct{})}
	cmd.Env = append(cmd.Environ(), markName+"="+inheritedMarks()+t.mark)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = !cmd.SysProcAttr.Setsid // a new session is a new group already
	if cmd.WaitDelay == 0 {
		// A child that keeps the output open must not hide the command's exit.
		cmd.WaitDelay = 250 * time.Millisecond
	}
	if err := startTied(cmd); err != nil {
		return nil, err
	}
	go func() {
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			t.err = err
		}
		close(t.done)
	}()
	return t, nil
}

// PID is the command's process id, and that of its group.
func (t *Tree) PID() int { return t.cmd.Process.Pid }

// Done is closed once the command itself has exited. Its children may live on.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Wait waits for the command itself, and returns what [exec.Cmd.Wait] would.
func (t *Tree) Wait() error {
	<-t.done
	return t.err
}

// Kill ends the command and all that it started, and waits for the command. On
// Linux that includes processes that left its group. It may be called again.
func (t *Tree) Kill() {
	t.kill.Do(func() {
		// Look first: once a parent is dead, its children no longer point to it.
		members := t.members()
		signal(-t.PID(), syscall.SIGKILL)
		_ = t.cmd.Process.Kill() // in case it moved to another group
		// A member may fork or leave the group between the look and the kill. Nothing
		// tells forge when a process that is not its child has died, so it looks again.
		for deadline := time.Now().Add(dyingTime); len(members) > 0 && time.Now().Before(deadline); members = t.members() {
			for _, pid := range members {
				signal(pid, syscall.SIGKILL)
			}
			time.Sleep(2 * time.Millisecond)
		}
	})
	<-t.done
}

// Stop asks the group to end, gives the command up to grace to do so, and then
// kills whatever is left.
func (t *Tree) Stop(grace time.Duration) {
	select {
	case <-t.done:
	default:
		signal(-t.PID(), syscall.SIGTERM)
		select {
		case <-t.done:
		case <-time.After(grace):
		}
	}
	t.Kill()
}

// signal ignores the error: the only likely one is that pid is gone already.
func signal(pid int, sig syscall.Signal) { _ = syscall.Kill(pid, sig) }

// inheritedMarks keeps a forge that runs under another within the outer's trees.
func inheritedMarks() string {
	if marks, ok := syscall.Getenv(markName); ok {
		return marks + ","
	}
	return ""
}
