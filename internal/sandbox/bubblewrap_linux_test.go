//go:build all

package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/internal/file"
)

// TestMain plays forge's part inside the sandbox.
func TestMain(m *testing.M) {
	if n := 1 + len(EnterArgs()); len(os.Args) > n && slices.Equal(os.Args[1:n], EnterArgs()) {
		fmt.Fprintln(os.Stderr, Enter(os.Args[n:]))
		os.Exit(1)
	}
	m.Run()
}

func TestAllAConfinedCommandReadsOnlyWhatIsShownAndWritesOnlyAtHome(t *testing.T) {
	dir := folderWith(t, "outside", "p/agent.py", "p/task.yaml", "p/.env", "p/.forge/log", "p/run/plan.json", "p/run/trials/a")
	project := filepath.Join(dir, "p")
	b := must(NewBubblewrap(t.Context(), []string{project}, []string{filepath.Join(project, "task.yaml")}))
	p := start(t, Command{Dir: project, Confine: b, Args: shell(`exec 2>/dev/null
		cat ../outside agent.py task.yaml .env .forge/log run/plan.json
		touch new; echo home >~/note; cat ~/note`)})
	if err := p.Wait(); err != nil || p.Output() != "p/agent.py\nhome" || file.Exists(project, "new") {
		t.Errorf("got %q and %v", p.Output(), err)
	}
	shared := must(p.Share(filepath.Join(dir, "outside")))
	if !file.Within(p.Dir, shared) || string(must(os.ReadFile(shared))) != "outside\n" {
		t.Errorf("%s is no copy in the command's folder", shared)
	}
}

// greeter answers one connection, and returns its address.
func greeter(t *testing.T, greeting string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			fmt.Fprintln(conn, greeting)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAllAConfinedCommandReachesOnlyItsEndpoint(t *testing.T) {
	endpoint, other := greeter(t, "endpoint"), greeter(t, "other")
	script := "exec 2>/dev/null"
	for _, address := range []string{other, endpoint} {
		script += "; cat </dev/tcp/" + strings.Replace(address, ":", "/", 1)
	}
	c := Command{Dir: t.TempDir(), Args: shell(script), Confine: must(NewBubblewrap(t.Context(), nil, nil))}
	p := start(t, c, "FORGE_CDP_URL=http://"+endpoint)
	if err := p.Wait(); err != nil || p.Output() != "endpoint" {
		t.Errorf("got %q and %v", p.Output(), err)
	}
}

func TestAllACommandThatCannotStartInsideIsNoCrashOfTheAgent(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "agent"), []byte("#!/absent/python\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	p := must(New(Command{Dir: dir, Args: []string{"./agent"}, Confine: must(NewBubblewrap(t.Context(), nil, nil))}))
	defer p.Close()
	if err := p.Start(nil, nil); !strings.Contains(fmt.Sprint(err), "name what it needs with --mount") {
		t.Errorf("got %v", err)
	}
}
