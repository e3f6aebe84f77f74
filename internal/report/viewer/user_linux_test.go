//go:build all

package viewer

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAllOtherUsersGetNoReport(t *testing.T) {
	dir := t.TempDir()
	begun(t, dir, 1)
	v, err := New([]string{dir})
	must(t, err)
	listener, err := Listen(0)
	must(t, err)
	go func() { _ = v.Serve(t.Context(), listener) }()

	_, port, err := net.SplitHostPort(listener.Addr().String())
	must(t, err)
	get := []string{"bash", "-c", `exec 3<>/dev/tcp/127.0.0.1/$0 && echo connected &&
		printf 'GET /data.json HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3 && cat <&3`, port}
	asNobody := []string{"setpriv", "--reuid=65534"}
	if os.Geteuid() != 0 {
		asNobody = append([]string{"sudo"}, asNobody...)
	}
	for served, command := range map[bool][]string{true: get, false: append(asNobody, get...)} {
		output, _ := exec.Command(command[0], command[1:]...).CombinedOutput() // a refused client fails
		if !strings.HasPrefix(string(output), "connected") || strings.Contains(string(output), "200 OK") != served {
			t.Errorf("%s got %.200q", command[0], output)
		}
	}
}
