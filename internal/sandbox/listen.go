package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/forge/forge/internal/sandbox/peer"
)

// Listen opens a loopback port of the command's choice, or any for 0, to the command's
// own processes alone. Commands that run side by side may all choose the same port.
// The command must have started.
func (p *Process) Listen(port int) (net.Listener, error) {
	if p.command.Confine != nil {
		return p.spares.listen(port)
	}
	hostPorts.mu.Lock()
	defer hostPorts.mu.Unlock()
	shared := hostPorts.open[port]
	if shared == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return nil, err
		}
		shared = &sharedPort{Listener: listener}
		hostPorts.open[shared.number()] = shared
		go shared.distribute()
	}
	own := &portShare{sharedPort: shared, process: p, conns: make(chan net.Conn), closed: make(chan struct{})}
	shared.shares = append(shared.shares, own)
	return own, nil
}

// hostPorts has the ports that are open for commands on the host. Its lock guards their shares too.
var hostPorts = struct {
	mu   sync.Mutex
	open map[int]*sharedPort
}{open: map[int]*sharedPort{}}

// sharedPort gives each connection to the command that it comes from.
type sharedPort struct {
	net.Listener
	shares []*portShare
}

func (s *sharedPort) number() int { return s.Addr().(*net.TCPAddr).Port }

func (s *sharedPort) distribute() {
	for conn, err := s.Accept(); err == nil; conn, err = s.Accept() {
		go s.deliver(conn)
	}
}

func (s *sharedPort) deliver(conn net.Conn) {
	hostPorts.mu.Lock()
	shares := slices.Clone(s.shares)
	hostPorts.mu.Unlock()
	for _, share := range slices.Backward(shares) {
		if peer.HeldBy(conn, share.process.Members()) {
			select {
			case share.conns <- conn:
				return
			case <-share.closed:
			}
		}
	}
	_ = conn.Close()
}

// portShare is one command's listener on a sharedPort.
type portShare struct {
	*sharedPort
	process *Process
	conns   chan net.Conn
	closed  chan struct{}
}

func (s *portShare) Accept() (net.Conn, error) {
	select {
	case conn := <-s.conns:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *portShare) Close() error {
	hostPorts.mu.Lock()
	defer hostPorts.mu.Unlock()
	i := slices.Index(s.shares, s)
	if i < 0 {
		return nil
	}
	close(s.closed)
	s.shares = slices.Delete(s.shares, i, i+1)
	if len(s.shares) > 0 {
		return nil
	}
	delete(hostPorts.open, s.number())
	return s.Listener.Close()
}

// spareSockets is how many ports a confined command can have opened for it. A socket
// stays in the network that it was made in, so [Enter] makes these inside the sandbox,
// and forge binds them later from outside.
const spareSockets = 64

func newSpareSockets() (sockets []int, err error) {
	for range spareSockets {
		socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		if err != nil {
			return nil, err
		}
		syscall.CloseOnExec(socket)
		sockets = append(sockets, socket)
	}
	return sockets, nil
}

// spares holds the sockets of a confined command's network that are not bound yet.
type spares struct {
	mu      sync.Mutex
	sockets []int
}

// keep takes the spare sockets from the start of those that [Enter] sent, and returns the rest.
func (s *spares) keep(sockets []int) []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = sockets[:spareSockets]
	return sockets[spareSockets:]
}

func (s *spares) listen(port int) (net.Listener, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.sockets) == 0 {
		return nil, fmt.Errorf("a command in the sandbox gets at most %d ports", spareSockets)
	}
	socket := s.sockets[0]
	s.sockets = s.sockets[1:]
	file := os.NewFile(uintptr(socket), "port")
	defer file.Close()
	err := errors.Join(
		syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1),
		syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}),
	)
	if err == nil {
		err = syscall.Listen(socket, syscall.SOMAXCONN)
	}
	if err != nil {
		return nil, err
	}
	return net.FileListener(file)
}

func (s *spares) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, socket := range s.sockets {
		_ = syscall.Close(socket)
	}
	s.sockets = nil
}
