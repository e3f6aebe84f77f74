package peer

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func available() error { return nil }

// holderOf returns a function that finds which of some processes holds the other
// end of a connection, or else 0.
func holderOf(conn net.Conn) func(pids []int) int {
	inode, _ := otherEnd(conn)
	socket := fmt.Sprintf("socket:[%d]", inode)
	return func(pids []int) int {
		for _, pid := range pids {
			if inode != 0 && holds(pid, socket) {
				return pid
			}
		}
		return 0
	}
}

// SameUser reports whether an accepted connection comes from the user who runs
// this program, or from root.
func SameUser(conn net.Conn) bool {
	inode, user := otherEnd(conn)
	return inode != 0 && (user == 0 || int(user) == os.Geteuid())
}

// otherEnd returns the socket at the other end of a connection, and its owner. The
// inode is 0 if it is gone.
func otherEnd(conn net.Conn) (inode, user uint32) {
	from, to := conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr)
	found, err := askKernel(from, to)
	if err != nil {
		return readTables(from, to)
	}
	return found.Inode, found.UID
}

func holds(pid int, socket string) bool {
	dir, err := os.Open("/proc/" + strconv.Itoa(pid) + "/fd")
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	fd, link := int(dir.Fd()), make([]byte, len(socket)+1)
	// A new socket is most often among the last files.
	for _, name := range slices.Backward(names) {
		if n, err := unix.Readlinkat(fd, name, link); err == nil && string(link[:n]) == socket {
			return true
		}
	}
	return false
}

// socketID, request and answer are inet_diag_sockid, inet_diag_req_v2 and
// inet_diag_msg of sock_diag(7), the last two with their netlink header.
type socketID struct {
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           [2]uint32
}

type request struct {
	Header                          unix.NlMsghdr
	Family, Protocol, Extensions, _ uint8
	States                          uint32
	ID                              socketID
}

type answer struct {
	Header                                     unix.NlMsghdr
	Family, State, Timer, Retransmits          uint8
	ID                                         socketID
	Expires, ReadQueue, WriteQueue, UID, Inode uint32
}

// askKernel describes the socket that is connected from one address to
// another. That takes the same time however many sockets the machine has.
func askKernel(from, to *net.TCPAddr) (a answer, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return a, err
	}
	defer func() { _ = unix.Close(fd) }()
	const all = ^uint32(0)
	r := request{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: all, ID: socketID{Cookie: [2]uint32{all, all}}}
	r.Header = unix.NlMsghdr{Len: uint32(binary.Size(r)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(r.ID.FromPort[:], uint16(from.Port))
	binary.BigEndian.PutUint16(r.ID.ToPort[:], uint16(to.Port))
	copy(r.ID.From[:], from.IP.To4())
	copy(r.ID.To[:], to.IP.To4())
	message, err := binary.Append(nil, binary.NativeEndian, r)
	if err != nil {
		return a, err
	}
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return a, err
	}
	message = make([]byte, 1024)
	n, _, err := unix.Recvfrom(fd, message, unix.MSG_DONTWAIT)
	if err != nil {
		return a, err
	}
	if _, err := binary.Decode(message[:n], binary.NativeEndian, &a); err != nil {
		return a, err
	}
	// For a connection that is gone, the kernel may answer with a listener on its port.
	if a.Header.Type != unix.SOCK_DIAG_BY_FAMILY || a.ID.ToPort != r.ID.ToPort {
		return a, unix.ENOENT
	}
	return a, nil
}

// readTables is otherEnd for a kernel without sock_diag.
func readTables(from, to *net.TCPAddr) (inode, user uint32) {
	// An IPv6 socket that reaches an IPv4 address shows that in its last digits.
	hex := func(a *net.TCPAddr) string {
		return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(a.IP.To4()), a.Port)
	}
	local, remote := hex(from), hex(to)
	for row := range tableRows {
		if strings.HasSuffix(row[1], local) && strings.HasSuffix(row[2], remote) && row[9] != "0" {
			inode, _ := strconv.ParseUint(row[9], 10, 32)
			user, _ := strconv.ParseUint(row[7], 10, 32)
			return uint32(inode), uint32(user)
		}
	}
	return 0, 0
}

// socketsOf lists the TCP sockets of some processes.
func socketsOf(pids []int) (sockets []socket) {
	held := map[string]bool{}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			link, _ := os.Readlink(dir + file.Name())
			held[link] = true
		}
	}
	const mappedIPv4, listening = "0000000000000000FFFF0000", "0A"
	for row := range tableRows {
		if held["socket:["+row[9]+"]"] {
			local, remote := strings.TrimPrefix(row[1], mappedIPv4), strings.TrimPrefix(row[2], mappedIPv4)
			sockets = append(sockets, socket{local: local, remote: remote, listening: row[3] == listening})
		}
	}
	return sockets
}

// tableRows yields the columns of each TCP socket in the kernel's tables.
func tableRows(yield func([]string) bool) {
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name)
		for line := range strings.Lines(string(table)) {
			if row := strings.Fields(line); len(row) > 9 && !yield(row) {
				return
			}
		}
	}
}
