package cluster

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/trial"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project makes a folder with files that each hold their own name.
func project(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o755))
	}
	return dir
}

func TestArchiveHoldsWhatIsNamedAndNoSecrets(t *testing.T) {
	dir := project(t, "site/index.html", "site/.env", "site/.git/config", "site/.well-known/id", "site/blobs/x", "uploads/cv.pdf",
		"bot/run.sh", "bot/prompts/a.txt", "bot/unlisted.txt", "bot/.env", "common.txt", "private.txt")
	must(t, os.Symlink("../private.txt", dir+"/site/out"))
	must(t, os.Symlink("../../common.txt", dir+"/bot/prompts/b.txt"))
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	must(t, err)
	tasks = append(tasks, benchmarks.Task{
		ID: "own", Source: dir + "/tasks/own.yaml", Goal: "Enter ${env:PIN}.", Site: benchmarks.Site{Dir: "../site"},
		Files: []benchmarks.File{{Name: "cv.pdf", Path: dir + "/uploads/cv.pdf"}},
	})
	t.Setenv("PIN", "739184")
	policy := agent.Policy{Agent: "stdio", Dir: dir + "/bot", Files: []string{"prompts"}, Command: []string{"/bin/sh", dir + "/bot/run.sh", ".env"}}
	sent := experiments.Options{Tasks: tasks, Agent: experiments.Agent{Policy: policy}, Seed: 1<<64 - 1, Trials: 2}
	trials := []trial.Key{{Task: "own", Mutation: trial.Clean, Repeat: 1}}
	packed, files, err := pack("run", sent, trials, dir+"/site/blobs")
	must(t, err)
	must(t, os.RemoveAll(dir))

	to := t.TempDir()
	got, gotTrials, err := unpack(packed, to)
	must(t, err)
	var found []string
	must(t, filepath.WalkDir(to+dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil {
			found = append(found, string(content))
		}
		return nil
	}))
	want := []string{"bot/prompts/a.txt", "common.txt", "bot/run.sh", "site/.well-known/id", "site/index.html", "uploads/cv.pdf"}
	if !slices.Equal(found, want) || files != len(want) {
		t.Errorf("got %d files: %q", files, found)
	}
	if info, err := os.Stat(filepath.Join(got.Agent.Policy.Dir, "run.sh")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the script cannot be run: %v", err)
	}
	if command := got.Agent.Policy.Command; !slices.Equal(command, []string{"/bin/sh", "./run.sh", ".env"}) {
		t.Errorf("the command is %q", command)
	}
	own := got.Tasks[1]
	if own.Goal != "Enter ${env:PIN}." || own.Path(own.Files[0].Path) != to+dir+"/uploads/cv.pdf" || got.Seed != sent.Seed || !slices.Equal(gotTrials, trials) {
		t.Errorf("got %+v with seed %d for %v", own, got.Seed, gotTrials)
	}
	if diff := cmp.Diff(tasks[0].Digest(), got.Tasks[0].Digest()); diff != "" {
		t.Error(diff)
	}
}

func TestArchiveCannotReachTheWorkersFiles(t *testing.T) {
	private := project(t, "key") + "/key"
	must(t, os.Symlink(private, filepath.Dir(private)+"/link"))
	upload := func(path string) []packedTask {
		return []packedTask{{"/t.yaml", benchmarks.Task{Files: []benchmarks.File{{Name: "key", Path: path}}}}}
	}
	for name, c := range map[string]struct {
		packer
		tasks []packedTask
	}{
		"an absolute path": {tasks: upload(private)},
		"a path with ..":   {tasks: upload(strings.Repeat("../", 20) + private)},
		"a link":           {packer{links: []string{filepath.Dir(private) + "/link"}}, upload("." + filepath.Dir(private) + "/link")},
		"an entry with ..": {packer: packer{folders: []string{"../outside"}}},
	} {
		packed, err := c.archive(manifest{Version: archiveVersion, Tasks: c.tasks})
		must(t, err)
		if _, _, err := unpack(packed, t.TempDir()); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestArchiveOfAnotherVersionIsRefused(t *testing.T) {
	packed, err := new(packer).archive(manifest{Version: archiveVersion, Forge: "v0.0.1"})
	must(t, err)
	if _, _, err := unpack(packed, t.TempDir()); err == nil || !strings.Contains(err.Error(), "submitted by forge v0.0.1") {
		t.Error(err)
	}
}
