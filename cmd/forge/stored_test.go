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
	versions, err := filepath.Glob("testdata/stored/v*")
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

// stored/rules-2 holds what version 1 of the formats gained with version 2 of the rules:
// task keys, a learnt solution, model calls, a lost attempt, added repeats, and reports' digests.
func TestWhatWasStoredUnderRulesVersion2StillOpens(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/stored/rules-2")); err != nil {
		t.Fatal(err)
	}
	runCommands(t, dir, []string{"APP_TOTP_SECRET=GEZDGNBVGY3TQOJQ"}, []commandCase{
		{"forge verify base", 0, "VERIFIED  2 trials"},
		{"forge verify base/added/001", 0, "VERIFIED  2 trials"},
		{"forge verify base candidate", 0, "INCONCLUSIVE"},
		{"forge verify bundle.zip", 0, "VERIFIED"},
		{"forge gate base candidate --json", 3, `"pairs": 4`},
		{"forge gate base candidate", 3, "for 4 model requests and 88 tokens"},
		{"forge replay base add-note.add-constraint.0", 0, "REPRODUCED"},
		{"forge rca base --rules-only", 0, "constraint-violation"},
		{"mkdir -p .forge; cp history.jsonl .forge; forge history", 0, "INCONCLUSIVE"},
		{"forge evaluate solved mutants --agent reference --trials 1 --screenshots none", 0, "5 of 5 trials passed"},
		{"OPENAI_API_KEY=unused forge plan add-note.yaml --base policy.yaml --candidate idle --out p.json", 0, "FROZEN"},
		{"forge plan keys.yaml --base reference --candidate idle --out again.json", 0, "FROZEN"},
	})
}

// commandCase is a shell command, with its exit status and some of its output.
type commandCase struct {
	command string
	status  int
	want    string
}

func runCommands(t *testing.T, dir string, variables []string, cases []commandCase) {
	t.Helper()
	for _, c := range cases {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", c.command)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), variables...)
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(output), c.want) {
			t.Errorf("%s: %v, and want status %d and %q in:\n%s", c.command, err, c.status, c.want, output)
		}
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
