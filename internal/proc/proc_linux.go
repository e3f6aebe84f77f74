package proc

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// starter runs functions on a thread that never ends. The kernel sends the
// parent-death signal when the starting thread ends, not the process.
var starter = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func startTied(cmd *exec.Cmd) error {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	started := make(chan error)
	starter() <- func() { started <- cmd.Start() }
	return <-started
}

// members lists the tree's live processes: those in its group, those that carry
// its mark, and the descendants of any member.
func (t *Tree) members() []int {
	entries, _ := os.ReadDir("/proc") // without it, the group is all that can be found
	self, _ := readStat(os.Getpid())
	children := map[int][]int{}
	member := map[int]bool{}
	var found []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		s, ok := readStat(pid)
		if !ok || s.started < self.started {
			continue
		}
		if s.group == t.PID() || t.marks(pid) {
			member[pid], found = true, append(found, pid)
		} else {
			children[s.parent] = append(children[s.parent], pid)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, pid := range children[found[i]] {
			if !member[pid] {
				member[pid], found = true, append(found, pid)
			}
		}
	}
	return found
}

// marks says whether a process carries the tree's mark. One that is starting
// another program shows a cut environment or none for a moment, so a no counts
// only when two reads agree on a process that has a command line.
func (t *Tree) marks(pid int) bool {
	dir := "/proc/" + strconv.Itoa(pid)
	var before []byte
	for deadline, again := time.Now().Add(dyingTime/4), false; time.Now().Before(deadline); {
		environ, err := os.ReadFile(dir + "/environ")
		if marked := bytes.Contains(environ, []byte(t.mark)); err != nil || marked || again && bytes.Equal(environ, before) {
			return marked
		}
		command, _ := os.ReadFile(dir + "/cmdline")
		if before, again = environ, len(command) > 0; !again {
			if s, alive := readStat(pid); !alive || s.flags&kernelThread != 0 {
				return false
			}
			time.Sleep(time.Millisecond)
		}
	}
	return false
}

const kernelThread = 0x00200000

type stat struct{ parent, group, flags, started int }

// readStat reads the fields of proc_pid_stat(5), and fails for a dead process.
func readStat(pid int) (stat, bool) {
	line, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return stat{}, false
	}
	// The name, in brackets, may hold anything. The state follows it.
	fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
	if len(fields) < 20 || fields[0][0] == 'Z' {
		return stat{}, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(string(fields[i]))
		return n
	}
	return stat{parent: number(1), group: number(2), flags: number(6), started: number(19)}, true
}
