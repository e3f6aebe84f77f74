package experiments

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
)

func TestOneArmCannotChangeWhatTheOtherReads(t *testing.T) {
	project := t.TempDir()
	const places = "data/x .cache/x node_modules/lib/x venv/x ../shared/x ../node_modules/x link/x"
	files := map[string]string{".git/HEAD": "", "agent/venv/pyvenv.cfg": "", "weights": "", "agent/run.sh": `
cd "$(dirname "$0")"; for file in ` + places + `; do cat $file; printf spoilt > $file; done`}
	for _, place := range strings.Fields(strings.Replace(places, "link/", "../linked/", 1)) {
		files[filepath.Join("agent", place)] = "ok"
	}
	for name, text := range files {
		path := filepath.Join(project, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	home, weights := filepath.Join(project, "agent"), filepath.Join(project, "weights")
	if os.Symlink(filepath.Join(project, "linked"), filepath.Join(home, "link")) != nil || os.Truncate(weights, 40<<20) != nil {
		t.Fatal("cannot make the link or the large file")
	}
	play := func(arm *armCopy) string {
		own, remove, err := arm.forTrial()
		if err != nil {
			t.Fatal(err)
		}
		defer remove()
		command := exec.CommandContext(t.Context(), own.Command[0], own.Command[1:]...)
		command.Dir = own.Dir
		out, _ := command.CombinedOutput() // the output shows a failure
		return string(out)
	}
	var arm *armCopy
	for _, script := range []string{"run.sh", filepath.Join(home, "run.sh"), "run.sh"} {
		var err error
		if arm, err = newArmCopy(t.Context(), agent.Policy{Dir: home, Command: []string{"sh", script}}); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(arm.remove)
		if got := play(arm); got != strings.Repeat("ok", 7) {
			t.Errorf("sh %s read %q", script, got)
		}
		if got := play(arm); !strings.HasPrefix(got, "okok") {
			t.Errorf("a later trial read %q from the small folders", got)
		}
	}
	if err := arm.check(); err != nil {
		t.Error(err)
	}
	if os.Truncate(weights, 1) != nil || arm.check() == nil {
		t.Error("a change to a shared file was not noticed")
	}
}
