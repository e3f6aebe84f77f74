package supervisor

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Program is the running program, even if its file has been replaced.
func Program() (string, error) { return "/proc/self/exe", nil }

// Attr gives a supervisor its own process group, and wakes one that is stopped
// when its owner dies.
func Attr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGCONT}
}

func adoptOrphans() bool {
	const setChildSubreaper = 36
	_, _, failure := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
	return failure == 0
}

// commandAttr has the command die with a supervisor that is killed. The signal
// follows the starting thread, and packages are initialised on the main one.
func commandAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// children lists this process's own. Orphans go to its main thread.
func children() (pids []int) {
	listed, err := os.ReadFile("/proc/self/task/" + strconv.Itoa(os.Getpid()) + "/children")
	if err != nil { // not every kernel keeps that list
		return childrenByParent()[os.Getpid()]
	}
	for word := range strings.FieldsSeq(string(listed)) {
		if pid, err := strconv.Atoi(word); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func childrenByParent() map[int][]int {
	below := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := Parent(pid)
			below[parent] = append(below[parent], pid)
		}
	}
	return below
}

// Parent returns the id of a process's parent, or 0 if the process is gone.
func Parent(pid int) int {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name, in brackets, may hold anything. The state and the parent follow it.
	line := string(stat)
	fields := strings.SplitN(line[strings.LastIndexByte(line, ')')+1:], " ", 4)
	if len(fields) < 4 {
		return 0
	}
	parent, _ := strconv.Atoi(fields[2])
	return parent
}
