package proc

import (
	"os"
	"sync"
	"syscall"

	"github.com/forge/forge/internal/sandbox/proc/supervisor"
)

// running is what this process has started and not yet seen the end of.
var running = trees{bySupervisor: map[int]*Tree{}, kept: map[*os.File]bool{}}

type trees struct {
	mu           sync.Mutex
	bySupervisor map[int]*Tree
	kept         map[*os.File]bool
}

func (r *trees) remove(t *Tree) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if pid := t.supervisor.Process.Pid; r.bySupervisor[pid] == t {
		delete(r.bySupervisor, pid)
	}
}

// sendKept follows a tree's spec, which no other message may interrupt.
func (r *trees) sendKept(t *Tree) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.listening = true
	for file := range r.kept {
		t.keep(file)
	}
}

func (t *Tree) keep(file *os.File) {
	// It fails only if the tree is gone already.
	_, _, _ = t.control.WriteMsgUnix([]byte{supervisor.Keep}, syscall.UnixRights(int(file.Fd())), nil)
}

// KeepOpen has a file stay open for as long as any tree lives that runs now, or
// that starts before stop is called. If forge is killed, a lock on the file thus
// lasts until its commands are gone. The commands themselves do not get the file.
func KeepOpen(file *os.File) (stop func()) {
	running.mu.Lock()
	defer running.mu.Unlock()
	running.kept[file] = true
	for _, t := range running.bySupervisor {
		if t.listening {
			t.keep(file)
		}
	}
	return func() {
		running.mu.Lock()
		defer running.mu.Unlock()
		delete(running.kept, file)
	}
}

// supervisesOthers reports whether pid is the supervisor of a tree without [Options.Own].
func supervisesOthers(pid int) bool {
	running.mu.Lock()
	defer running.mu.Unlock()
	t := running.bySupervisor[pid]
	return t != nil && !t.own
}

// OwnProcesses lists what this program has started, less the trees of agents, sites
// and all other commands without [Options.Own].
func OwnProcesses() []int { return supervisor.Descendants(os.Getpid(), supervisesOthers) }

// IsOwn reports whether a process is this one or among [OwnProcesses].
func IsOwn(pid int) bool {
	for pid != os.Getpid() {
		if pid <= 1 || supervisesOthers(pid) {
			return false
		}
		pid = supervisor.Parent(pid)
	}
	return true
}
