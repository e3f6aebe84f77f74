package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/forge/forge/internal/runs/runfolder"
)

const apiToken = "token-of-the-serve-tests"

// service is forge serve, with one task whose site is reset before each trial.
type service struct {
	t               *testing.T
	root, data, tmp string
	url             string
	process         *exec.Cmd
	log             bytes.Buffer
	resets          atomic.Int32
}

type servedJob struct {
	ID, State string
	Attempts  int
	ExitCode  int `json:"exit_code"`
	Progress  struct{ Done, Planned int }
	Error     struct{ Code, Message string }
	Result    struct{ Verdict string }
	Events    []struct{ Type string }
	Artifacts []struct{ Path string }
}

// newService calls reset with the number of each reset, from 1.
func newService(t *testing.T, reset func(n int32, w http.ResponseWriter, r *http.Request)) *service {
	t.Parallel()
	tmp, err := os.MkdirTemp("", "forge-test-")
	s := &service{t: t, root: t.TempDir(), data: t.TempDir(), tmp: tmp}
	s.must(err)
	t.Cleanup(func() { os.RemoveAll(tmp) })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/reset" {
			reset(s.resets.Add(1), w, r)
		}
		fmt.Fprint(w, "<!doctype html>Welcome")
	}))
	t.Cleanup(site.Close)
	task := "goal: Say 7.\nsite: {url: %q, reset: {path: /reset}}\nsuccess: [{answer: {contains: '7'}}]\nsolution: [{finish: {answer: '7'}}]"
	s.must(os.WriteFile(filepath.Join(s.root, "a.yaml"), fmt.Appendf(nil, task, site.URL), 0o644))
	s.start()
	t.Cleanup(func() { s.stop(syscall.SIGTERM) })
	return s
}

func (s *service) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *service) start() {
	s.process = exec.Command("forge", "serve", "--listen=127.0.0.1:0", "--workers=1", "--trust", "--root", s.root, "--data", s.data)
	s.process.Env, s.process.Stderr = append(os.Environ(), "FORGE_API_TOKEN="+apiToken, "TMPDIR="+s.tmp), &s.log
	out, err := s.process.StdoutPipe()
	s.must(err)
	s.must(s.process.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	s.must(err)
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Listening on ")) + "/v1/jobs"
}

func (s *service) stop(signal syscall.Signal) {
	_ = s.process.Process.Signal(signal)
	_ = s.process.Wait()
}

func (s *service) fetch(method, path, body string) []byte {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	s.must(err)
	request.Header.Set("Authorization", "Bearer "+apiToken)
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if s.must(err); response.StatusCode >= 300 {
		s.t.Fatalf("%s %s: %s", method, path, answer)
	}
	return answer
}

func (s *service) call(method, path, body string) (j servedJob) {
	s.t.Helper()
	s.must(json.Unmarshal(s.fetch(method, path, body), &j))
	return j
}

// submit returns the path of a job with the given fields.
func (s *service) submit(fields string) string {
	return "/" + s.call("POST", "", `{"tasks":["a.yaml"],"jobs":1,"screenshots":"none",`+fields+`}`).ID
}

// await checks a job's events once it has ended.
func (s *service) await(path, events string) servedJob {
	s.t.Helper()
	j := s.call("GET", path, "")
	for ; j.State == "queued" || j.State == "running"; j = s.call("GET", path, "") {
		time.Sleep(100 * time.Millisecond)
	}
	var got []string
	for _, e := range s.call("GET", path+"/events", "").Events {
		got = append(got, e.Type)
	}
	if strings.Join(got, " ") != events || j.State != got[len(got)-1] {
		s.t.Fatalf("got %v and %+v, want %s", got, j, events)
	}
	return j
}

// download verifies a job's artifacts as a client would.
func (s *service) download(path string) runfolder.Verification {
	s.t.Helper()
	dir := s.t.TempDir()
	for _, file := range s.call("GET", path+"/artifacts", "").Artifacts {
		target := filepath.Join(dir, file.Path)
		s.must(os.MkdirAll(filepath.Dir(target), 0o755))
		s.must(os.WriteFile(target, s.fetch("GET", path+"/artifacts/"+file.Path, ""), 0o644))
	}
	v, err := runfolder.Verify(s.t.Context(), dir)
	s.must(err)
	return v
}

// stallAt holds up the given resets until their client has gone.
func stallAt(stalled chan<- struct{}, at ...int32) func(int32, http.ResponseWriter, *http.Request) {
	return func(n int32, _ http.ResponseWriter, r *http.Request) {
		for _, stall := range at {
			if n == stall {
				stalled <- struct{}{}
				<-r.Context().Done()
			}
		}
	}
}

func TestServedJobsSurviveAKillAndAStop(t *testing.T) {
	stalled := make(chan struct{}, 2)
	s := newService(t, stallAt(stalled, 2, 4))
	first := s.submit(`"kind":"evaluate","agent":"reference","trials":3`)
	second := s.submit(`"kind":"ab","base":"reference","candidate":"idle","trials":1`)
	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		<-stalled
		if j := s.call("GET", first, ""); j.State != "running" || j.Progress.Done != i+1 || j.Progress.Planned != 3 {
			t.Errorf("got %+v, want %d of 3 done", j, i+1)
		}
		s.stop(signal)
		s.start()
	}
	s.await(first, "queued started interrupted started interrupted started succeeded")
	if j := s.await(second, "queued started succeeded"); j.Result.Verdict != "INCONCLUSIVE" || j.ExitCode != 3 || j.Progress.Done != 2 {
		t.Errorf("got %+v", j)
	}
	// Three trials, the two that were cut short, and one pair.
	if v := s.download(first); !v.Complete || s.resets.Load() != 7 {
		t.Errorf("got %+v after %d resets, want a complete run after 7", v, s.resets.Load())
	}
}

