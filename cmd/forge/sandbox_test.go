//go:build all

package main

import (
	"cmp"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/forge/forge/internal/sandbox/container/containertest"
	"github.com/forge/forge/trial"
)

// TestAllSandboxes runs agents in a real container and under real bubblewrap.
// They probe a listener, a home and files that are all the test's own.
func TestAllSandboxes(t *testing.T) {
	self, err := os.Executable() // for its shared libraries
	if err != nil {
		t.Fatal(err)
	}
	libraries := containertest.Libraries(self)
	image := containertest.Image(t, append(containertest.Browser(), libraries...)...)
	id := containertest.Output(t, "podman", "image", "inspect", "--format={{.Id}}", image)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	home, err := os.UserHomeDir()
	if err != nil {
		t.Fatal(err)
	}
	pry := filepath.Join(t.TempDir(), "pry")
	containertest.Output(t, "go", "build", "-o", pry, "./testdata/pry")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/sandbox",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			tmp, err := os.MkdirTemp("", "forge-test-")
			env.Defer(func() { os.RemoveAll(tmp) })
			env.Vars = append(env.Vars, "TMPDIR="+tmp, "HOME="+filepath.Join(env.WorkDir, "home"), "UNPASSED=1", "PRY="+pry,
				"IMAGE="+image, "IMAGE_ID="+id, "PORT="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port),
				"TRIAL="+trial.Key{Task: "say", Mutation: "none"}.ID(),
				// A rootless Podman keeps its images and its state in the real home's folders.
				"XDG_DATA_HOME="+cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")), "XDG_RUNTIME_DIR="+os.Getenv("XDG_RUNTIME_DIR"))
			return err
		},
	})
}
