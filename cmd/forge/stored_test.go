package main

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each folder in testdata/stored was written by the version that introduced its
// formats, and is never changed.
func TestWhatUsersStoredStillOpens(t *testing.T) {
	t.Parallel()
	versions, err := filepath.Glob("testdata/stored/*")
	if err != nil || len(versions) == 0 {
		t.Fatalf("nothing is stored: %v", err)
	}
	for _, version := range versions {
		t.Run(filepath.Base(version), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(version)); err != nil {
				t.Fatal(err)
			}
			for _, c := range []struct{ command, want string }{
				{"verify run", "VERIFIED  2 trials"},
				{"verify bundle.zip", "VERIFIED"},
				{"gate run run --allow-inconclusive --json", `"pairs": 2`},
				{"evaluate task.yaml mutants --agent policy.yaml --trials 1 --screenshots none", "2 of 2 trials passed"},
				{"ab --plan plan.json --allow-inconclusive --json", `"pairs": 2`},
			} {
				cmd := exec.CommandContext(t.Context(), "forge", strings.Fields(c.command)...)
				cmd.Dir = dir
				if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), c.want) {
					t.Errorf("forge %s: %v, and want %q in:\n%s", c.command, err, c.want, output)
				}
			}
			if state := storedJobState(t, dir); state != "succeeded 2026-12-25" {
				t.Errorf("the stored job's key gives a job that is %q", state)
			}
		})
	}
}

// storedJobState submits the stored job again under its idempotency key, and
// returns the state and the day of the job that comes back.
func storedJobState(t *testing.T, dir string) string {
	t.Helper()
	const token = "a-token-for-the-stored-jobs"
	server := exec.CommandContext(t.Context(), "forge", "serve", "--listen", "127.0.0.1:0", "--data", "jobs")
	server.Dir, server.Env = dir, append(os.Environ(), "FORGE_API_TOKEN="+token)
	output, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = server.Process.Signal(os.Interrupt) // how it ends is not tested here
		_ = server.Wait()
	}()
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	address := strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))
	body := `{"kind":"evaluate","tasks":["task.yaml"],"agent":"reference","trials":1}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address+"/v1/jobs", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Idempotency-Key", "first")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var job struct{ State, Created string }
	if err := json.NewDecoder(response.Body).Decode(&job); err != nil {
		t.Fatal(err)
	}
	day, _, _ := strings.Cut(job.Created, "T")
	return job.State + " " + day
}
