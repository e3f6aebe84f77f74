package peer

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// lsof comes with macOS, whose own call for this needs cgo.
const lsof = "/usr/sbin/lsof"

func available() error {
	if _, err := exec.LookPath(lsof); err != nil {
		return fmt.Errorf("forge needs lsof to keep other processes from a trial's login: %w", err)
	}
	return nil
}

// holderOf returns a function that finds which of some processes holds the other
// end of a connection, or else 0.
func holderOf(conn net.Conn) func(pids []int) int {
	return func(pids []int) int {
		if len(pids) == 0 {
			return 0
		}
		return findHolder(conn, "-p", joinPIDs(pids))
	}
}

// SameUser reports whether an accepted connection comes from the user who runs
// this program.
func SameUser(conn net.Conn) bool { return findHolder(conn, "-u", strconv.Itoa(os.Geteuid())) != 0 }

// findHolder searches the processes that an option of lsof selects.
func findHolder(conn net.Conn, option, value string) int {
	socket := "n" + conn.RemoteAddr().String() + "->" + conn.LocalAddr().String()
	// It fails if one of the processes is gone, and still lists the others.
	listing, _ := exec.Command(lsof, "-bnPw", "-a", "-iTCP", option, value, "-Fpn").Output()
	pid := 0
	for line := range strings.FieldsSeq(string(listing)) {
		if number, ok := strings.CutPrefix(line, "p"); ok {
			pid, _ = strconv.Atoi(number)
		} else if line == socket {
			return pid
		}
	}
	return 0
}

// socketsOf lists the TCP sockets of some processes.
func socketsOf(pids []int) (sockets []socket) {
	if len(pids) == 0 {
		return nil
	}
	listing, _ := exec.Command(lsof, "-bnPw", "-a", "-iTCP", "-p", joinPIDs(pids), "-Fn").Output()
	for line := range strings.FieldsSeq(string(listing)) {
		if name, ok := strings.CutPrefix(line, "n"); ok {
			local, remote, connected := strings.Cut(name, "->")
			sockets = append(sockets, socket{local: local, remote: remote, listening: !connected})
		}
	}
	return sockets
}

func joinPIDs(pids []int) string {
	var list []string
	for _, pid := range pids {
		list = append(list, strconv.Itoa(pid))
	}
	return strings.Join(list, ",")
}
