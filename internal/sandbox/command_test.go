package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/internal/file"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folderWith makes a folder of files, each of which holds its own name.
func folderWith(t *testing.T, names ...string) string {
	dir := must(file.Real(t.TempDir()))
	for _, name := range names {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(name+"\n"), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return dir
}

func start(t *testing.T, c Command, variables ...string) *Process {
	t.Helper()
	p := must(New(c))
	t.Cleanup(func() { _ = p.Close() })
	if err := p.Start(nil, nil, variables...); err != nil {
		t.Fatal(err)
	}
	return p
}

func shell(script string) []string { return []string{"bash", "-c", script} }

func TestACommandGetsOnlyTheNamedVariablesAndAPrivateHome(t *testing.T) {
	t.Setenv("NAMED", "yes")
	t.Setenv("UNNAMED", "leaked")
	script := `touch "$HOME/note" && echo "$NAMED,$UNNAMED,$FORGE_GOAL,$HOME"`
	p := start(t, Command{Args: shell(script), Env: []string{"NAMED"}}, "FORGE_GOAL=pay")
	if err, want := p.Wait(), "yes,,pay,"+p.Dir+"/home"; err != nil || p.Output() != want {
		t.Errorf("got %q and %v, want %q", p.Output(), err, want)
	}
	if err := p.Close(); err != nil || file.Exists(p.Dir) {
		t.Errorf("the private folder is left: %v", err)
	}
}

func TestEndReportsOnlyTheCommandsOwnFailure(t *testing.T) {
	failing := start(t, Command{Args: shell("echo broken >&2; exit 3")})
	if err := failing.End(time.Minute); fmt.Sprint(err) != "exit status 3" || failing.Output() != "broken" {
		t.Errorf("got %v and %q", err, failing.Output())
	}
	hanging := start(t, Command{Args: shell("sleep 600")})
	if err := hanging.End(0); err != nil || hanging.Wait() == nil {
		t.Errorf("a command that was killed: got %v, and the status %v", err, hanging.Wait())
	}
}

func TestWhatCannotStartIsRefusedBeforehand(t *testing.T) {
	t.Setenv("EMPTY", " ")
	for want, err := range map[string]error{
		"has no command":          Command{}.Check(),
		`"./agent" cannot be run`: Command{Args: []string{"./agent"}, Dir: folderWith(t, "agent")}.Check(),
		"EMPTY is not set":        RequireEnv([]string{"PATH", "EMPTY"}),
		"set KEY in":              RequireEnv([]string{"KEY=secret"}),
	} {
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAValueIsFilledInOnce(t *testing.T) {
	c := Command{Args: []string{"{goal}", "{goal} {other}", "{url}"}}
	got := c.Fill(map[string]string{"goal": "open {url}", "url": "/"}).Args
	if !slices.Equal(got, []string{"{goal}", "open {url} {other}", "/"}) || c.Args[2] != "{url}" {
		t.Errorf("got %q from %q", got, c.Args)
	}
}

func TestCredentialsAndSocketsInAnInputArePrivate(t *testing.T) {
	dir := folderWith(t, "agent.py", ".env.local", ".ssh/id", "app/.env", "tool/.env/pyvenv.cfg")
	t.Chdir(dir) // a socket's path must be short
	defer must(net.Listen("unix", "socket")).Close()
	inputs := must(Inputs([]string{"app", dir}))
	if len(inputs) != 1 || inputs[0].Real != dir {
		t.Fatalf("got the inputs %v, want the outer one alone", inputs)
	}
	got := strings.ReplaceAll(strings.Join(must(inputs[0].Private(nil)), " "), dir+"/", "")
	if want := ".env.local .ssh app/.env socket"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
