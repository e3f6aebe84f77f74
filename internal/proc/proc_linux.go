package proc

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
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

// strays lists the tree's live processes outside its group: those that carry
// its mark, and the descendants of any member.
func (t *Tree) strays() []int {
	entries, _ := os.ReadDir("/proc") // without it, the group is all that can be found
	self, _ := readStat(os.Getpid())
	children := map[int][]int{}
	member := map[int]bool{}
	var queue, found []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		s, ok := readStat(pid)
		if !ok || s.started < self.started {
			continue
		}
		switch {
		case s.group == t.PID():
			member[pid], queue = true, append(queue, pid)
		case t.marks(pid):
			member[pid], queue, found = true, append(queue, pid), append(found, pid)
		default:
			children[s.parent] = append(children[s.parent], pid)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, pid := range children[queue[i]] {
			if !member[pid] {
				member[pid], queue, found = true, append(queue, pid), append(found, pid)
			}
		}
	}
	return found
}

func (t *Tree) marks(pid int) bool {
	environ, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return err == nil && bytes.Contains(environ, []byte(t.mark))
}

type stat struct{ parent, group, started int }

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
	return stat{parent: number(1), group: number(2), started: number(19)}, true
}
