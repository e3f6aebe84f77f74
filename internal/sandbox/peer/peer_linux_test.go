package peer

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/forge/forge/internal/sandbox/proc"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// caller connects from a detached grandchild, and stays connected.
func caller(t *testing.T, o proc.Options, listener net.Listener) *proc.Tree {
	path := "/dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1)
	tree := must(o.Start(exec.Command("sh", "-c", `(setsid bash -c "exec 3<>$0; sleep 60" &); sleep 60`, path)))
	t.Cleanup(tree.Kill)
	return tree
}

func TestOnlyBrowsersAreOwnAndOnlyTheAgentIsInvited(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	// Each but the first comes where another is expected.
	defer new(Caller).Expect(listener.Addr().String())()
	check := func(who string, own, invited bool) {
		t.Helper()
		conn := must(listener.Accept())
		defer conn.Close()
		for range 2 { // the second time, the process is a recent one
			if gotOwn, gotInvited := Own(conn), isInvited(conn); gotOwn != own || gotInvited != invited {
				t.Errorf("%s: own %v and invited %v, want %v and %v", who, gotOwn, gotInvited, own, invited)
			}
		}
	}
	self := must(net.Dial("tcp", listener.Addr().String()))
	defer self.Close()
	check("this process", true, true)
	caller(t, proc.Options{Own: true}, listener)
	check("a browser", true, true)
	defer Invite(listener.Addr().String(), caller(t, proc.Options{}, listener).Members)()
	check("the agent", false, true)
	caller(t, proc.Options{}, listener)
	check("another agent", false, false)
}

func TestBothLookupsFindTheSocket(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	conn := must(net.Dial("tcp", listener.Addr().String()))
	defer conn.Close()
	from, to := conn.LocalAddr().(*net.TCPAddr), conn.RemoteAddr().(*net.TCPAddr)
	listed, user := readTables(from, to)
	if listed == 0 {
		t.Error("the tables lack the socket")
	}
	if asked, err := askKernel(from, to); err != nil {
		t.Log("this kernel has no sock_diag, so only the tables serve:", err)
	} else if asked.Inode != listed || asked.UID != user {
		t.Errorf("the kernel says %+v, and the tables inode %d of user %d", asked, listed, user)
	}
	if pid := holderOf(must(listener.Accept()))([]int{os.Getppid(), os.Getpid()}); pid != os.Getpid() {
		t.Errorf("the holder is %d, want this process", pid)
	}
}
