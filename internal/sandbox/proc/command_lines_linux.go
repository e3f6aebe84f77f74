package proc

import (
	"os"
	"strconv"
	"strings"
)

// CommandLines gives the arguments of each of the tree's processes, with a zero byte
// after each. It is cheap enough to call often.
func (t *Tree) CommandLines() (lines []string) {
	root := strconv.Itoa(t.supervisor.Process.Pid)
	pids := descendants(root)
	// Not every kernel keeps the lists of children. Members looks at all of the machine's processes.
	if len(pids) == 0 {
		for _, pid := range t.Members() {
			pids = append(pids, strconv.Itoa(pid))
		}
	}
	for _, pid := range pids {
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline") // a process that is gone has none
		lines = append(lines, string(line))
	}
	return lines
}

func descendants(pid string) (found []string) {
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		children, _ := os.ReadFile("/proc/" + pid + "/task/" + thread.Name() + "/children")
		for child := range strings.FieldsSeq(string(children)) {
			found = append(append(found, child), descendants(child)...)
		}
	}
	return found
}
