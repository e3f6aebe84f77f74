package peer

import "net"

// HeldBy reports whether an accepted connection comes from one of some processes.
func HeldBy(conn net.Conn, pids []int) bool { return holderOf(conn)(pids) != 0 }
