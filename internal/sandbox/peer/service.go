package peer

import (
	"net"
	"os"
	"slices"

	"github.com/forge/forge/internal/sandbox/proc/supervisor"
)

// An agent may be a service that outlives its trials, so that its command only
// passes the address on. These rules tell such a service from other processes.

// socket is one of a process's TCP sockets. Addresses are only ever compared.
type socket struct {
	local, remote string
	listening     bool
}

// family returns the process at the other end of a connection, and those of its
// ancestors that are not also this program's: a service may connect from a child, as
// Playwright for Python does.
func family(conn net.Conn) (pids []int) {
	shared := ownLineage()
	pid := holderOf(conn)(supervisor.Descendants(0, nil))
	if pid == 0 {
		return nil
	}
	for {
		pids = append(pids, pid)
		pid = supervisor.Parent(pid)
		if pid <= 1 || slices.Contains(shared, pid) {
			return pids
		}
	}
}

// ownLineage lists this process and its ancestors.
func ownLineage() (pids []int) {
	for pid := os.Getpid(); pid > 1; pid = supervisor.Parent(pid) {
		pids = append(pids, pid)
	}
	return pids
}

// isCalledBy reports whether a connection comes from a server to which one of some
// processes has a connection open.
func isCalledBy(conn net.Conn, callers []int) bool {
	calls := socketsOf(callers)
	if len(calls) == 0 {
		return false
	}
	theirs := socketsOf(family(conn))
	// Whoever connects to a port of the callers' has not been called.
	wasAccepted := func(s socket) bool {
		return slices.ContainsFunc(theirs, func(l socket) bool { return l.listening && port(l.local) == port(s.local) }) &&
			!slices.ContainsFunc(calls, func(l socket) bool { return l.listening && port(l.local) == port(s.remote) })
	}
	return slices.ContainsFunc(theirs, func(s socket) bool {
		return slices.Contains(calls, socket{local: s.remote, remote: s.local}) && wasAccepted(s)
	})
}

// isUsersServer reports whether a connection comes from a server that this user runs,
// other than the editor, CI runner or the like that started this program.
func isUsersServer(conn net.Conn) bool {
	if !SameUser(conn) {
		return false
	}
	pids := family(conn)
	if len(pids) == 0 || slices.Contains(ownLineage(), pids[0]) {
		return false
	}
	return slices.ContainsFunc(socketsOf(pids), func(s socket) bool { return s.listening })
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