func TestServedJobIsCancelledOrTimesOut(t *testing.T) {
	stalled := make(chan struct{}, 2)
	s := newService(t, stallAt(stalled, 2, 3))
	job := s.submit(`"kind":"evaluate","agent":"reference","trials":3`)
	<-stalled
	if j := s.call("DELETE", job, ""); j.State != "cancelled" || j.Progress.Done != 1 {
		t.Errorf("got %+v", j)
	}
	s.await(job, "queued started cancelling cancelled")
	if v := s.download(job); v.Complete || v.Trials != 1 {
		t.Errorf("got %+v, want the finished trial", v)
	}
	s.await(s.submit(`"kind":"evaluate","agent":"reference","timeout":"1s"`), "queued started timed_out")
}

func TestServeRetriesTheLabsFailuresAndNotTheAgents(t *testing.T) {
	s := newService(t, func(n int32, w http.ResponseWriter, _ *http.Request) {
		if n == 2 || n == 5 || n > 7 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	// The agent fails, and says all that it can see of its own and its parent's environment.
	policy := "agent: stdio\ncommand: [sh, -c, 'env >&2; cat /proc/$PPID/environ >&2']"
	s.must(os.WriteFile(filepath.Join(s.root, "p.yaml"), []byte(policy), 0o644))
	job := s.submit(`"kind":"evaluate","agent":"p.yaml","trials":3,"min_success":0.5`)
	j := s.await(job, "queued started retrying succeeded")
	if v := s.download(job); j.ExitCode != 1 || j.Attempts != 2 || !v.Complete || s.resets.Load() != 4 {
		t.Errorf("got %+v and %+v after %d resets, want one trial played again", j, v, s.resets.Load())
	}
	// A comparison plays its lost trial again by itself.
	s.await(s.submit(`"kind":"ab","base":"reference","candidate":"idle","trials":1`), "queued started succeeded")
	j = s.await(s.submit(`"kind":"evaluate","agent":"idle","trials":1,"retries":1`), "queued started retrying failed")
	if j.Error.Code != "lab-failed" || j.ExitCode != 4 || s.resets.Load() != 9 {
		t.Errorf("got %+v after %d resets, want 9", j, s.resets.Load())
	}

	s.stop(syscall.SIGTERM)
	kept := s.log.Bytes()
	s.must(filepath.WalkDir(s.data, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		kept = append(kept, data...)
		return err
	}))
	if bytes.Contains(kept, []byte(apiToken)) || !bytes.Contains(kept, []byte("PATH=")) {
		t.Error("the token was kept, or the agent's environment was not")
	}
	if entries, _ := os.ReadDir(s.root); len(entries) != 2 {
		t.Errorf("the root was written to: %v", entries)
	}
}
