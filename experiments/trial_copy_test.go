package experiments

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/forge/forge/agent"
)

func TestEachCopyStartsAfreshAndKeepsItsNeighbours(t *testing.T) {
	project := t.TempDir()
	for name, text := range map[string]string{
		"node_modules/lib": "a", "beside/listed": "b", "absolute": "c", "agent/prompts/main": "d", "agent/unlisted": "e",
		"agent/venv/bin/python": "f", "agent/prompts/node_modules/lib": "g",
		"agent/run": `#!/bin/sh
cat ../node_modules/lib ../beside/listed "${1#*=}" prompts/main unlisted venv/bin/python prompts/node_modules/lib
test -L prompts/node_modules -a -L venv -a ! -e memory -a ! -e prompts/new || echo unexpected
for file in ../beside/listed "${1#*=}" prompts/main prompts/new unlisted memory; do echo spoilt >> "$file"; done`,
	} {
		path := filepath.Join(project, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o755) != nil {
			t.Fatal("cannot write", path)
		}
	}
	absolute := filepath.Join(project, "absolute")
	policy := agent.Policy{
		Dir: filepath.Join(project, "agent"), Command: []string{"./run", "--state=" + absolute},
		Files: []string{"run", "prompts/", "../beside/listed", absolute}, Options: map[string]any{"notes": map[string]any{}},
	}
	for try := range 2 {
		own, remove, err := copyPolicy(policy)
		if err != nil {
			t.Fatal(err)
		}
		command := exec.CommandContext(t.Context(), own.Command[0], own.Command[1:]...)
		command.Dir = own.Dir
		notes := own.Options["notes"].(map[string]any)
		if out, err := command.CombinedOutput(); err != nil || string(out) != "abcdefg" || len(notes) > 0 {
			t.Errorf("try %d read %q and %v: %v", try, out, notes, err)
		}
		notes["seen"] = true
		remove()
		if _, err := os.Stat(own.Dir); err == nil {
			t.Error("the copy is still there")
		}
	}
}

func TestACommandThatListsNoFilesCannotKeepAMemory(t *testing.T) {
	policy := agent.Policy{Dir: t.TempDir(), Command: []string{"sh", "-c", "echo once >> memory; cat memory"}}
	for try := range 2 {
		own, remove, err := copyPolicy(policy)
		if err != nil {
			t.Fatal(err)
		}
		command := exec.CommandContext(t.Context(), own.Command[0], own.Command[1:]...)
		command.Dir = own.Dir
		if out, err := command.CombinedOutput(); err != nil || string(out) != "once\n" {
			t.Errorf("try %d read %q: %v", try, out, err)
		}
		remove()
	}
}
