package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// CommandLines gives the arguments of each of the tree's processes, with a zero byte after each.
func (t *Tree) CommandLines() (lines []string) {
	for _, pid := range t.Members() {
		// It holds their number, the program's path, padding, the arguments and the environment.
		raw, err := unix.SysctlRaw("kern.procargs2", pid)
		if err != nil || len(raw) < 4 {
			continue
		}
		_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
		words := strings.SplitAfter(strings.TrimLeft(rest, "\x00"), "\x00")
		count := min(int(binary.NativeEndian.Uint32(raw)), len(words))
		lines = append(lines, strings.Join(words[:count], ""))
	}
	return lines
}
