package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// browsersIn lists the browsers' profiles in a temporary folder, and the processes that name it.
func browsersIn(tmp string) (profiles, processes []string) {
	profiles, _ = filepath.Glob(filepath.Join(tmp, "forge.tmp-*", "profile"))
	all, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range all {
		if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(tmp)) {
			processes = append(processes, fmt.Sprintf("%.80q", command))
		}
	}
	return profiles, processes
}

func TestSpareBrowserEndsWithForge(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			tmp, err := os.MkdirTemp("", "forge-test-")
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(tmp)
			await := func(what string, holds func(profiles, processes []string) bool) {
				t.Helper()
				for begun := time.Now(); !holds(browsersIn(tmp)); time.Sleep(20 * time.Millisecond) {
					if time.Since(begun) > time.Minute {
						profiles, processes := browsersIn(tmp)
						t.Fatalf("got %v and %v, want %s", profiles, processes, what)
					}
				}
			}
			run := exec.CommandContext(t.Context(), "forge", "evaluate", "builtin:shop-stop-offers",
				"--trials=2", "--jobs=1", "--out", t.TempDir(), "--", "sleep", "600")
			run.Dir, run.Env = t.TempDir(), append(os.Environ(), "TMPDIR="+tmp)
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			await("the trial's browser and a spare", func(profiles, _ []string) bool { return len(profiles) == 2 })
			if err := run.Process.Signal(signal); err != nil || run.Wait() == nil {
				t.Fatalf("forge was not ended: %v", err)
			}
			if left, _ := os.ReadDir(tmp); signal == syscall.SIGINT && len(left) > 0 {
				t.Errorf("temporary files are left: %v", left)
			}
			await("nothing", func(profiles, processes []string) bool { return len(profiles)+len(processes) == 0 })
		})
	}
}
