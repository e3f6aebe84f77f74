// Package proc starts a command so that its whole process tree ends with it, and
// with forge. Each command runs under a [supervisor] of its own.
package proc

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/forge/forge/internal/sandbox/proc/supervisor"
)

// Options say what sort of command is started. The zero value is for an agent.
type Options struct {
	// Grace is how long the command has after SIGTERM, if forge dies.
	Grace time.Duration
	// Cleanup is run if forge dies, for what the command started outside its tree.
	Cleanup *exec.Cmd
	// SpareDaemons is for a program whose daemons serve others too.
	SpareDaemons bool
	// Own counts the tree among forge's [OwnProcesses].
	Own bool
}

// Tree is a running command with all that it starts.
type Tree struct {
	// supervisor stands in for the command: it has its files and its exit status.
	supervisor *exec.Cmd
	control    *net.UnixConn
	own        bool
	// listening says that the supervisor has its spec. It changes under the lock of running.
	listening bool
	pid       int
	done      chan struct{}
	err       error
}

// Start is [Options.Start] with no options.
func Start(cmd *exec.Cmd) (*Tree, error) { return Options{}.Start(cmd) }

// Start starts cmd in a process group of its own, so that a Ctrl-C in the
// terminal reaches forge alone. The tree ends when the command exits, and when
// forge does, however it dies. The caller must not call cmd.Wait.
//
// To read the command's output to its end, give cmd a writer or an [os.Pipe].
// The pipes of cmd.StdoutPipe are closed as soon as the command exits.
func (o Options) Start(cmd *exec.Cmd) (*Tree, error) {
	spec := supervisor.Spec{Path: cmd.Path, Args: cmd.Args, Env: cmd.Environ(), Grace: o.Grace, SpareDaemons: o.SpareDaemons}
	if o.Cleanup != nil {
		spec.Cleanup = append([]string{o.Cleanup.Path}, o.Cleanup.Args[1:]...)
	}
	control, err := startSupervisor(cmd)
	if err != nil {
		return nil, err
	}
	t := &Tree{supervisor: cmd, control: control, own: o.Own, done: make(chan struct{})}
	running.mu.Lock()
	running.bySupervisor[cmd.Process.Pid] = t
	running.mu.Unlock()
	_ = spec.Send(control) // a supervisor that is gone gives no answer either
	running.sendKept(t)
	t.pid, err = supervisor.Started(control)
	go t.wait()
	if err != nil {
		t.Kill()
		return nil, err
	}
	return t, nil
}

// program is what to run as a supervisor.
var program = sync.OnceValues(func() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-buildmode" && slices.Contains([]string{"c-archive", "c-shared", "plugin"}, s.Value) {
				return "", fmt.Errorf("forge cannot supervise commands from a library built with -buildmode=%s", s.Value)
			}
		}
	}
	return supervisor.Program()
})

// startSupervisor turns cmd into its supervisor, and returns the socket to that.
func startSupervisor(cmd *exec.Cmd) (control *net.UnixConn, err error) {
	if cmd.Path, err = program(); err != nil {
		return nil, err
	}
	control, theirs, err := SocketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Args = []string{supervisor.Name, strconv.Itoa(3 + len(cmd.ExtraFiles))}
	cmd.ExtraFiles = append(slices.Clip(cmd.ExtraFiles), theirs)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	// In a group of its own, it outlives a signal to forge's group or to the command's.
	cmd.SysProcAttr = supervisor.Attr()
	if cmd.WaitDelay == 0 {
		// A process that was spared must not hide the command's exit by keeping its output open.
		cmd.WaitDelay = 250 * time.Millisecond
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	return control, nil
}

// SocketPair returns two connected sockets, the second to be given to a command.
func SocketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

func (t *Tree) wait() {
	// The supervisor's last byte says that it has ended the tree. If it was killed
	// first, the group is all that can still be found.
	if _, err := io.ReadFull(t.control, make([]byte, 1)); err != nil && t.pid > 0 {
		_ = syscall.Kill(-t.pid, syscall.SIGKILL)
	}
	if err := t.supervisor.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		t.err = err
	}
	running.remove(t)
	_ = t.control.Close()
	close(t.done)
}

// PID is the command's process id, and that of its group.
func (t *Tree) PID() int { return t.pid }

// Members lists the tree's processes, parents first.
func (t *Tree) Members() []int {
	select {
	case <-t.done:
		return nil
	default:
		return supervisor.Descendants(t.supervisor.Process.Pid, nil)
	}
}

// Done is closed once the command has exited, and all that it started is gone.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Wait waits for the tree, and returns what [exec.Cmd.Wait] would for the command.
func (t *Tree) Wait() error {
	<-t.done
	return t.err
}

// Kill ends the command and all that it started, and waits for that. It may be
// called again.
func (t *Tree) Kill() {
	// Both fail if the supervisor has exited. The command may have stopped it.
	_, _ = t.control.Write([]byte{supervisor.Kill})
	for {
		_ = t.supervisor.Process.Signal(syscall.SIGCONT)
		select {
		case <-t.done:
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Stop asks the command's group to end, gives the command up to grace to do so,
// and then kills whatever is left.
func (t *Tree) Stop(grace time.Duration) {
	_ = t.supervisor.Process.Signal(syscall.SIGTERM) // it passes that on, unless it has exited
	select {
	case <-t.done:
	case <-time.After(grace):
	}
	t.Kill()
}

// Tail keeps the end of a command's output, for an error message. It is safe
// for concurrent use.
type Tail struct {
	// Max is the number of bytes kept.
	Max int

	mu   sync.Mutex
	data []byte
	cut  bool
	size int64
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.size += int64(len(p))
	t.cut = t.cut || len(t.data)+len(p) > t.Max
	t.data = append(t.data, p[max(0, len(p)-t.Max):]...)
	t.data = t.data[max(0, len(t.data)-t.Max):]
	return len(p), nil
}

// Size counts all the bytes that were written.
func (t *Tail) Size() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.size
}

// String is what was kept, as valid UTF-8 with no space around it.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.data), ""))
	if t.cut {
		// The first word may be half of a secret that nothing else gives away. For the
		// rest of a known one, redaction looks after the mark.
		text = "[cut]\n" + strings.TrimSpace(text[strings.IndexAny(text, " \t\r\n")+1:])
	}
	return text
}
