package supervisor

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Program is the running program.
func Program() (string, error) { return os.Executable() }

// Attr gives a supervisor its own process group.
func Attr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// macOS gives every orphan to launchd. A tree is then the command's process group,
// and the descendants whose parents still live.
func adoptOrphans() bool { return false }

func commandAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func children() []int { return childrenByParent()[os.Getpid()] }

func childrenByParent() map[int][]int {
	below := map[int][]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range processes {
		parent := int(p.Eproc.Ppid)
		below[parent] = append(below[parent], int(p.Proc.P_pid))
	}
	return below
}

// Parent returns the id of a process's parent, or 0 if the process is gone.
func Parent(pid int) int {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(p.Eproc.Ppid)
}
