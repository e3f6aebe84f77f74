package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/forge/forge/internal/sandbox/proc"
)

// A confined command has a network of its own, with nothing on it. So forge starts
// itself in there first, listens on its endpoint's address, hands the socket out,
// and becomes the command. Outside, forge joins each connection to the endpoint.
const (
	// enterPath links to selfFile, so forge's program is gone once the command runs.
	enterPath = "/.forge/forge"
	// controlFile is the socket on which forge, inside, reports to forge outside.
	controlFile = 3
	selfFile    = 4
	// sharedDir, in a process's folder, is the part that it cannot write.
	sharedDir = "shared"
)

// EnterArgs are the arguments, before those of [Enter], that forge gets inside.
func EnterArgs() []string { return []string{"inside", "bubblewrap"} }

// Enter is forge's part inside bubblewrap. args are the endpoints' addresses with
// spaces between them, the program, and its arguments from the zeroth. It returns only
// if the command could not be started.
func Enter(args []string) error {
	if len(args) < 3 {
		return errors.New("this command is for forge's own use")
	}
	syscall.CloseOnExec(controlFile)
	syscall.CloseOnExec(selfFile)
	sockets, err := newSpareSockets()
	if err != nil {
		return err
	}
	for endpoint := range strings.FieldsSeq(args[0]) {
		listener, err := net.Listen("tcp", endpoint)
		if err != nil {
			return err
		}
		socket, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer socket.Close()
		sockets = append(sockets, int(socket.Fd()))
	}
	if err := syscall.Sendmsg(controlFile, []byte{0}, syscall.UnixRights(sockets...), nil, 0); err != nil {
		return err
	}
	err = syscall.Exec(args[1], args[2:], os.Environ())
	_, _ = syscall.Write(controlFile, []byte{0}) // a second byte says that it failed
	return fmt.Errorf("%s cannot be run in the sandbox: %w; name what it needs with --mount", args[1], err)
}

// endpointAndUploads finds, among forge's own variables, the address of the trial's endpoint,
// and bwrap's arguments for the files to upload. The browser reads those outside
// the sandbox, so the command must not be able to put a link among them.
func endpointAndUploads(variables []string) (endpoint string, uploads []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		switch name {
		case "FORGE_CDP_URL", "FORGE_MCP_URL":
			if address, err := url.Parse(value); err == nil {
				endpoint = address.Host
			}
		case "FORGE_FILES_DIR":
			// As a mount of its own, the folder above cannot be swapped for a link either.
			above := filepath.Dir(value)
			uploads = []string{"--bind", above, above, "--ro-bind", value, value}
		}
	}
	return endpoint, uploads
}

// startConfined starts cmd under bubblewrap. It returns once the command itself
// runs, so that a sandbox that fails is never taken for an agent that crashed.
func (p *Process) startConfined(cmd *exec.Cmd, variables []string) (err error) {
	b := p.command.Confine
	shared := filepath.Join(p.Dir, sharedDir)
	endpoint, uploads := endpointAndUploads(variables)
	endpoints := strings.Fields(endpoint + " " + p.command.Gateway.Address)
	dir, err := filepath.Abs(cmd.Dir)
	if err := errors.Join(err, os.MkdirAll(shared, 0o700)); err != nil {
		return err
	}
	files, err := b.files(cmd.Path, dir)
	if err != nil {
		return err
	}
	cmd.Args = slices.Concat([]string{b.path}, isolation(), files, []string{"--bind", p.Dir, p.Dir}, uploads, []string{
		"--ro-bind", shared, shared, "--symlink", fmt.Sprint("/proc/self/fd/", selfFile), enterPath,
		"--remount-ro", "/", "--chdir", dir, "--", enterPath,
	}, EnterArgs(), []string{strings.Join(endpoints, " "), cmd.Path}, cmd.Args)
	cmd.Path = b.path

	control, err := p.startWithControl(cmd)
	if err != nil {
		return err
	}
	defer control.Close()
	rights := make([]byte, syscall.CmsgSpace(4*(spareSockets+len(endpoints))))
	n, size, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if n == 1 && size > 0 {
		err = p.takeSockets(rights[:size], endpoints)
	}
	if more, _ := control.Read(make([]byte, 1)); n != 1 || more > 0 {
		<-p.Done()
		return fmt.Errorf("bubblewrap could not start the agent's command: %s", p.Output())
	}
	return err
}

// startWithControl starts cmd with controlFile and selfFile, and returns the control socket's other end.
func (p *Process) startWithControl(cmd *exec.Cmd) (*net.UnixConn, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	defer self.Close()
	control, inner, err := proc.SocketPair()
	if err != nil {
		return nil, err
	}
	defer inner.Close()
	cmd.ExtraFiles = []*os.File{inner, self}
	if p.Tree, err = proc.Start(cmd); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	return control, nil
}

// takeSockets takes those that [Enter] sent: the spare ones, and one for each endpoint.
func (p *Process) takeSockets(rights []byte, endpoints []string) error {
	messages, err := syscall.ParseSocketControlMessage(rights)
	if err != nil {
		return err
	}
	sockets, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return err
	}
	for i, socket := range p.spares.keep(sockets) {
		err = errors.Join(err, p.forward(os.NewFile(uintptr(socket), "endpoint"), endpoints[i]))
	}
	return err
}

// forward joins the connections on the socket to the endpoint, until the command exits.
func (p *Process) forward(socket *os.File, endpoint string) error {
	defer socket.Close()
	listener, err := net.FileListener(socket)
	if err != nil {
		return err
	}
	go func() {
		<-p.Done()
		_ = listener.Close()
	}()
	go func() {
		for inner, err := listener.Accept(); err == nil; inner, err = listener.Accept() {
			go join(inner, endpoint)
		}
	}()
	return nil
}

func join(inner net.Conn, endpoint string) {
	defer inner.Close()
	outer, err := net.Dial("tcp", endpoint)
	if err != nil {
		return // the trial is over, and the command sees its connection close
	}
	defer outer.Close()
	go func() {
		_, _ = io.Copy(outer, inner)
		_ = outer.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(inner, outer)
}

// Share returns a path at which the command can read one of forge's files, such
// as a screenshot. A confined command gets a copy.
func (p *Process) Share(path string) (string, error) {
	if p.command.Confine == nil || path == "" {
		return path, nil
	}
	shared := filepath.Join(p.Dir, sharedDir, filepath.Base(path))
	if _, err := os.Stat(shared); err == nil {
		return shared, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return shared, errors.Join(os.MkdirAll(filepath.Dir(shared), 0o700), os.WriteFile(shared, data, 0o600))
}
