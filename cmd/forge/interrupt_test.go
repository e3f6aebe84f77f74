package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// stalledRun is a run of four trials whose site holds up the third.
type stalledRun struct {
	tmp, out string
	task     string
	visits   atomic.Int32
	process  *exec.Cmd
}

func startStalledRun(t *testing.T) *stalledRun {
	t.Helper()
	tmp, err := os.MkdirTemp("", "forge-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(tmp) })
	r := &stalledRun{tmp: tmp, out: t.TempDir(), task: filepath.Join(t.TempDir(), "visit.yaml")}
	stalled := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/next" && r.visits.Add(1) == 3 {
			close(stalled)
			<-request.Context().Done()
		}
		fmt.Fprint(w, "<!doctype html>Welcome")
	}))
	t.Cleanup(site.Close)
	task := fmt.Sprintf("goal: Go on.\nsite: {url: %q}\nsuccess: [{request: {path: /next}}]", site.URL)
	if err := os.WriteFile(r.task, []byte(task), 0o644); err != nil {
		t.Fatal(err)
	}
	r.process = r.command(t)
	if err := r.process.Start(); err != nil {
		t.Fatal(err)
	}
	<-stalled
	return r
}

func (r *stalledRun) command(t *testing.T) *exec.Cmd {
	const agent = `read -r task; echo '{"action":"navigate","url":"/next"}'; read -r result; echo '{"action":"finish","success":true}'`
	cmd := exec.CommandContext(t.Context(), "forge", "evaluate", r.task, "--trials=4", "--jobs=1", "--out", r.out, "--resume", "--agent=stdio", "--", "sh", "-c", agent)
	cmd.Dir, cmd.Env = filepath.Dir(r.task), append(os.Environ(), "TMPDIR="+r.tmp)
	return cmd
}

// resume checks that the two finished trials are kept, and the other two played.
func (r *stalledRun) resume(t *testing.T) {
	t.Helper()
	if output, err := r.command(t).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	v, err := runfolder.Verify(t.Context(), r.out)
	if err != nil || !v.Complete || r.visits.Load() != 5 {
		t.Fatalf("got %+v and %v after %d visits, want a complete run after 5", v, err, r.visits.Load())
	}
	for _, row := range v.Rows {
		if row.Status != trial.Passed {
			t.Errorf("%+v", row)
		}
	}
}

func TestInterruptKeepsFinishedTrialsAndLeavesNothingElse(t *testing.T) {
	t.Parallel()
	r := startStalledRun(t)
	if second := r.command(t); second.Run() == nil || second.ProcessState.ExitCode() != int(exitUsage) {
		t.Errorf("a second writer got %v", second.ProcessState)
	}
	if err := r.process.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := r.process.Wait(); r.process.ProcessState.ExitCode() != int(exitInterrupted) {
		t.Errorf("forge ended with %v", err)
	}
	if v, err := runfolder.Verify(t.Context(), r.out); err != nil || v.Complete || v.Trials != 2 {
		t.Errorf("got %+v and %v, want two trials of an incomplete run", v, err)
	}
	if left, _ := os.ReadDir(r.tmp); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range processes {
		if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(r.tmp)) {
			t.Errorf("a process is left: %.80q", command)
		}
	}
	r.resume(t)
}

func TestKilledRunResumesWithoutLosingOrDoublingATrial(t *testing.T) {
	t.Parallel()
	r := startStalledRun(t)
	if err := r.process.Process.Kill(); err != nil || r.process.Wait() == nil {
		t.Fatalf("forge was not killed: %v", err)
	}
	r.resume(t)
	if left, _ := filepath.Glob(filepath.Join(r.tmp, "forge.tmp-*")); len(left) > 0 {
		t.Errorf("the killed run's folders are left: %v", left)
	}
}
